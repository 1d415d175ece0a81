"""``providers check``: one real call to a custom provider."""

import subprocess
from argparse import Namespace
from dataclasses import asdict

from hermes_memory_os.base.boundary import attempt
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.installation import Command
from hermes_memory_os.base.profile import lookup, read_config
from hermes_memory_os.cli.shell import Report, Shell
from hermes_memory_os.host.install.interpreter import hermes_interpreter
from hermes_memory_os.host.providers import migration
from hermes_memory_os.host.providers.check import TrialCall, call
from hermes_memory_os.providers.catalog import Provider, read_catalog


def run_check(shell: Shell, arguments: Namespace) -> Report:
    provider, model = _target(shell, arguments.name, arguments.model)
    if not (theirs := hermes_interpreter(shell.home)).is_ours:
        flags = ["--json"] if arguments.json else []
        words = ["providers", "check", f"--model={model}", *flags, "--", provider.name]
        raise SystemExit(subprocess.call([theirs.python, "-I", "-m", "hermes_memory_os", *words]))
    outcome = attempt("providers check", lambda: call(shell.home, provider, model, shell.language))
    if isinstance(outcome, MemoryOSError):
        raise outcome
    ok = not outcome.error and not outcome.missing
    return Report({"ok": ok, **asdict(outcome)}, _describe(shell, outcome), ok)


def _target(shell: Shell, name: str, model: str) -> tuple[Provider, str]:
    migration.keep_keys(shell.home)
    catalog = read_catalog(shell.home)
    if (provider := catalog.named(name)) is None:
        names = ", ".join(provider.name for provider in catalog.providers)
        raise MemoryOSError(
            "no_such_provider",
            f"config.yaml has no custom provider '{name}'. "
            + (f"It has: {names}." if names else "Add one with a base_url under providers."),
            f"config.yaml 中没有自定义提供方 '{name}'。"
            + (f"现有：{names}。" if names else "请在 providers 下添加，并写明 base_url。"),
        )
    if provider.problems:
        raise provider.problems[0]
    in_use = lookup(read_config(shell.home), "model", "default") if catalog.configured in provider.names else ""
    if not (model := model or provider.model or str(in_use or "")):
        raise MemoryOSError(
            "no_model",
            f"Provider '{provider.name}' names no model. Nothing was sent; add --model NAME.",
            f"提供方 '{provider.name}' 没有指定模型，没有发送任何请求。请加上 --model 名称。",
        )
    return provider, model


def _describe(shell: Shell, outcome: TrialCall) -> str:
    fix = shell.say(f"(run `{Command('doctor')}`)", f"（请运行 `{Command('doctor')}`）")
    rows = [
        (shell.say("provider: ", "提供方："), f"{outcome.provider} ({outcome.api_mode}, {outcome.model})"),
        (shell.say("request: ", "请求："), outcome.url),
        (shell.say("headers sent: ", "已发送的请求头："), ", ".join(outcome.headers)),
        (shell.say("not sent: ", "未发送："), outcome.missing and f"{', '.join(outcome.missing)} {fix}"),
        (shell.say("status: ", "状态："), outcome.status),
        (shell.say("answer: ", "回答："), outcome.answer),
        (shell.say("error: ", "错误："), outcome.error),
    ]
    return "\n".join(f"{label}{value}" for label, value in rows if value)
