"""One run, from the question to its saved result."""

import os
from collections.abc import Callable
from datetime import datetime

from hermes_memory_os.base.deadlines import Deadline, Pending
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Language
from hermes_memory_os.base.scope import Scope
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.tools import Result
from hermes_memory_os.research import review
from hermes_memory_os.research.arguments import MAX_BROWSER_URLS, DeepResearch
from hermes_memory_os.research.folder import RunFolder, expire_runs
from hermes_memory_os.research.journal import Journal, visible
from hermes_memory_os.research.lanes import harvest, stopped_before
from hermes_memory_os.research.privacy import Scan, without_masks
from hermes_memory_os.research.reading import READER
from hermes_memory_os.research.report import RunReport
from hermes_memory_os.research.retrieval import Retriever
from hermes_memory_os.research.sources import rank_sources
from hermes_memory_os.research.web import Web

MAX_QUESTION_CHARS = 2000


def run(core: Core, scope: Scope, asked: DeepResearch, language: Language, progress: Callable[[str], None]) -> Result:
    # The last tenth is for saving, and for ranking that runs over.
    end = Deadline(0.9 * asked.timeout)
    namespace = core.access(scope).namespace
    abilities = core.port(Web).abilities()
    if not (abilities.search or asked.browser_urls or asked.plan):
        raise MemoryOSError(
            "no_search_backend",
            "Hermes has no web search set up, so nothing was searched. Choose a backend with `hermes tools`.",
            "Hermes 尚未配置网页搜索，因此没有进行搜索。请用 `hermes tools` 选择搜索后端。",
        )
    Pending("parser", READER.warm_up)

    # By now Hermes has put the profile's keys into the environment.
    journal = Journal(Scan(os.environ), language, progress)
    asked = _admitted(asked, journal)
    question = without_masks(asked.query)
    if not question:
        raise MemoryOSError(
            "empty_query",
            "Nothing is left of the question once its secrets are masked, so nothing was searched.",
            "遮盖密钥后问题已没有内容，因此没有进行搜索。",
        )
    expire_runs(core)  # the command and the Python interface take no turns
    folder = RunFolder(core.home, namespace, question, datetime.now(core.config.timezone), journal.scan)
    retriever = Retriever(core, scope, asked, abilities, journal)
    found = harvest(core, retriever, asked, end.share(0.65 if asked.wants_review else 0.95))
    # The reviewer sees only the passages that rank, and a claim may be about more than the question is.
    subject = " ".join([question, *map(without_masks, asked.claims)])
    sources = rank_sources(retriever.pages(found.urls), subject, journal.searches, end)

    reviewer = review.NOT_REQUESTED
    if asked.wants_review:
        reviewer = review.not_reviewed(MemoryOSError("interrupted", "The run was stopped.", "研究已中止。"), journal)
        if not found.interrupted:
            seconds = max(end.left, 1)
            reviewing = Pending("review", review.review, core, journal, asked.query, asked.claims, sources, seconds)
            found.interrupted = stopped_before(reviewing, core.port(Web))
            reviewer = reviewer if found.interrupted else reviewing.result()
    return RunReport(asked, retriever, journal, found, sources, reviewer, folder).save()


def _admitted(asked: DeepResearch, journal: Journal) -> DeepResearch:
    """The arguments with their secrets masked, so that no later step sees one, and cut to size."""
    say = journal.language.pick
    question = journal.scan.question(visible(asked.query)).strip()
    for name, given, most in (
        ("query", question, MAX_QUESTION_CHARS),
        ("browser_urls", asked.browser_urls, MAX_BROWSER_URLS),
        ("claims", asked.claims, review.MAX_CLAIMS),
    ):
        if len(given) > most:
            journal.warn(say(f"`{name}` was cut to a length of {most}.", f"`{name}` 已截短到 {most}。"))
    if asked.plan and asked.mode == "classic":
        journal.warn(say("Mode classic runs no plan.", "classic 模式不执行计划。"))
    return asked.model_copy(
        update={
            "query": question[:MAX_QUESTION_CHARS],
            "browser_urls": [visible(url) for url in asked.browser_urls[:MAX_BROWSER_URLS]],
            "claims": [journal.line(claim, "claims", 1000) for claim in asked.claims[: review.MAX_CLAIMS]],
        }
    )
