from contextlib import suppress
from functools import partial

from hermes_memory_os.base.config import Section
from hermes_memory_os.base.installation import Command
from hermes_memory_os.base.language import Language, Words
from hermes_memory_os.base.scope import Scope
from hermes_memory_os.hookspecs import hookimpl
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.health import Check, Health
from hermes_memory_os.kernel.tools import ChatCommand
from hermes_memory_os.storage.claims import Claim
from hermes_memory_os.web import passes
from hermes_memory_os.web.settings import ConsoleSettings

HEALTHY = {"status": "healthy", "service": "memory-graph"}


@hookimpl
def settings() -> list[type[Section]]:
    return [ConsoleSettings]


@hookimpl
def claims() -> list[Claim]:
    return [Claim(files=[passes.FOLDER])]


@hookimpl
def chat_commands() -> list[ChatCommand]:
    def answer(core: Core, scope: Scope, _text: str, language: Language) -> str:
        return invitation(passes.link_for(core, scope), language)

    summary = Words("get a link to your memory in a browser", "获取在浏览器中打开记忆的链接")
    return [ChatCommand("console", "", summary, answer)]


@hookimpl
def health_checks(core: Core) -> list[Check]:
    return [Check("console", partial(_check, core))]


def invitation(link: str, language: Language) -> str:
    minutes = passes.SECONDS["link"] // 60
    return language.pick(
        f"This link signs you in once, within {minutes} minutes. Do not pass it on. "
        f"It needs `{Command('serve')}` to be running.\n{link}",
        f"此链接在 {minutes} 分钟内可登录一次，请勿转发。需要 `{Command('serve')}` 正在运行。\n{link}",
    )


def _check(core: Core, language: Language) -> Health:
    import httpx

    url = core.config.section(ConsoleSettings).local_url
    with suppress(httpx.HTTPError, ValueError):
        if httpx.get(f"{url}/health", timeout=3, trust_env=False).json() == HEALTHY:
            return Health("verified", language.pick(f"answers at {url}", f"正在 {url} 运行"))
    return Health("off", language.pick(f"not running at {url}", f"没有在 {url} 运行"), str(Command("serve")))
