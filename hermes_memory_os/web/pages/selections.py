"""Pinning, sharing and deleting: one fact where it stands, or all that are selected."""

from functools import partial
from typing import Literal

from fastapi import APIRouter, Response

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.capture.review import shares
from hermes_memory_os.capture.review.proposals import Proposal
from hermes_memory_os.chat.wording import for_person
from hermes_memory_os.graph import browsing, catalog, edits, shared_copies
from hermes_memory_os.graph.change import Change
from hermes_memory_os.graph.versions import Version
from hermes_memory_os.kernel.uri import Uri
from hermes_memory_os.text.normalise import tidy
from hermes_memory_os.web.lookups import changeable_facts, changed_meanwhile, current_facts, texts_shown
from hermes_memory_os.web.visits import Feedback, Form, SignedIn

_PREVIEWED = 50

router = APIRouter()


@router.post("/facts/profile/{choice}")
def pin(visit: SignedIn, form: Form, choice: Literal["in", "out"]) -> Response:
    graph, say = visit.graph, visit.language.pick
    facts, rules = changeable_facts(graph, form.all("id")), graph.read(browsing.rules)
    if any(fact in rules or (fact.expired and choice == "in") for fact in facts):
        raise MemoryOSError(
            "bad_argument",
            "Standing rules and facts that have ended are no part of the profile. Nothing was changed.",
            "长期规则和已结束的事实不属于个人概况。未做任何更改。",
        )
    for fact in facts:
        graph.change(partial(edits.pin, node_id=fact.node_id, choice=choice), shared=fact.shared)
    if choice == "out":
        text = say("Out of the profile. It still comes up when it matters.", "已移出个人概况，相关时仍会想起。")
        return visit.done(Feedback(text))
    without_room = {one.version.node_id for one in visit.profile.facts if one.outcome == "no_room"}
    is_full = any(fact.node_id in without_room for fact in facts)
    remark = say("But the profile is full. Take something else out.", "但个人概况已经放不下了，请移出别的内容。")
    text = say("Pinned to the profile, from the next conversation on.", "已置顶到个人概况，从下一个对话起生效。")
    return visit.done(Feedback(text, [remark] if is_full else []))


@router.post("/facts/share")
def share(visit: SignedIn, form: Form) -> Response:
    """Several facts are listed first, since what others have read cannot be taken back."""
    facts = [fact for fact in current_facts(visit.graph, form.all("id")) if not fact.shared]
    typed = tidy(form["text"])
    if typed and any(tidy(fact.content) != typed for fact in facts):
        raise MemoryOSError(
            "stale",
            "The text in the box is not the one that is saved, so nothing was shared. Save it first.",
            "输入框里的内容与已保存的不同，因此没有共享。请先保存。",
        )
    seen = form.numbers("version")
    if any(fact.id not in seen for fact in facts):
        raise MemoryOSError(
            "stale",
            "A fact has changed since you opened this page, so nothing was shared. Check it, and share again.",
            "有事实在你打开此页之后已有更改，因此没有共享。请核对后再次共享。",
        )
    if len(facts) > 1 and not form["confirmed"]:
        return visit.page("share", facts=facts)
    results = [shares.share(visit.graph, fact.node_id, seen=fact.id) for fact in facts]
    if waiting := [result for result in results if isinstance(result, Proposal)]:
        return visit.done(Feedback(for_person(waiting[0], visit.language)))
    text = visit.language.pick("Shared with everyone who uses this Hermes.", "已共享给使用这个 Hermes 的所有人。")
    return visit.done(Feedback(text))


@router.post("/facts/unshare")
def unshare(visit: SignedIn, form: Form) -> Response:
    result = shares.take_back(visit.graph, form["id"])
    if isinstance(result, Proposal) and result.status == "pending":
        return visit.done(Feedback(for_person(result, visit.language)))
    return visit.done(Feedback(visit.language.pick("No longer shared.", "已取消共享。")))


@router.post("/facts/delete")
def delete(visit: SignedIn, form: Form) -> Response:
    """One fact alone goes at once. More go only after the person has seen how many."""
    graph, say = visit.graph, visit.language.pick
    facts = changeable_facts(graph, form.all("id"))
    if any(fact.content not in texts_shown(graph, fact, form.numbers("version")) for fact in facts):
        raise changed_meanwhile()
    below = graph.read(catalog.going_with, facts)
    count = len(facts) + len(below)
    if count > 1 and form["confirmed"] != str(count):
        return visit.page("delete", facts=facts, below=below[:_PREVIEWED], below_count=len(below), count=count)
    # The deepest first, so that each is still there when its turn comes.
    deepest_first = sorted(facts, key=lambda fact: -len(fact.uri))
    undo = [(graph.change(partial(_delete, fact), shared=fact.shared), fact.shared) for fact in deepest_first]
    copies = shared_copies.of(graph)
    remarks = {for_person(copies[fact.node_id], visit.language) for fact in (*facts, *below) if fact.node_id in copies}
    amount = visit.say.facts(count)
    return visit.done(Feedback(say(f"Deleted {amount}.", f"已删除 {amount}。"), sorted(remarks), undo))


def _delete(fact: Version, change: Change) -> int:
    edits.delete(change, Uri.stored(fact.uri))
    assert change.recorded is not None
    return change.recorded
