"""Takes the secrets out of what an import has read. Its source still has them."""

from bisect import bisect_right
from dataclasses import replace
from itertools import accumulate

from hermes_memory_os.base.language import Words
from hermes_memory_os.graph import kept_secrets
from hermes_memory_os.graph.versions import Draft
from hermes_memory_os.text.secrets import MASK, find_secrets
from hermes_memory_os.transfer.batch import Batch, SourceFact


def mask(batch: Batch) -> None:
    """Turns are masked as they are read, before they are cut to size."""
    unsure = [replace(one, draft=kept_secrets.masked(str(one.uri), one.draft)) for one in batch.unsure]
    changed = sum(old != new for old, new in zip(batch.unsure, unsure, strict=True))
    batch.unsure = unsure
    for parts in _notes([fact for fact in batch.facts if not fact.keeps_secrets]):
        changed += sum(_mask(fact, content) for fact, content in zip(parts, _masked_as_one(parts), strict=True))
    if changed:
        note = Words(
            f"Facts in which a password or a key was masked: {changed}. To keep one, use `add` or /mem add.",
            f"有 {changed} 条事实中的密码或密钥已被遮盖。如果确实要保存，请使用 `add` 或 /mem add。",
        )
        batch.notes.append(note)


def _notes(facts: list[SourceFact]) -> list[list[SourceFact]]:
    """A long note was cut into several facts, whose keys are numbered."""
    notes: list[list[SourceFact]] = []
    for fact in facts:
        if notes and fact.key == f"{notes[-1][0].key} {len(notes[-1]) + 1}":
            notes[-1].append(fact)
        else:
            notes.append([fact])
    return notes


def _masked_as_one(parts: list[SourceFact]) -> list[str]:
    """A table's header in the first part also marks the rows in the others."""
    contents = [part.draft.content for part in parts]
    if len(parts) == 1:
        return contents
    starts = list(accumulate((len(content) + 1 for content in contents), initial=0))
    for _, start, end in reversed(find_secrets("\n".join(contents))):
        for place in range(bisect_right(starts, start) - 1, bisect_right(starts, end - 1)):
            content, offset = contents[place], starts[place]
            contents[place] = content[: max(start - offset, 0)] + MASK + content[end - offset :]
    return contents


def _mask(fact: SourceFact, content: str) -> bool:
    """Returns whether it held a secret. `content` is its text, masked as a part of its note."""
    uri, before = str(fact.uri), (fact.draft, fact.history, fact.keywords)
    draft = kept_secrets.masked(uri, replace(fact.draft, content=content))
    if draft.content != fact.draft.content:
        fact.unmasked = fact.draft.content
    known = kept_secrets.secrets_of(uri, fact.draft) if draft != fact.draft else set()
    fact.history = [old._replace(text=kept_secrets.masked(uri, Draft(old.text)).content) for old in fact.history]
    lowered = {secret.lower() for secret in known}
    fact.keywords = [keyword for keyword in fact.keywords if not find_secrets(keyword, lowered)]

    def without_secrets(label: str) -> str:
        return "\n".join(line for line in label.splitlines() if not find_secrets(line, lowered))

    fact.draft = replace(
        draft,
        project=without_secrets(draft.project),
        occasions=without_secrets(draft.occasions),
        keywords=without_secrets(draft.keywords),
    )
    return before != (fact.draft, fact.history, fact.keywords)
