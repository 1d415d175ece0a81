"""What a reply says about memory. It never quotes outside content, which the model would then read again."""

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Language, Words
from hermes_memory_os.capture.extract.extractor import MAX_CANDIDATES
from hermes_memory_os.capture.extract.own_words import MAX_CHARS
from hermes_memory_os.capture.review.proposals import CAUSES, Proposal
from hermes_memory_os.text.quoting import clip, for_chat
from hermes_memory_os.text.secrets import mask_secrets

_SHOWN_CHARS = 100
_DECLINED = {  # by `Candidate.why_noise`
    "vague": Words(
        'I could not tell what to keep. Say it as one statement after "Remember that".',
        "看不出要记的内容。请在“记住”后面用一句完整的话说出来。",
    ),
    "question": Words(
        "It reads as a question. To keep it, reword it as a statement.",
        "这句话像是提问。如要保存，请改成陈述句。",
    ),
    "temporary": Words(
        "It seems to hold only for now. To keep it, say it without that.",
        "这似乎只是暂时的。如要长期保存，请去掉“这次”“暂时”之类的词。",
    ),
    "buried": Words(
        'A "remember" far into a long message may be part of a pasted text. If it is yours, send it by itself.',
        "长消息靠后位置的“记住”可能是粘贴的文字。如果是你的要求，请单独发送。",
    ),
    "too_long": Words(
        f"The request runs past {MAX_CHARS:,} characters. Send it in parts.",
        f"内容超过 {MAX_CHARS} 个字符。请分几次发送。",
    ),
    "too_many": Words(
        f"What follows the first {MAX_CANDIDATES} items. Send the rest in another message.",
        f"第 {MAX_CANDIDATES} 条之后的内容。请另发一条消息。",
    ),
}


def saved(text: str, language: Language, *, replaced: str = "") -> str:
    new, old = (for_chat(clip(mask_secrets(part), _SHOWN_CHARS)) for part in (text, replaced))
    if replaced:
        return language.pick(
            f"Updated: {new} (was {old}). /mem undo takes it back.", f"已更新：{new}（原为 {old}）。/mem undo 可撤销。"
        )
    return language.pick(f"Saved: {new}", f"已记住：{new}")


def unchanged(text: str, language: Language) -> str:
    shown = for_chat(clip(mask_secrets(text), _SHOWN_CHARS))
    return language.pick(f"Not changed: memory already says {shown}", f"未更改：记忆里已经是 {shown}")


def proposed(proposal: Proposal, language: Language) -> str:
    why, number = CAUSES[proposal.cause].in_language(language), proposal.id
    if proposal.origin.client:
        client = for_chat(proposal.origin.client)
        return language.pick(
            f"A change from {client} waits for you, since {why}: /mem review {number}",
            f"来自 {client} 的一项更改等你审核（{why}）：/mem review {number}",
        )
    if proposal.cause == "share":
        return language.pick(
            f"Not saved yet: {why}. It waits for the owner as proposal {number}.",
            f"尚未保存：{why}。已作为第 {number} 条提议等待所有者审核。",
        )
    return language.pick(
        f"Not saved yet: {why}. It waits as a proposal: /mem review {number}",
        f"尚未保存：{why}。已列为待审提议：/mem review {number}",
    )


def repairs_offered(count: int, language: Language) -> str:
    return language.pick(
        f"An earlier release wrote dates over your words in saved facts ({count}). To put them back: /mem review",
        f"旧版本在 {count} 条已保存的事实里用日期盖掉了你的原话。要恢复原话，请看 /mem review",
    )


def how_to_forget(words: str, language: Language) -> str:
    command = for_chat(f"/mem forget {words or language.pick('<words>', '<文字>')}")
    return language.pick(
        f"To erase it for good, send {command}. It first shows what would go.",
        f"要彻底清除，请发送 {command}，它会先列出将被清除的内容。",
    )


def how_to_block(argument: str, language: Language) -> str:
    command = for_chat(f"/mem never {argument}")
    return language.pick(
        f"To block it every time, whatever the model remembers, send {command}",
        f"要每次都拦截，而不靠模型记住，请发送 {command}",
    )


def not_saved(error: MemoryOSError, language: Language) -> str:
    if error.code == "outcome_unknown":
        return language.pick("Perhaps not saved: ", "可能未保存：") + error.in_language(language)
    return language.pick("Not saved: ", "未保存：") + error.in_language(language)


def declined(why: str, language: Language) -> str:
    return not_saved(MemoryOSError(why, *_DECLINED[why]), language)


def earlier_not_saved(cause: str, language: Language) -> str:
    return language.pick(f"Something that was said earlier is not saved: {cause}", f"之前说的内容未保存：{cause}")
