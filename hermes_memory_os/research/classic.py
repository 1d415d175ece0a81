"""The lane without a plan or a model: variants of the question, the hits that they agree on, and those pages."""

import asyncio
import re
from collections.abc import Sequence

from hermes_memory_os.base.deadlines import Deadline
from hermes_memory_os.research.arguments import Budget
from hermes_memory_os.research.privacy import without_masks
from hermes_memory_os.research.retrieval import Retriever
from hermes_memory_os.research.urls import identity, looks_primary
from hermes_memory_os.research.web import Hit
from hermes_memory_os.text.normalise import HAN
from hermes_memory_os.text.secrets import find_secrets
from hermes_memory_os.text.stopwords import STOPWORDS

_ASKING_ZH = re.compile(
    "请问|请帮我|帮我|查一下|查查|我想知道|告诉我|[是有]?(?:什么|什麼|多少|多久|哪些|哪个|哪里|哪一?年)|为什么|怎么样?|如何|"
    "是否|是谁|[吗呢](?![^\\W\\d])"
)
_TOKEN = re.compile(r"\"[^\"]+\"|\w(?:[\w.+#/'-]*[\w+#])?")
_ANGLES_EN = ("official", "documentation", "latest", "analysis", "limitations", "data")
_ANGLES_ZH = ("官方", "文档", "最新", "分析", "问题", "数据")
_MAX_KEYWORDS = 16


def variants(question: str, count: int | None = None) -> list[str]:
    """The question, its keywords, those of each of its parts, and then the keywords from several angles."""
    question = without_masks(question)
    keywords = _keywords(question) or question
    parts = [_keywords(part) for part in re.split(r"[?？;；。]|\.\s", question) if len(part.strip()) > 5]
    angles = _ANGLES_ZH if re.search(f"[{HAN}]", question) else _ANGLES_EN
    distinct: dict[str, str] = {}
    for query in (question, keywords, *parts, *(f"{keywords} {angle}" for angle in angles)):
        distinct.setdefault(query.lower().strip("?？。. "), query)
    # Dropping words can bring two together that read as a password and its label.
    return [query for key, query in distinct.items() if key and not find_secrets(query)][:count]


def _keywords(text: str) -> str:
    tokens = _TOKEN.findall(_ASKING_ZH.sub(" ", text))
    kept = [token for token in tokens if token.lower() not in STOPWORDS or (len(token) > 1 and token.isupper())]
    return " ".join(kept[:_MAX_KEYWORDS])


def fuse(results: Sequence[Sequence[Hit]]) -> list[str]:
    """URLs by reciprocal rank over the queries, with a lift for primary sources."""
    scores: dict[str, float] = {}
    urls: dict[str, str] = {}
    for hits in results:
        for place, hit in enumerate(hits):
            key = identity(hit.url)
            urls.setdefault(key, hit.url)
            scores[key] = scores.get(key, 0) + (1.3 if looks_primary(hit.url) else 1) / (place + 5)
    return [urls[key] for key in sorted(scores, key=lambda key: -scores[key])]


async def run_classic(retriever: Retriever, question: str, budget: Budget, urls: list[str], deadline: Deadline) -> None:
    """Adds to `urls` as it goes, so that a run that is stopped keeps what it has."""
    searching = deadline.share(0.6)
    results = await asyncio.gather(*(retriever.search(q, searching) for q in variants(question, budget.searches)))
    candidates = fuse(results)
    # The second round replaces the pages that failed.
    for _ in range(2):
        batch = candidates[len(urls) :][: budget.pages - len(retriever.pages(urls))]
        urls += batch
        await retriever.read(batch, deadline)
        if not deadline.left:
            return
