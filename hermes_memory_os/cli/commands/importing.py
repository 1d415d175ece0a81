"""``import``."""

from argparse import Namespace
from collections.abc import Collection
from pathlib import Path
from typing import Any

from hermes_memory_os.base import config_file
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.installation import Command
from hermes_memory_os.base.language import Words
from hermes_memory_os.base.policy_file import FILE_NAME
from hermes_memory_os.base.scope import OWNER, SHARED
from hermes_memory_os.cli import holders
from hermes_memory_os.cli.caller import require_a_person
from hermes_memory_os.cli.commands.exporting import contents
from hermes_memory_os.cli.output import showing_progress
from hermes_memory_os.cli.shell import Report, Shell
from hermes_memory_os.evidence.settings import EvidenceSettings
from hermes_memory_os.text.quoting import clip, one_line
from hermes_memory_os.transcripts import forgotten_messages
from hermes_memory_os.transfer import importing, saving
from hermes_memory_os.transfer.batch import Batch
from hermes_memory_os.transfer.overlay.settings import Converted
from hermes_memory_os.transfer.restoring import import_export
from hermes_memory_os.transfer.saving import ImportTally
from hermes_memory_os.transfer.sources import conversations, hermes_files
from hermes_memory_os.transfer.sources.json_reader import JsonReader

_KINDS = {
    "facts": Words("facts", "事实"),
    "versions": Words("earlier versions", "旧版本"),
    "aliases": Words("aliases", "别名"),
    "keywords": Words("keywords", "关键词"),
    "proposals": Words("proposals for review", "待审提议"),
    "turns": Words("turns", "对话"),
}
_FORGOTTEN = Words(
    "erased since an earlier import (--also-forgotten takes them)",
    "上次导入后已被清除的内容（可用 --also-forgotten 导入）",
)
_SHOWN = 20


def run_import(shell: Shell, arguments: Namespace) -> Report:
    paths = [importing.path_of(shell.core, source) for source in arguments.sources]
    is_overlay = "overlay" in map(str.lower, arguments.sources)
    is_export = any(map(importing.is_export, paths))
    if (is_overlay or is_export) and len(paths) > 1:
        raise _misused(Words("The overlay, or an export, is imported by itself.", "overlay 或导出文件需要单独导入。"))
    if not is_overlay and (arguments.url or arguments.hindsight or arguments.map):
        cause = Words(
            "--url, --hindsight and --map are for `import overlay`.",
            "--url、--hindsight 和 --map 只用于 `import overlay`。",
        )
        raise _misused(cause)
    if arguments.speaker and (is_overlay or is_export):
        raise _misused(Words("--speaker is for a Telegram export.", "--speaker 只用于 Telegram 的导出。"))
    if is_overlay and (arguments.person, arguments.room) != (None, None):
        cause = Words("The overlay has its own owners; change them with --map.", "overlay 自带归属，请用 --map 调整。")
        raise _misused(cause)
    if is_overlay:
        data, lines = _overlay(shell, arguments)
    elif is_export:
        data, lines = _export(shell, arguments, paths[0])
    else:
        data, lines = _sources(shell, arguments, paths)
    if arguments.dry_run:
        lines.append(shell.say("This was a dry run; nothing was saved.", "这只是预演，没有保存任何内容。"))
    else:
        lines.append(shell.say("The source was left as it is.", "来源保持不变。"))
        if data.get("counts", {}).get("turns", {}).get("new"):
            lines += _after_turns(shell, data["namespaces"])
    return Report({"dry_run": arguments.dry_run, **data}, lines)


def _sources(shell: Shell, arguments: Namespace, paths: list[Path]) -> tuple[dict[str, Any], list[str]]:
    marks = {} if arguments.also_forgotten else forgotten_messages.read_marks(shell.core.home)
    past = conversations.ConversationReader(shell.core, arguments.assume_direct, marks)
    namespace = holders.chosen(shell, arguments) or OWNER
    with showing_progress() as progress:
        json = JsonReader(shell.core.config.timezone, arguments.speaker, arguments.also_forgotten, progress)
        batch = importing.read(shell.core, paths, namespace, past, json)
        saved = saving.save(
            shell.core,
            batch,
            dry_run=arguments.dry_run,
            also_forgotten=arguments.also_forgotten,
            progress=progress,
        )
    files, lines = [], []
    for file, facts in batch.entries.items():
        new, parent = [fact.draft.content for fact in facts if fact in saved.new], hermes_files.parent_for(file)
        known = len(facts) - len(new)
        files.append({"file": file, "uri": parent, "new": new, "known": known})
        lines.append(f"{file.name} -> {parent}: {_counts(shell, {'new': len(new), 'known': known})}")
        lines += [f"  {clip(one_line(text), 100)}" for text in new]
    data, summary = _summary(shell, batch, saved)
    return {**data, "files": files}, lines + summary


def _after_turns(shell: Shell, namespaces: Collection[str]) -> list[str]:
    lines = []
    if days := shell.core.config.section(EvidenceSettings).retention_days:
        en = f"Turns that are over {days} days old will be deleted, as evidence.retention_days says."
        lines.append(shell.say(en, f"按 evidence.retention_days 的设置，超过 {days} 天的对话将被删除。"))
    whose, *others = namespaces
    option = "" if others or whose == OWNER else f" --{'room' if whose.startswith('room:') else 'person'} {whose}"
    learn = Command(f"learn{option}")
    offer = shell.say(
        f"The turns can be searched now. To draw facts from them, run `{learn}`: it shows the cost, and asks first.",
        f"这些对话现在已可搜索。要从中提取事实，请运行 `{learn}`：它会先显示用量并征求同意。",
    )
    return [*lines, offer]


def _export(shell: Shell, arguments: Namespace, path: Path) -> tuple[dict[str, Any], list[str]]:
    if arguments.yes:  # with which it may link accounts
        require_a_person("import --yes")
    holder = holders.chosen(shell, arguments)
    with showing_progress() as progress:
        done = import_export(
            shell.core, path, holder=holder, dry_run=arguments.dry_run, yes=arguments.yes, progress=progress
        )
    whose = holder or done.manifest.namespace or shell.say("everybody", "所有人")
    known = shell.say(", all of them here already", "，均已存在") if done.known else ""
    lines = [f"{whose}: {contents(shell, done.manifest)}{known}"]
    if names := ", ".join(done.owner_accounts):
        lines.append(shell.say(f"These become accounts of the owner: {names}", f"这些账号将成为所有者的账号：{names}"))
    return {"known": done.known, "owner_accounts": done.owner_accounts, **done.manifest.model_dump()}, lines


def _overlay(shell: Shell, arguments: Namespace) -> tuple[dict[str, Any], list[str]]:
    # These load asyncpg and httpx, which no other source needs.
    from hermes_memory_os.transfer.overlay.graph import FATES
    from hermes_memory_os.transfer.overlay.importing import import_overlay

    chosen = dict(_choice(shell, text) for text in arguments.map)
    with showing_progress() as progress:
        done = import_overlay(
            shell.core,
            arguments.url,
            arguments.hindsight,
            chosen,
            dry_run=arguments.dry_run,
            also_forgotten=arguments.also_forgotten,
            progress=progress,
        )
    if not arguments.dry_run:
        _write_settings(shell, done.settings)
    review, unread = shell.say("the owner's review list", "所有者的待审列表"), shell.say("may not be read", "无权读取")
    lines = []
    for table, total in done.totals.items():
        ledger = done.ledger[table].most_common()
        fates = ", ".join(f"{rows} {FATES[fate].in_language(shell.language)}" for fate, rows in ledger)
        lines.append(f"{table}: {unread if total is None else total}" + (f" ({fates})" if fates else ""))
    lines += [f"{one_line(name)} -> {namespace or review}" for name, namespace in sorted(done.owners.items())]
    lines += [f"config.yaml: memory_os.capture.{key}: {value}" for key, value in done.settings.capture.items()]
    disclosure, gate = len(done.settings.disclosure), len(done.settings.rules)
    settings = {"capture": done.settings.capture, "disclosure_rules": disclosure, "gate_rules": gate}
    if done.settings.policy:
        added = shell.say(
            f"{disclosure} disclosure rules, {gate} gate rules", f"{disclosure} 条触发规则、{gate} 条拦截规则"
        )
        lines.append(f"{FILE_NAME}: {added}")
    data, summary = _summary(shell, done.batch, done.saved)
    rows = {table: {"total": total, **done.ledger[table]} for table, total in done.totals.items()}
    return {**data, "rows": rows, "owners": done.owners, "settings": settings}, lines + summary


def _choice(shell: Shell, text: str) -> tuple[str, str]:
    name, _, whose = (part.strip() for part in text.rpartition("="))
    if not name or not whose:
        raise _misused(
            Words("--map takes NAME=WHOSE, such as hindsight=owner.", "--map 的形式是 名称=归属，如 hindsight=owner。")
        )
    if whose.lower() in (OWNER, SHARED, "review"):
        return name, "" if whose.lower() == "review" else whose.lower()
    return name, holders.room(whose) if whose.startswith("room:") else holders.person(shell, whose)


def _write_settings(shell: Shell, converted: Converted) -> None:
    def add(settings: Any) -> None:
        for key in ("memory_os", "capture"):
            settings[key] = settings.get(key) or {}
            settings = settings[key]
        settings.update(converted.capture)

    if converted.capture:
        config_file.edit(shell.home, add)
    if converted.policy:
        config_file.replace(shell.home / FILE_NAME, converted.policy.encode())


def _summary(shell: Shell, batch: Batch, saved: ImportTally) -> tuple[dict[str, Any], list[str]]:
    counts = {kind: saved.counts[kind] for kind in _KINDS if kind in saved.counts}
    lines = [f"{_KINDS[kind].in_language(shell.language)}: {_counts(shell, counts[kind])}" for kind in counts]
    if saved.forgotten:
        batch.skipped[_FORGOTTEN] = saved.forgotten
    lines = lines or [shell.say("Nothing was found to import.", "没有找到可导入的内容。")]
    if saved.namespaces.keys() - {OWNER}:
        lines += [f"  {name}: {number}" for name, number in saved.namespaces.most_common(_SHOWN)]
    lines += [shell.say(f"{old} is taken: {new}", f"{old} 已被占用，改为 {new}") for old, new in saved.renamed[:_SHOWN]]
    lines += [shell.say(f"left out: {n} {why.en}", f"未导入：{why.zh}，{n} 项") for why, n in batch.skipped.items()]
    lines += [note.in_language(shell.language) for note in batch.notes]
    lines += [
        shell.say(
            f"{number} of the known facts were imported earlier for {name}, and stay there. To move them, take that "
            "import back (`undo`, or `undo --shared`) and import again.",
            f"已有的事实中有 {number} 条之前导入给了 {name}，仍留在那里。"
            "要移动它们，请先撤销那次导入（`undo` 或 `undo --shared`）再重新导入。",
        )
        for name, number in saved.elsewhere.most_common(_SHOWN)
    ]
    if saved.counts["proposals"]["new"]:
        lines.append(shell.say("Decide the proposals with /mem review.", "请用 /mem review 处理待审提议。"))
    data = {
        "counts": counts,
        "namespaces": saved.namespaces,
        "elsewhere": saved.elsewhere,
        "renamed": [{"wanted": str(old), "uri": str(new)} for old, new in saved.renamed],
        "left_out": {why.en: number for why, number in batch.skipped.items()},
        "notes": [note.en for note in batch.notes],
    }
    return data, lines


def _counts(shell: Shell, numbers: dict[str, int]) -> str:
    new, known, updated = (numbers.get(outcome, 0) for outcome in ("new", "known", "updated"))
    changed = shell.say(f", {updated} updated", f"，更新 {updated} 条") if updated else ""
    return shell.say(f"{new} new, {known} known", f"新增 {new} 条，已有 {known} 条") + changed


def _misused(cause: Words) -> MemoryOSError:
    return MemoryOSError("bad_argument", f"{cause.en} Nothing was imported.", f"{cause.zh}未导入任何内容。")
