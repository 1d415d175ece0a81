"""What came of an action, for a person at the console. A tool's own errors and notes are written for the model."""

from hermes_memory_os.base.errors import DOCTOR, MemoryOSError
from hermes_memory_os.base.language import Language, Words
from hermes_memory_os.capture import notes
from hermes_memory_os.capture.review.proposals import Proposal
from hermes_memory_os.graph.refusals import GONE
from hermes_memory_os.graph.shared_copies import SharedCopy
from hermes_memory_os.graph.undo import Changeset
from hermes_memory_os.kernel.tools import Result
from hermes_memory_os.kernel.uri import RULES, Uri

# Their own messages quote a driver or the system, which speak English only.
_BY_CODE = {
    "store_unavailable": Words(
        f"Memory cannot be reached, so nothing was changed. Try again shortly. If it stays so, run `{DOCTOR}`.",
        f"暂时无法使用记忆库，未做任何更改。请稍后重试；如果一直如此，请运行 `{DOCTOR}`。",
    ),
    "outcome_unknown": Words(
        "The change may or may not have been saved. Check whether it is there before you repeat it.",
        "这项更改可能已保存，也可能没有。重试前请先查看是否已生效。",
    ),
    "file_error": Words(
        f"A file could not be read or written, and was not changed. `{DOCTOR}` checks the files.",
        f"有个文件无法读写，该文件未更改。可用 `{DOCTOR}` 检查。",
    ),
}
_COPIES = {
    "current": Words("Shared with everyone.", "已共享给所有人。"),
    "edited": Words("Shared with everyone, as the owner reworded it.", "已共享给所有人，措辞经所有者修改。"),
    "outdated": Words("The shared copy is out of date.", "共享的副本还是旧的。"),
    "ended": Words("This has ended, but its shared copy still holds.", "这条已结束，但共享的副本仍然有效。"),
    "deleted": Words("This was deleted, but its shared copy is still there.", "这条已删除，但共享的副本还在。"),
}
_REASONS = {
    "request": Words("asked to be remembered", "要求记住的"),
    "correction": Words("corrected in a conversation", "在对话中更正的"),
    **dict.fromkeys(notes.FILES.values(), Words("from Hermes' own notes", "来自 Hermes 自己的笔记")),
}
_WAITS = Words("Nothing has changed yet: this waits for the owner's approval.", "尚未生效：正在等待所有者批准。")
_WITHDRAWN = Words("The share was withdrawn before anyone approved it.", "已在批准之前撤回共享。")
_SIMILAR = Words(
    "A similar fact is saved too. If this one replaces it, delete the other.",
    "另有一条相似的事实。如果这条取代了它，请删除那一条。",
)
_NOT_A_RULE = Words(
    f"It is saved as an ordinary fact. A standing rule belongs under {RULES}://.",
    f"已存为普通事实。长期规则应放在 {RULES}:// 之下。",
)
_COPY_IS_STALE = Words(
    "The shared copy has not changed. You can bring it up to date or take it back.",
    "共享的副本没有随之更改。你可以更新它，或收回它。",
)
_COPY_STAYS = Words("The shared copy is still there. You can take it back.", "共享的副本还在。你可以收回它。")


def for_person(what: MemoryOSError | Result | Changeset | SharedCopy | Proposal, language: Language) -> str:
    """Plain text, which may quote stored words. Empty if there is nothing to say."""
    match what:
        case MemoryOSError():
            said = [what.for_person or _BY_CODE.get(what.code, what.words)]
        case Changeset():
            said = _reason(what)
        case SharedCopy():
            said = [_COPIES[what.state]]
        case Proposal():
            said = [_WAITS if what.status == "pending" else _WITHDRAWN]
        case _:
            said = _notes(what)
    return language.pick(" ".join(words.en for words in said), "".join(words.zh for words in said))


def _notes(result: Result) -> list[Words]:
    created = result.get("created")
    applies = {
        _WAITS: "proposal" in result,
        Words("That was already saved.", "之前已保存。"): created is False,
        Words("It already said that.", "内容没有变化。"): result.get("updated") is False,
        GONE: result.get("deleted") is False and not result.get("restored"),
        _SIMILAR: "similar" in result,
        _NOT_A_RULE: created is not None and Uri.stored(result["uri"]).only_looks_like_a_rule,
        _COPY_STAYS if result.get("deleted") else _COPY_IS_STALE: "shared_copy" in result,
    }
    return [words for words in applies if applies[words]]


def _reason(change: Changeset) -> list[Words]:
    """The numbers of changes and versions mean nothing to a person, and the action says the rest."""
    kind, _, number = change.reason.partition(" ")
    if change.reason in _REASONS:
        return [_REASONS[change.reason]]
    if change.action == "import" and change.reason:  # the name of its source
        return [Words(f"from {change.reason}", f"来自 {change.reason}")]
    return [Words(f"proposal {number}, approved", f"已批准的第 {number} 条提议")] if kind == "proposal" else []
