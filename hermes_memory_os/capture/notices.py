"""What a reply says about memory. None of it quotes outside content, which would then be in the conversation twice."""

from hermes_memory_os.capture.proposals import CAUSES, Proposal
from hermes_memory_os.errors import MemoryOSError
from hermes_memory_os.language import Language
from hermes_memory_os.text.quoting import clip, for_chat

_SHOWN_CHARS = 100


def saved(text: str, language: Language, *, replaced: str = "") -> str:
    new, old = (for_chat(clip(part, _SHOWN_CHARS)) for part in (text, replaced))
    if replaced:
        return language.pick(
            f"Updated: {new} (was {old}). /mem undo takes it back.", f"已更新：{new}（原为 {old}）。/mem undo 可撤销。"
        )
    return language.pick(f"Saved: {new}", f"已记住：{new}")


def proposed(proposal: Proposal, language: Language) -> str:
    why, number = language.pick(*CAUSES[proposal.cause]), proposal.id
    if proposal.cause == "share":
        return language.pick(
            f"Not saved yet: {why}. It waits for the owner as proposal {number}.",
            f"尚未保存：{why}。已作为第 {number} 条提议等待所有者审核。",
        )
    return language.pick(
        f"Not saved yet: {why}. It waits as a proposal: /mem review {number}",
        f"尚未保存：{why}。已列为待审提议：/mem review {number}",
    )


def not_saved(error: MemoryOSError, language: Language) -> str:
    if error.code == "outcome_unknown":
        return language.pick("Perhaps not saved: ", "可能未保存：") + error.in_language(language)
    return language.pick("Not saved: ", "未保存：") + error.in_language(language)


def earlier_not_saved(cause: str, language: Language) -> str:
    return language.pick(f"Something that was said earlier is not saved: {cause}", f"之前说的内容未保存：{cause}")
