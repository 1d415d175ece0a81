"""Tells the owner, once, of each job of theirs that runs without their memory because others may read it."""

import hashlib
from collections.abc import Collection
from pathlib import Path

from hermes_memory_os.base.language import Language
from hermes_memory_os.base.profile import data_folder, make_data_folder
from hermes_memory_os.text.quoting import for_chat

FOLDER = "job-news"  # a file for each, which is emptied once the owner has been told


def note(home: Path, job: str, chats: Collection[str]) -> None:
    named = f"{job} → {', '.join(sorted(chats))}"
    path = make_data_folder(home) / FOLDER / hashlib.sha256(named.encode()).hexdigest()[:16]
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        path.write_text(named, encoding="utf-8")


def take(home: Path, language: Language) -> str:
    """What the owner has yet to be told; "" if nothing."""
    waiting = [path for path in sorted((data_folder(home) / FOLDER).glob("*")) if path.stat().st_size]
    if not waiting:
        return ""
    jobs = ", ".join(for_chat(path.read_text(encoding="utf-8")) for path in waiting)
    for path in waiting:
        path.write_bytes(b"")
    return language.pick(
        f"Others may read what these jobs send, so they run without your memory, your notes and the files in Hermes' "
        f"home: {jobs}. If only you read that chat, list it under `memory_os.people.own_rooms`.",
        f"这些定时任务发出的内容可能被别人看到，因此不使用你的记忆、笔记和 Hermes 目录中的文件：{jobs}。"
        "如果那个聊天只有你能看到，请把它加入 `memory_os.people.own_rooms`。",
    )
