"""All that a plan can do. Values cross as JSON text, which the sandbox must fit into its own memory first."""

import json
from collections.abc import Callable, Coroutine
from typing import Any

from hermes_memory_os.base.deadlines import Deadline
from hermes_memory_os.research.arguments import Budget
from hermes_memory_os.research.journal import WebPage
from hermes_memory_os.research.retrieval import Retriever
from hermes_memory_os.research.urls import identity

HostFunction = Callable[[str], Coroutine[Any, Any, str]]

MAX_HITS = 10
MAX_URLS_PER_CALL = 12
MAX_CONTENT_CHARS = 20_000
MAX_MESSAGE_CHARS = 200_000

# The sandbox's half. Pages stay on that side: only their URLs come back, so a plan cannot make up evidence.
# `authority_score` works alone, because Monty cannot call the host from a sort key.
PRELUDE = """
import asyncio
import json
import re

def _url(item):
    return item.get("url", "") if isinstance(item, dict) else item

class _Sdk:
    def __init__(self, question):
        self.question = question

    async def search_web(self, query, limit=5):
        return json.loads(await _search_web(json.dumps([query, limit])))

    async def extract_pages(self, urls, max_chars=6000):
        urls = [urls] if isinstance(urls, (str, dict)) else urls
        return json.loads(await _extract_pages(json.dumps([[_url(url) for url in urls], max_chars])))

    def dedupe(self, items):
        items = list(items)
        return [items[place] for place in _distinct(json.dumps([[_url(item) for item in items]]))]

    def authority_score(self, item):
        page = item if isinstance(item, dict) else {}
        primary = 2 if re.match(_primary, _url(item).lower()) else 0
        return round(1 + primary + min(2, len(page.get("content") or "") / 4000) - (3 if page.get("error") else 0), 3)

    def evidence_pack(self, items, query=""):
        items = self.dedupe(items)
        return {"query": query or self.question, "source_count": len(items), "items": items}

def _chosen(result):
    items = result.get("items") if isinstance(result, dict) else result
    if not isinstance(items, (list, tuple)):
        raise TypeError("plan(sdk) must return sdk.evidence_pack(items, query)")
    return json.dumps([[_url(item) for item in items]])
"""
CALL = "_chosen(await plan(_Sdk(_question)))"


def search_limit(budget: Budget) -> int:
    """Twice that of the classic lane, so that a plan can follow up on what it finds."""
    return 2 * budget.searches


class Sdk:
    """The host's half, for one attempt. What it raises is raised in the plan."""

    def __init__(self, retriever: Retriever, budget: Budget, deadline: Deadline) -> None:
        self.searches = 0
        self.hits = 0
        self.urls: dict[str, str] = {}  # those that it asked for, by identity
        self.functions = {"_search_web": self._search_web, "_extract_pages": self._extract_pages}
        self._retriever, self._budget, self._deadline = retriever, budget, deadline

    def admit(self, urls: list[str]) -> list[str]:
        """Those that fit into the budget."""
        for url in urls:
            if len(self.urls) < self._budget.pages:
                self.urls.setdefault(identity(url), url)
        return [url for url in urls if identity(url) in self.urls]

    async def _search_web(self, message: str) -> str:
        query, limit = _arguments(message)
        if not isinstance(query, str) or not isinstance(limit, int):
            raise TypeError("search_web(query, limit) takes a text and a whole number")
        self.searches += 1
        if self.searches > (most := search_limit(self._budget)):
            raise RuntimeError(f"a plan may search {most} times under this budget")
        hits = (await self._retriever.search(query, self._deadline.share(0.6)))[: min(max(limit, 1), MAX_HITS)]
        self.hits += len(hits)
        return json.dumps([{**vars(hit), "query": query[:500]} for hit in hits])

    async def _extract_pages(self, message: str) -> str:
        given, max_chars = _arguments(message)
        if not isinstance(max_chars, int):
            raise TypeError("extract_pages(urls, max_chars) takes a whole number as max_chars")
        urls = _urls(given)[:MAX_URLS_PER_CALL]
        admitted = self.admit(urls)
        outcomes = dict(zip(admitted, await self._retriever.read(admitted, self._deadline.share(0.85)), strict=True))
        pages = []
        for url in urls:
            lead = self._retriever.journal.lead(url)
            item = {**vars(lead), "url": url, "content": "", "error": None}
            outcome = outcomes.get(url, f"a plan may read {self._budget.pages} pages under this budget")
            if isinstance(outcome, WebPage):
                item |= {"title": outcome.title, "content": outcome.text[: min(max(max_chars, 1), MAX_CONTENT_CHARS)]}
            else:
                item["error"] = str(outcome)
            pages.append(item)
        return json.dumps(pages)


def chosen_urls(message: object) -> list[str]:
    """From the value of `CALL`."""
    (given,) = _arguments(message)
    return _urls(given)


def distinct(message: str) -> list[int]:
    """The place of the first item with each URL."""
    first: dict[str, int] = {}
    for place, url in enumerate(_texts(_arguments(message)[0])):
        if url:
            first.setdefault(identity(url), place)
    return list(first.values())


def _urls(given: object) -> list[str]:
    return [url.strip() for url in _texts(given) if url.strip()]


def _texts(given: object) -> list[str]:
    if not isinstance(given, list) or not all(isinstance(url, str) for url in given):
        raise TypeError("each item must be a URL, or a dict with one under 'url'; flatten a list of lists first")
    return given


def _arguments(message: object) -> list[Any]:
    if not isinstance(message, str) or len(message) > MAX_MESSAGE_CHARS:
        raise ValueError(f"a plan may pass at most {MAX_MESSAGE_CHARS} characters at a time")
    return list(json.loads(message))
