"""Takes the secrets out of what an import has read. Its source still has them."""

from dataclasses import replace

from hermes_memory_os.graph import kept_secrets
from hermes_memory_os.graph.versions import Draft
from hermes_memory_os.text.secrets import find_secrets
from hermes_memory_os.transfer.batch import Batch, Fact


def mask(batch: Batch) -> None:
    """Turns are masked as they are read, before they are cut to size."""
    unsure = [replace(one, draft=kept_secrets.masked(str(one.uri), one.draft)) for one in batch.unsure]
    changed = sum(old != new for old, new in zip(batch.unsure, unsure, strict=True))
    batch.unsure = unsure
    changed += sum(_mask(fact) for fact in batch.facts if not fact.keeps_secrets)
    if changed:
        batch.notes.append(
            (
                f"Facts in which a password or a key was masked: {changed}. To keep one, use `add` or /mem add.",
                f"有 {changed} 条事实中的密码或密钥已被遮盖。如果确实要保存，请使用 `add` 或 /mem add。",
            )
        )


def _mask(fact: Fact) -> bool:
    """Returns whether it held a secret."""
    uri, before = str(fact.uri), (fact.draft, fact.history, fact.keywords)
    draft = kept_secrets.masked(uri, fact.draft)
    if draft.content != fact.draft.content:
        fact.unmasked = fact.draft.content
    known = kept_secrets.secrets_of(uri, fact.draft) if draft != fact.draft else set()
    fact.draft = draft
    fact.history = [old._replace(text=kept_secrets.masked(uri, Draft(old.text)).content) for old in fact.history]
    lowered = {secret.lower() for secret in known}
    fact.keywords = [keyword for keyword in fact.keywords if not find_secrets(keyword, lowered)]
    return before != (fact.draft, fact.history, fact.keywords)
