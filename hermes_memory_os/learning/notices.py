"""What the next reply says of a run. Most facts are learned without a word, and `/mem recent` lists them."""

from hermes_memory_os.base.language import Language
from hermes_memory_os.capture.review.proposals import CAUSES, Proposal
from hermes_memory_os.graph.versions import Draft, Version
from hermes_memory_os.learning.decisions import Decided
from hermes_memory_os.learning.health import is_health_constraint
from hermes_memory_os.learning.prompts import speaker_of
from hermes_memory_os.learning.reading import Heard
from hermes_memory_os.text.quoting import clip, for_chat

_SHOWN_CHARS = 100


def changed(old: Version, new: Draft | None, language: Language) -> str:
    was, undo = _shown(old.content), for_chat(f"/mem undo {old.uri}")
    if new is None:
        return language.pick(
            f"From what you said, this no longer holds: {was}. {undo} takes that back.",
            f"根据你说的，这条不再成立：{was}。{undo} 可撤销。",
        )
    text = _shown(new.content)
    return language.pick(
        f"Updated from what you said: {text} (was {was}). {undo} takes it back.",
        f"已根据你说的更新：{text}（原为 {was}）。{undo} 可撤销。",
    )


def waits(proposal: Proposal, language: Language) -> str:
    text, why = _shown(proposal.write.text or proposal.before), CAUSES[proposal.cause].in_language(language)
    return language.pick(
        f"A change waits for you, since {why}: {text} /mem review {proposal.id}",
        f"有一项更改等你确认（{why}）：{text} /mem review {proposal.id}",
    )


def is_worth_sharing(one: Decided, message: Heard, *, has_others: bool) -> bool:
    """A health constraint of somebody else, told in private, is one that the rest of the household may need."""
    is_in_a_chat = ":" in message.row.author
    if message.in_room or not (has_others or is_in_a_chat) or not one.draft or not is_health_constraint(one.draft):
        return False
    subject = one.operation.subject.lower().removeprefix("the ")
    return subject not in ("", "user", "用户", speaker_of(message).lower())


def offer_to_share(fact: Version, language: Language) -> str:
    text, share = _shown(fact.content), for_chat(f"/mem share {fact.uri}")
    return language.pick(
        f"Learned, for this chat only: {text} If everyone who uses this assistant should know it, send {share}",
        f"已记下（仅限这个对话）：{text} 如果想让使用这个助手的所有人都知道，请发送 {share}",
    )


def _shown(text: str) -> str:
    return for_chat(clip(text, _SHOWN_CHARS))
