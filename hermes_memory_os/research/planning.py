"""The lane with a plan: the caller's or the model's, then one repair, then the built-in one."""

import asyncio
import re
import textwrap
from dataclasses import dataclass
from datetime import UTC, datetime

from hermes_memory_os.base.deadlines import Deadline, in_thread
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Words
from hermes_memory_os.kernel.ports import ModelRequest, Models
from hermes_memory_os.research import sdk
from hermes_memory_os.research.arguments import Budget
from hermes_memory_os.research.classic import variants
from hermes_memory_os.research.journal import visible
from hermes_memory_os.research.retrieval import Retriever
from hermes_memory_os.research.sandbox import MODULES, plan_failed, run_plan

_INSTRUCTIONS = """\
You write a search plan: a short Python program that gathers web pages to answer a question. Today is {today}.
Reply with one code block that defines `async def plan(sdk)`.

await sdk.search_web(query, limit=5) -> list of {{url, title, description, query}}; limit is at most {hits}
await sdk.extract_pages(urls, max_chars=6000) -> list of {{url, title, content, error}}; at most {urls} URLs a call
sdk.dedupe(items) -> the items without repeated URLs
sdk.authority_score(item) -> a number, higher for a primary source
sdk.evidence_pack(items, query) -> what the plan must return

You may search {searches} times and read {pages} pages. Use short queries that cover each part of the question, in the
languages that the best sources are written in. Run them together with asyncio.gather, and prefer primary sources.
Search again if what you read leaves a gap. Return every page that helps: passages are ranked afterwards.
A search or page that fails raises nothing, and asyncio.gather takes no keyword arguments.
There are no files and no other network access. The only modules are {modules}.

```python
{example}```"""
_TEMPLATE = """\
async def plan(sdk):
    queries = {queries!r}
    results = await asyncio.gather(*[sdk.search_web(query, limit=10) for query in queries])
    hits = sdk.dedupe([found[place] for place in range(10) for found in results if place < len(found)])
    hits = sorted(hits[:{shortlist}], key=lambda hit: -sdk.authority_score(hit))[:{pages}]
    batches = await asyncio.gather(*[sdk.extract_pages(hits[at : at + 12]) for at in range(0, len(hits), 12)])
    return sdk.evidence_pack([page for batch in batches for page in batch if page["content"]], sdk.question)
"""
_FENCED = re.compile(r"^[ \t]*```[^\n]*\n(.*?)(?:^[ \t]*```|\Z)", re.DOTALL | re.MULTILINE)


@dataclass
class PlanAttempt:
    origin: str  # caller, model, repaired or built_in
    source: str = ""
    error: MemoryOSError | None = None
    message: str | None = None  # the error as a person reads it, with secrets masked


def code_in(reply: str) -> str:
    """A plan without the Markdown and prose around it."""
    blocks = [block for block in _FENCED.findall(reply) if "def plan" in block]
    return textwrap.dedent(visible(blocks[-1] if blocks else reply).replace("\r\n", "\n")).strip() + "\n"


class PlanLane:
    """Its attributes are filled in as it goes, so that a run that is stopped keeps what it has."""

    def __init__(self, models: Models, retriever: Retriever, question: str, budget: Budget) -> None:
        self.attempts: list[PlanAttempt] = []
        self.ran: PlanAttempt | None = None
        self.urls: list[str] = []  # those that the plan chose
        self.tried: list[str] = []  # with those that it asked for and left out
        self._models, self._retriever, self._question, self._budget = models, retriever, question, budget
        self._journal = retriever.journal

    async def run(self, given: str, deadline: Deadline) -> None:
        """Each step takes only a share of the time, so that the built-in plan always has some."""
        request = f"Question: {self._question}"
        if given.strip():
            first = self._begin("caller", code_in(given))
        else:
            first = await self._write("model", request, deadline)
        if await self._try(first, deadline.share(0.7)):
            return
        # A model that gave no plan has nothing to repair, and a sandbox that did not start is not the plan's fault.
        if first.source and first.error and first.error.code != "sandbox_failed":
            failure = f"```python\n{first.source[:20_000]}```\n{first.error}\nWrite the corrected plan."
            request += "\n\n" + self._journal.scan.incoming(failure, "plan")
            if await self._try(await self._write("repaired", request, deadline), deadline.share(0.6)):
                return
        built_in = self._template(variants(self._question, self._budget.searches))
        await self._try(self._begin("built_in", built_in), deadline)

    def _begin(self, origin: str, source: str = "") -> PlanAttempt:
        self.attempts.append(PlanAttempt(origin, source))
        return self.attempts[-1]

    def _template(self, queries: list[str]) -> str:
        return _TEMPLATE.format(queries=queries, pages=self._budget.pages, shortlist=self._budget.pages * 3 // 2)

    async def _write(self, origin: str, text: str, deadline: Deadline) -> PlanAttempt:
        self._journal.say(Words("asking the model for a plan", "正在请模型编写计划"))
        attempt = self._begin(origin)
        instructions = _INSTRUCTIONS.format(
            today=datetime.now(UTC).date(),
            hits=sdk.MAX_HITS,
            urls=sdk.MAX_URLS_PER_CALL,
            searches=sdk.search_limit(self._budget),
            pages=self._budget.pages,
            modules=", ".join(MODULES),
            example=self._template(["first query", "second query"]),
        )
        request = ModelRequest(instructions=instructions, text=text, seconds=min(deadline.left * 0.5, 90))
        try:
            attempt.source = code_in((await in_thread(self._models.complete, request)).text)
        except MemoryOSError as error:
            self._fail(attempt, error)
        return attempt

    async def _try(self, attempt: PlanAttempt, deadline: Deadline) -> bool:
        if attempt.error:
            return False
        self._journal.say(Words(f"running the plan ({attempt.origin})", f"正在执行计划（{attempt.origin}）"))
        tools = sdk.Sdk(self._retriever, self._budget, deadline)
        try:
            chosen = await run_plan(attempt.source, self._question, tools.functions, deadline)
            if not chosen and not tools.searches and not tools.urls:
                raise plan_failed("plan_empty", Words("it neither searched nor read", "既没有搜索，也没有读取页面"))
            if not chosen and tools.hits and not tools.urls:
                cause = Words("it found hits, but read and returned none", "搜到了结果，但没有读取或返回任何一条")
                raise plan_failed("plan_empty", cause)
        except MemoryOSError as error:
            self._fail(attempt, error)
            return False
        except asyncio.CancelledError:
            self.urls = self.tried = list(tools.urls.values())
            raise
        # A filter that lets nothing through would throw away pages that ranking can still use.
        self.ran, self.urls = attempt, tools.admit(chosen) or list(tools.urls.values())
        self.tried = list(tools.urls.values())
        # A plan may return hits that it has not read, and only a page that was read is evidence.
        await self._retriever.read(self.urls, deadline)
        return True

    def _fail(self, attempt: PlanAttempt, error: MemoryOSError) -> None:
        attempt.error = error
        attempt.message = self._journal.line(error.in_language(self._journal.language), "error")
        self._journal.progress(attempt.message)
