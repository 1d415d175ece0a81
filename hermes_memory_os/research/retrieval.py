"""The one way out of a run: every search and every page, checked first and done once whichever lane asks."""

import asyncio
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any, TypeVar

from hermes_memory_os import dispatch
from hermes_memory_os.base.deadlines import Deadline, in_thread
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Words
from hermes_memory_os.base.scope import Scope
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.verdicts import ToolCall
from hermes_memory_os.research.addresses import GuardedTransport, parse
from hermes_memory_os.research.arguments import DeepResearch
from hermes_memory_os.research.fetching import Fetcher, timed_out
from hermes_memory_os.research.journal import Journal, WebPage, secret_in_url, visible
from hermes_memory_os.research.privacy import without_masks
from hermes_memory_os.research.reading import READER
from hermes_memory_os.research.substance import check_no_bot_check
from hermes_memory_os.research.urls import identity
from hermes_memory_os.research.web import Abilities, Hit, Network, PageText, Web
from hermes_memory_os.text.secrets import MASK

T = TypeVar("T")

_MAX_QUERY_CHARS = 400
_HITS = 12
# Free backends turn away bursts.
_SEARCHES_AT_ONCE = 3
# Failures that another reader may get past. A refusal of ours is never among them.
_WORTH_ANOTHER_TRY = (
    *("no_text", "bot_check", "unreadable", "parser_failed", "timeout", "connection_failed"),
    *("http_401", "http_403", "http_406", "http_412", "http_429", "http_5"),
)


class Retriever:
    def __init__(self, core: Core, scope: Scope, asked: DeepResearch, abilities: Abilities, journal: Journal) -> None:
        self.journal = journal
        self._core, self._scope, self._abilities = core, scope, abilities
        self._question = asked.query
        self._web = core.port(Web)
        self._seconds = min(asked.timeout / 5, 30)
        self._guard = GuardedTransport(core.port(Network), allow_private=abilities.private_addresses)
        self._fetcher = Fetcher(self._guard, self._permit, self._seconds)
        self._for_browser = {identity(url) for url in asked.browser_urls}
        self._browser_tries = asked.max_browser_urls if asked.auto_browser else 0
        self._searching = asyncio.Semaphore(_SEARCHES_AT_ONCE)
        self._browsing = asyncio.Lock()
        self._searches: dict[str, asyncio.Task[list[Hit]]] = {}
        self._reads: dict[str, tuple[str, asyncio.Task[None]]] = {}
        self._outcomes: dict[str, WebPage | MemoryOSError] = {}

    async def search(self, query: str, deadline: Deadline) -> list[Hit]:
        """A failure is noted in the journal, and gives no hits."""
        masked = self.journal.scan.outgoing(" ".join(visible(query).split()), "query")
        if not (query := without_masks(masked)[:_MAX_QUERY_CHARS]):
            return []
        if query not in self._searches:
            self._searches[query] = asyncio.create_task(self._search(query))
        task = self._searches[query]
        await asyncio.wait([task], timeout=deadline.left)
        return task.result() if task.done() else []

    def start(self, urls: Iterable[str]) -> list[asyncio.Task[None]]:
        tasks = []
        for url in urls:
            if (key := identity(url)) not in self._reads:
                self._reads[key] = url, asyncio.create_task(self._read(url))
            tasks.append(self._reads[key][1])
        return tasks

    async def read(self, urls: Sequence[str], deadline: Deadline) -> list[WebPage | MemoryOSError]:
        """Pages that miss the deadline go on loading until the run ends."""
        if tasks := self.start(urls):
            await asyncio.wait(tasks, timeout=deadline.left)
        return [self._outcomes.get(identity(url)) or _out_of_time() for url in urls]

    def pages(self, urls: Iterable[str]) -> list[WebPage]:
        """Those that have been read."""
        outcomes = (self._outcomes.get(key) for key in dict.fromkeys(map(identity, urls)))
        return [outcome for outcome in outcomes if isinstance(outcome, WebPage)]

    async def close(self) -> None:
        tasks: list[tuple[str, str, asyncio.Task[Any]]]
        tasks = [("search", *entry) for entry in self._searches.items()]
        tasks += [("fetch", *entry) for entry in self._reads.values()]
        for source, target, task in tasks:
            if task.cancel():
                self.journal.failed(source, target, _out_of_time())
            elif not task.cancelled() and (error := task.exception()):
                # A fault with one page must not lose the others. Only the type is named: the text may quote the page.
                kind = type(error).__name__
                failure = MemoryOSError("internal_error", f"An unexpected {kind}.", f"意外的 {kind}。")
                self.journal.failed(source, target, failure)
        await asyncio.gather(*(task for _, _, task in tasks), return_exceptions=True)
        await self._fetcher.close()

    async def _search(self, query: str) -> list[Hit]:
        try:
            # The place in the queue is taken first, so that the first queries, which are the best, go out first.
            async with self._searching:
                await self._pass_gate("web_search", query=query, limit=_HITS)
                found = await _within(max(self._seconds, 15), self._web.search, query, _HITS)
        except MemoryOSError as error:
            self.journal.failed("search", query, error)
            return []
        return self.journal.searched(query, found[:_HITS])

    async def _read(self, url: str) -> None:
        key = identity(url)
        outcome = self._outcomes[key] = await self._try("fetch", url)
        # Only after our own request, which has shown that the URL and its redirects may be visited.
        if key in self._for_browser and (isinstance(outcome, WebPage) or _may_pass(outcome)):
            await self._try_instead("browser", url)
        if _may_pass(self._outcomes[key]) and self._abilities.extractor:
            await self._try_instead("extractor", url)
        if _may_pass(self._outcomes[key]) and key not in self._for_browser and await self._claim_browser():
            await self._try_instead("browser", url)

    async def _claim_browser(self) -> bool:
        if not self._browser_tries:
            return False
        self._browser_tries -= 1
        with suppress(MemoryOSError):
            return await in_thread(self._web.has_browser)
        return False

    async def _try_instead(self, via: str, url: str) -> None:
        if isinstance(page := await self._try(via, url), WebPage):
            self._outcomes[identity(url)] = page
            if via == "browser":
                self.journal.browsed += 1

    async def _try(self, via: str, url: str) -> WebPage | MemoryOSError:
        try:
            document = await (self._fetch(url) if via == "fetch" else self._ask_hermes(via, url))
            page = self.journal.page(url, document, via)
            check_no_bot_check(page.title, page.text, self._question)
        except MemoryOSError as error:
            self.journal.failed(via, url, error)
            return error
        self.journal.say(Words(f"read: {page.url}", f"已读取：{page.url}"))
        return page

    async def _fetch(self, url: str) -> PageText:
        return await in_thread(READER.read, await self._fetcher.fetch(url), self._seconds)

    async def _ask_hermes(self, via: str, url: str) -> PageText:
        await self._guard.addresses(parse(url))
        if via == "browser":
            await self._pass_gate("browser_navigate", url=url)
            async with self._browsing:
                document = await _within(3 * self._seconds, self._web.browse, url)
        else:
            document = await _within(self._seconds, self._web.extract, url)
        # These follow redirects on their own, so where they ended up can only be checked afterwards.
        if document.url and document.url != url:
            await self._permit(document.url)
            await self._guard.addresses(parse(document.url))
        return document

    async def _permit(self, url: str) -> None:
        if MASK in url or self.journal.scan.url(url) != url:
            raise secret_in_url()
        # Also as it will be sent, so that no spelling of a host gets around a rule.
        for spelling in dict.fromkeys((url, str(parse(url)))):
            await self._pass_gate("web_extract", urls=[spelling])
            if rule := await in_thread(self._web.blocking_rule, spelling):
                raise MemoryOSError(
                    "website_policy", f"Hermes' website policy blocks {rule}.", f"Hermes 的网站策略禁止访问 {rule}。"
                )

    async def _pass_gate(self, tool: str, **arguments: object) -> None:
        """Judged as the Hermes tool that would do the same. Nobody can be asked from here, so `ask` refuses."""
        verdict = await in_thread(dispatch.check_tool_call, self._core, ToolCall(tool, arguments), self._scope)
        if verdict.decision in ("ask", "block") or verdict.before:
            raise MemoryOSError("gate", f"Refused as {tool}. {verdict.message}", f"按 {tool} 被拒绝。{verdict.message}")
        if verdict.decision == "warn":
            self.journal.warn(verdict.message)


async def _within(seconds: float, work: Callable[..., T], *arguments: object) -> T:
    try:
        return await asyncio.wait_for(in_thread(work, *arguments), seconds)
    except TimeoutError:
        raise timed_out(seconds) from None


def _may_pass(outcome: WebPage | MemoryOSError) -> bool:
    return isinstance(outcome, MemoryOSError) and outcome.code.startswith(_WORTH_ANOTHER_TRY)


def _out_of_time() -> MemoryOSError:
    return MemoryOSError("timeout", "The run ended before the answer came.", "研究结束时仍未收到响应。")
