"""What happened during one run. Nothing gets in here before the privacy scan has seen it."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Language, Words
from hermes_memory_os.research.privacy import Scan
from hermes_memory_os.research.urls import identity
from hermes_memory_os.research.web import Hit, PageText
from hermes_memory_os.text.normalise import tidy

MAX_PAGE_CHARS = 200_000
# Controls, lone surrogates, and marks that hide or reorder text. One of them inside a key would hide it from the scan.
_INVISIBLE = re.compile(
    "[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\xad\u200b\u202a-\u202e\u2060\u2066-\u2069\ud800-\udfff\ufeff"
    "\U000e0000-\U000e007f]"
)


@dataclass(frozen=True, kw_only=True)
class WebPage:
    url: str  # after redirects
    asked_as: str
    title: str
    text: str  # exactly as it is saved
    via: str  # fetch, extractor or browser
    fetched_at: str
    truncated: bool = False


@dataclass
class Journal:
    scan: Scan
    language: Language
    progress: Callable[[str], None]
    searches: dict[str, int] = field(default_factory=dict)  # the number of hits of each query
    leads: dict[str, Hit] = field(default_factory=dict)  # the first hit of each URL, by its identity
    failures: list[dict[str, str]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    browsed: int = 0

    def say(self, words: Words) -> None:
        self.progress(words.in_language(self.language))

    def warn(self, text: str) -> None:
        if (text := self.line(text, "warning")) not in self.warnings:
            self.warnings.append(text)

    def failed(self, source: str, target: str, error: MemoryOSError) -> None:
        """`target` is a query if the source is ``search``, and otherwise a URL."""
        target = self.scan.url(visible(target))[:500]
        message = self.line(error.in_language(self.language), "error")
        key = "query" if source == "search" else "url"
        failure = {"source": source, key: target, "error_type": error.code, "error": message}
        if failure not in self.failures:
            self.failures.append(failure)
            self.say(Words(f"failed: {target} ({message})", f"失败：{target}（{message}）"))

    def searched(self, query: str, found: list[Hit]) -> list[Hit]:
        hits = []
        for hit in found:
            url = visible(hit.url).strip()
            if self.scan.url(url) != url:
                self.failed("fetch", url, secret_in_url())
            elif url:
                hits.append(Hit(url, self.line(hit.title, "hit", 200), self.line(hit.description, "hit"), query))
                self.leads.setdefault(identity(url), hits[-1])
        self.searches[query] = len(hits)
        self.say(Words(f"searched: {query} ({len(hits)} hits)", f"已搜索：{query}（{len(hits)} 条结果）"))
        return hits

    def page(self, url: str, document: PageText, via: str) -> WebPage:
        text = self.scan.incoming(tidy(visible(document.text)), "page")
        if not re.search(r"\w", text):
            raise MemoryOSError("no_text", "The page has no readable text.", "页面没有可读的正文。")
        return WebPage(
            url=self.scan.url(visible(document.url or url)),
            asked_as=url,
            title=self.line(document.title, "page", 200) or self.lead(url).title,
            text=text[:MAX_PAGE_CHARS],
            via=via,
            fetched_at=datetime.now(UTC).isoformat(timespec="seconds"),
            truncated=len(text) > MAX_PAGE_CHARS,
        )

    def lead(self, url: str) -> Hit:
        return self.leads.get(identity(url)) or Hit(url)

    def line(self, text: str, where: str, limit: int = 500) -> str:
        """Masked before it is cut, since half a key is no longer recognised."""
        return self.scan.incoming(" ".join(visible(text).split()), where)[:limit]


def visible(text: str) -> str:
    return _INVISIBLE.sub("", text)


def secret_in_url() -> MemoryOSError:
    return MemoryOSError("secret_in_url", "The URL holds a secret, so it was not sent.", "网址中含有密钥，未发送。")
