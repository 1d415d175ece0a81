"""``migrate``, ``db init``, ``db new``, ``db upkeep`` and ``jobs``."""

import os
import re
from argparse import Namespace
from contextlib import closing, suppress
from dataclasses import asdict
from functools import partial

from hermes_memory_os.base import config_file
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.installation import Command
from hermes_memory_os.base.profile import lookup
from hermes_memory_os.cli.arguments import ADMIN_VARIABLE
from hermes_memory_os.cli.caller import require_a_person
from hermes_memory_os.cli.output import render, showing_progress
from hermes_memory_os.cli.shell import Report, Shell
from hermes_memory_os.dispatch import gather
from hermes_memory_os.kernel.runner import Runner
from hermes_memory_os.storage import addresses, jobs, migrate, roles, url_options, whereabouts
from hermes_memory_os.storage.database import EVERYONE
from hermes_memory_os.storage.opening import URL_VARIABLE, database_url, find_loss, note_store, open_database, schema_of
from hermes_memory_os.storage.settings import PostgresSettings
from hermes_memory_os.transfer.exporting import names_in_use
from hermes_memory_os.transfer.moving import move
from hermes_memory_os.upkeep import daily


def run_migrate(shell: Shell, arguments: Namespace) -> Report:
    require_a_person("migrate")
    to_sqlite = arguments.to.strip().lower().rstrip(":/") == "sqlite"
    url = "" if to_sqlite else shell.core.config.expand("--to", arguments.to.strip())
    if not to_sqlite and not url.lower().startswith("postgres"):
        raise MemoryOSError(
            "bad_argument",
            "--to takes a postgresql:// URL, or the word sqlite for this profile's own file. Nothing was changed.",
            "--to 应为 postgresql:// URL，或 sqlite（表示本配置档自己的文件）。未做任何更改。",
        )
    return _move(shell, url, replace=arguments.replace)


def _move(shell: Shell, url: str, *, replace: bool = False) -> Report:
    with showing_progress() as progress:
        moved = move(shell.core, url, partial(_switch, shell, url), replace=replace, progress=progress)
    total, tables = sum(moved.rows.values()), len(moved.rows)
    lines = [
        shell.say(
            f"Moved {total} rows in {tables} tables to {moved.target}, and verified each table.\n"
            f"The old store ({moved.source}) is kept, and refuses writes. A backup is in {moved.backup}.\n"
            "This profile now uses the new one. Restart Hermes.",
            f"已把 {tables} 张表共 {total} 行迁移到 {moved.target}，并逐表校验。\n"
            f"旧库（{moved.source}）保留，但不再接受写入。备份在 {moved.backup}。\n本配置档已改用新库，请重启 Hermes。",
        )
    ]
    if url:
        lines += _notes_on(shell, url)
    elif os.environ.get(URL_VARIABLE):
        lines.append(shell.say(f"Unset {URL_VARIABLE} if you export it.", f"如果你导出了 {URL_VARIABLE}，请取消它。"))
    return Report({"verified": True, **asdict(moved)}, lines)


def _notes_on(shell: Shell, url: str) -> list[str]:
    notes = url_options.connecting(url, shell.core.config.section(PostgresSettings)).notes
    return [note.in_language(shell.language) for note in notes]


def run_init(shell: Shell, arguments: Namespace) -> Report:
    require_a_person("db init")
    config = shell.core.config
    if not (admin_url := (arguments.admin_url or config.variable(ADMIN_VARIABLE)).strip()):
        raise MemoryOSError(
            "bad_argument",
            f"Give --admin-url, or set {ADMIN_VARIABLE}, to the URL of a role that may create roles and schemas.",
            f"请用 --admin-url 或 {ADMIN_VARIABLE} 给出一个有权创建角色和模式的角色的 URL。",
        )
    schema, present = schema_of(config), database_url(config)
    if present and not arguments.new:
        _refuse_if_missing(shell, admin_url if addresses.address(present) == addresses.address(admin_url) else present)
    role = arguments.role or f"{schema[:59]}_app"
    with closing(open_database(config, admin_url, also_moved=True)) as admin:
        password = admin.bulk(partial(roles.provide, role=role, new_password=arguments.new_password), writes=True)
        name = admin.read(roles.database_name, ())
        login = addresses.login_for(role, admin_url, admin.read(roles.logged_in, ()))
        in_use = admin.bulk(lambda link: bool(names_in_use(link)) and not migrate.is_moved(link), writes=False)
    url = addresses.as_role(admin_url, login, password or "", name)
    is_here = bool(present) and addresses.address(present) in map(addresses.address, (url, admin_url))
    data = {"store": admin.description, "schema": schema, "role": role, "saved": password is not None}
    lines = [
        shell.say(f"{admin.description} is ready for the role {role}.", f"{admin.description} 已就绪，角色为 {role}。")
    ]
    if password is None:
        if not (is_here and addresses.login_of(present) == login):
            lines.append(
                shell.say(
                    f"The role keeps its password. Copy {URL_VARIABLE} from a gateway's .env, or add --new-password.",
                    f"该角色的密码未变。请从某个网关的 .env 复制 {URL_VARIABLE}，或加上 --new-password。",
                )
            )
        return Report(data, lines)
    if is_here or (in_use and _is_empty(shell)):
        _switch(shell, url)
        lines += [*_notes_on(shell, url), shell.say("Restart Hermes.", "请重启 Hermes。")]
    else:
        try:
            lines.append(render(_move(shell, url).text))
        except MemoryOSError as error:
            # The role exists by now, and its password is in no file.
            raise MemoryOSError(
                error.code,
                f"{error} Repeat `db init` with --new-password.",
                f"{error.words.zh}请加上 --new-password 重新运行 `db init`。",
            ) from error
    lines.append(
        shell.say(
            f"The URL is in {shell.home / '.env'}. Another gateway needs that line, and `memory_os.store: {schema}`.",
            f"URL 已写入 {shell.home / '.env'}。其他网关需要这一行，以及 `memory_os.store: {schema}`。",
        )
    )
    return Report(data, lines)


def _refuse_if_missing(shell: Shell, url: str) -> None:
    loss = None
    with suppress(MemoryOSError):  # such as a password that no longer works, which `db init` is to cure
        loss = find_loss(shell.core.config, url)
    if loss:
        new = Command("db init --new")
        raise MemoryOSError(
            loss.code,
            f"{loss} If only an administrator may create it, run `{new}` first.",
            f"{loss.words.zh}如果只有管理员才能建库，请先运行 `{new}`。",
        )


def _is_empty(shell: Shell) -> bool:
    with closing(open_database(shell.core.config, also_moved=True)) as database:
        return not database.bulk(names_in_use, writes=False)


def run_new(shell: Shell, _: Namespace) -> Report:
    require_a_person("db new")
    with closing(open_database(shell.core.config, anew=True)) as database:
        ready = shell.say(f"The store is ready: {database.description}", f"记忆库已就绪：{database.description}")
    return Report({"store": database.description}, whereabouts.take_news(shell.home, shell.language) or ready)


def _switch(shell: Shell, url: str) -> None:
    """The URL holds a password, so it goes into ``.env``. The file's other bytes stay as they are."""
    note_store(shell.core.config, url)
    path = shell.home / ".env"
    before = path.read_bytes() if path.exists() else b""
    line = rf"(?:^|(?<=\A\xef\xbb\xbf))[ \t]*(?:export[ \t]+)?{URL_VARIABLE}[ \t]*=.*\n?".encode()
    after = re.sub(line, b"", before, flags=re.MULTILINE)
    if url:
        line_end = b"\r\n" if b"\r\n" in before else b"\n"
        if after and not after.endswith(b"\n"):
            after += line_end
        after += f"{URL_VARIABLE}={url}".encode() + line_end
    elif lookup(shell.core.config.hermes, "memory_os", "database_url"):
        config_file.edit(shell.home, lambda settings: settings["memory_os"].pop("database_url"))
    if after != before:
        config_file.replace(path, after)
    whereabouts.drop_news(shell.home)  # of a change of store, if an earlier try was cut short


def run_upkeep(shell: Shell, _: Namespace) -> Report:
    removed = daily.run(shell.core)
    counts = ", ".join(f"{kind}: {number}" for kind, number in removed.items())
    return Report({"removed": removed}, shell.say("Removed ", "已清除 ") + counts)


def run_jobs(shell: Shell, arguments: Namespace) -> Report:
    failures = []
    if arguments.run:
        shell.core.database.write(jobs.retry_now, EVERYONE)
        failures = shell.core.service(Runner).drain(gather("job_kinds"))
    backlog = shell.core.database.read(jobs.backlog, EVERYONE)
    lines = [
        shell.say(
            f"{kind.kind}: {kind.waiting} waiting, {kind.failed} failed",
            f"{kind.kind}：{kind.waiting} 个待处理，{kind.failed} 个失败",
        )
        + (f"\n  {kind.error}" if kind.error else "")
        for kind in backlog
    ]
    text = lines or shell.say("No job is waiting.", "没有待处理的任务。")
    return Report({"jobs": [asdict(kind) for kind in backlog]}, text, ok=not failures)
