"""``evidence.md`` and ``reviewer.md``. Whatever came from the web is set as code, so no viewer acts on it."""

from collections.abc import Mapping, Sequence
from typing import Any

from hermes_memory_os.base.language import Language
from hermes_memory_os.text.quoting import code_block, fence_for


def evidence_page(evidence: Mapping[str, Any], failures: Sequence[Mapping[str, str]], language: Language) -> str:
    say = language.pick
    blocks = [f"# {say('Evidence', '证据')}", code_block(evidence["query"])]
    for number, item in enumerate(evidence["items"], 1):
        facts = [
            (say("URL", "网址"), item["url"]),
            (say("Read", "读取时间"), item["fetched_at"]),
            (say("Saved page", "保存的页面"), item["page"]),
            (say("Hash", "哈希"), item["content_hash"]),
            *((say("Mirror", "镜像"), url) for url in item["mirrors"]),
        ]
        blocks += [f"## {number}. {_inline(item['title'] or item['url'])}"]
        blocks += ["\n".join(f"- {name}: {_inline(value)}" for name, value in facts)]
        blocks += [code_block(passage["quote"]) for passage in item["passages"]]
    if not evidence["items"]:
        blocks.append(say("No source was found.", "没有找到来源。"))
    if failures:
        lines = (
            f"- {_inline(f.get('url') or f.get('query', ''))} ({f['source']}): {_inline(f['error'])}" for f in failures
        )
        blocks += [f"## {say('Failures', '失败项')}", "\n".join(lines)]
    return "\n\n".join(blocks) + "\n"


def review_page(reviewer: Mapping[str, Any], language: Language) -> str:
    blocks = [f"# {language.pick('Review', '审阅')}: {verdict_in(language, reviewer['status'])}"]
    blocks.append(_inline(reviewer.get("error") or reviewer["model"]))
    for claim in reviewer.get("claims", ()):
        blocks.append(f"## {verdict_in(language, claim['verdict'])}: {_inline(claim['claim'])}")
        blocks += [_inline(claim[key]) for key in ("reason", "url") if key in claim]
        if "quote" in claim:
            blocks.append(code_block(claim["quote"]))
    return "\n\n".join(blocks) + "\n"


def verdict_in(language: Language, verdict: str) -> str:
    return language.pick(verdict, {"supported": "有依据", "unsupported": "缺乏依据", "not reviewed": "未审阅"}[verdict])


def _inline(text: str) -> str:
    fence = fence_for(text, 1)
    return f"{fence} {' '.join(text.split())} {fence}"
