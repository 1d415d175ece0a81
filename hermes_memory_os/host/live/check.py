"""``doctor --live``: one Hermes process saves a fact, and a second one is given it without asking."""

import secrets
import subprocess
import sys
import tempfile
from pathlib import Path

import yaml

from hermes_memory_os.errors import MemoryOSError
from hermes_memory_os.extension import Health
from hermes_memory_os.host.install import switch
from hermes_memory_os.host.live.model import Reply, Request, ScriptedModel
from hermes_memory_os.host.live.sandbox import offline_config, offline_environment
from hermes_memory_os.language import Language
from hermes_memory_os.text.secrets import mask_secrets

_SECONDS_PER_TURN = 180


def save_and_recall(language: Language) -> Health:
    room = 100 + secrets.randbelow(900)
    fact = language.pick(f"Doudou has piano lessons on Thursdays in room {room}", f"豆豆周四在{room}教室上钢琴课")
    request = language.pick("Remember: ", "记住：") + fact
    question = language.pick("When are the piano lessons?", "钢琴课是哪天？")

    def script(asked: Request) -> Reply:
        if "memory_graph_create" in asked.tool_names and request in asked.texts("user")[-1] and not asked.texts("tool"):
            arguments = {"parent_uri": "core://family", "title": "piano", "content": fact}
            return Reply(calls=[("memory_graph_create", arguments)])
        return Reply("OK")

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, ScriptedModel(script) as model:
        home = Path(folder) / ".hermes"
        home.mkdir()
        (home / "config.yaml").write_text(yaml.safe_dump(offline_config(model.url)), encoding="utf-8")
        switch.turn_on(home, ["memory_graph"])
        _turn(home, model, request)
        model.requests.clear()
        _turn(home, model, question)
        given = [
            line for asked in model.requests for line in "\n".join(asked.texts("user")).splitlines() if fact in line
        ]

    if not given:
        return Health(
            "degraded",
            language.pick("real Hermes did not recall the fact that it saved", "真实的 Hermes 没有回忆起它保存的事实"),
            language.pick(
                "Reinstall hermes-memory-os into Hermes' Python.", "请在 Hermes 的 Python 中重新安装本插件。"
            ),
        )
    return Health(
        "verified",
        language.pick(
            f"one Hermes process was told: {request}\na new one was asked: {question}\nits model was given: {given[0]}",
            f"对第一个 Hermes 进程说：{request}\n问一个新的进程：{question}\n它的模型收到了：{given[0]}",
        ),
    )


def _turn(home: Path, model: ScriptedModel, message: str) -> None:
    try:
        subprocess.run(
            [sys.executable, "-m", "hermes_cli.main", "-z", message],
            env=offline_environment(home.parent, home, model.url),
            cwd=home.parent,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_SECONDS_PER_TURN,
            check=True,
        )
    except (subprocess.CalledProcessError, subprocess.TimeoutExpired) as error:
        output = mask_secrets((error.stderr or b"").decode(errors="replace").strip()[-300:]) or type(error).__name__
        raise MemoryOSError(
            "hermes_failed",
            f"Hermes did not finish a turn: {output}. Run `hermes doctor`.",
            f"Hermes 没有完成一轮对话：{output}。请运行 `hermes doctor`。",
        ) from error
