"""Hermes' search backend, extractor, browser and website policy."""

import asyncio
import inspect
import json
import uuid
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from hermes_memory_os.base.boundary import attempt
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.profile import listed
from hermes_memory_os.host import hermes
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.research.web import Abilities, Hit, Network, PageText, Web

T = TypeVar("T")

_WEB = "tools.web_tools"
_BROWSER = "tools.browser_tool"
_BROWSER_EXEC, _USES_EXEC = "tools.browser_use_cli", "is_browser_use_cli_mode"
_PROVIDERS = "agent.web_search_registry"
_VISIBLE_TEXT = "JSON.stringify({url: location.href, title: document.title, text: document.body.innerText})"
# Evidence is the page's own words. A long page would be cut, or until Hermes 0.17 summarised.
_VERBATIM = {"use_llm_processing": False, "char_limit": 500_000}


class HermesWeb:
    def __init__(self, core: Core) -> None:
        self._core = core

    def abilities(self) -> Abilities:
        def ask() -> Abilities:
            hermes.resolve(_WEB, "_ensure_web_plugins_loaded")()
            searcher = hermes.resolve(_PROVIDERS, "get_active_search_provider")()
            return Abilities(
                search=bool(searcher or hermes.resolve(_WEB, "check_web_api_key")()),
                extractor=bool(hermes.resolve(_PROVIDERS, "get_active_extract_provider")()),
                private_addresses=hermes.resolve("tools.url_safety", "_global_allow_private_urls")(),
            )

        return self._in_hermes("reading the web settings", ask)

    def search(self, query: str, limit: int) -> list[Hit]:
        def ask() -> list[Hit]:
            answer = _answer("search", hermes.resolve(_WEB, "web_search_tool")(query, limit))
            hits = (answer.get("data") or {}).get("web") or ()
            return [Hit(*_texts(hit, "url", "title", "description")) for hit in hits]

        return self._in_hermes("a web search", ask)

    def extract(self, url: str) -> PageText:
        def ask() -> PageText:
            tool = hermes.resolve(_WEB, "web_extract_tool")
            options = {name: value for name, value in _VERBATIM.items() if name in inspect.signature(tool).parameters}
            page, *_ = _answer("extractor", asyncio.run(tool([url], "markdown", **options)))["results"]
            if page.get("error"):
                raise _failed("extractor", page["error"])
            return PageText(*_texts(page, "url", "title", "content"))

        return self._in_hermes("a page extraction", ask)

    def has_browser(self) -> bool:
        if "browser" in listed(self._core.config.hermes, "agent", "disabled_toolsets"):
            return False
        return self._in_hermes("finding a browser", _finds_browser)

    def browse(self, url: str) -> PageText:
        # Asked first, because Hermes would otherwise set about installing one.
        if not self.has_browser():
            raise MemoryOSError(
                "no_browser",
                "Hermes has no browser set up; see `hermes tools`.",
                "Hermes 尚未配置浏览器，见 `hermes tools`。",
            )
        return self._in_hermes("a browser visit", lambda: _visit(url))

    def blocking_rule(self, url: str) -> str:
        block = self._in_hermes(
            "the website policy", lambda: hermes.resolve("tools.website_policy", "check_website_access")(url)
        )
        return str(block["rule"]) if block else ""

    def interrupted(self) -> bool:
        return bool(hermes.resolve("tools.interrupt", "is_interrupted")())

    def _in_hermes(self, what: str, work: Callable[[], T]) -> T:
        with hermes.serving(self._core):
            outcome = attempt(what, work)
        if isinstance(outcome, MemoryOSError):
            raise outcome
        return outcome


def _finds_browser() -> bool:
    if _browser_part("install", "check_browser_requirements")():
        return True
    # That says no whenever `browser_exec` replaces the agent's other browser tools, the default since Hermes 0.21.
    # Both kinds of tool drive the same browser, so it is looked for part by part.
    if not (hermes.has(_BROWSER_EXEC, _USES_EXEC) and hermes.resolve(_BROWSER_EXEC, _USES_EXEC)()):
        return False
    if _browser_part("cdp", "_get_cdp_override_raw")():
        return True
    try:
        _browser_part("install", "_find_agent_browser")(validate=False)
    except FileNotFoundError:
        return False
    cloud = _browser_part("cloud", "_get_cloud_provider")()
    return bool(cloud.is_available() if cloud else _browser_part("install", "_chromium_installed")())


def _visit(url: str) -> PageText:
    # A session of its own, so that a page that the agent has open stays open.
    task = f"research-{uuid.uuid4().hex[:12]}"
    try:
        opened = _answer("browser", hermes.resolve(_BROWSER, "browser_navigate")(url, task_id=task))
        read = json.loads(hermes.resolve(_BROWSER, "browser_console")(expression=_VISIBLE_TEXT, task_id=task))
        if isinstance(read.get("result"), Mapping):
            return PageText(*_texts(read["result"], "url", "title", "text"))
        # Some browsers run no script of ours, and give only an outline of the page.
        return PageText(*_texts(opened, "url", "title", "snapshot"))
    finally:
        _browser_part("lifecycle", "cleanup_browser")(task)


def _browser_part(part: str, name: str) -> Any:
    """Since Hermes 0.20, the browser's module is split into parts."""
    return hermes.resolve(_BROWSER if hermes.has(_BROWSER, name) else f"{_BROWSER}_{part}", name)


def _answer(service: str, text: str) -> dict[str, Any]:
    answer: dict[str, Any] = json.loads(text)
    if answer.get("error") or answer.get("success") is False:
        raise _failed(service, answer.get("error"))
    return answer


def _texts(record: Mapping[str, Any], *keys: str) -> list[str]:
    return [str(record.get(key) or "") for key in keys]


def _failed(service: str, cause: object) -> MemoryOSError:
    return MemoryOSError(f"{service}_failed", f"Hermes' {service} failed: {cause}", f"Hermes 报告失败：{cause}")


def _machine(_: Core) -> Network:
    from hermes_memory_os.research.network import MachineNetwork

    return MachineNetwork()


ADAPTERS = {Web: HermesWeb, Network: _machine}
