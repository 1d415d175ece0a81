"""Facts as an earlier release saved them, with a date in place of the person's words."""

from datetime import UTC, date, datetime, timedelta

import pytest

from hermes_memory_os import Scope, Turn
from hermes_memory_os.capture.date_repair import restored
from hermes_memory_os.capture.guard.graph_tools import QUOTE_CHARS
from hermes_memory_os.capture.review import approvals, proposals
from hermes_memory_os.graph import writes
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.kernel.writes import Origin, Write
from hermes_memory_os.text.quoting import clip

OWNER = Scope.owner()
MONDAY = date(2026, 12, 28)


@pytest.mark.parametrize(
    ("text", "quote", "words"),
    [
        ("我在 2026-12-28 头条工作", "记住我在今日头条工作", "我在今日头条工作"),
        (
            "my favourite song is 2026-12-27",
            "Remember my favourite song is Yesterday.",
            "my favourite song is Yesterday",
        ),
        ("invoices are payable 2027-01-27", "Note: invoices are payable in 30 days", "invoices are payable in 30 days"),
        ("我的基 2026年12月薪是8000", "记住我的基本月薪是8000", "我的基本月薪是8000"),
        ("我订了 2026-12-28 晚上报", "记住我订了今晚报", "我订了今晚报"),
        (
            "the 2026-12-28 in the evening Show is on NBC",
            "Note: the Tonight Show is on NBC",
            "the Tonight Show is on NBC",
        ),
        ("2026-12-29 交费", "记住明天交费，帮我查今天的天气", "明天交费"),
        ("fly 2027-01-08, back 2027-01-11", "fly next Friday, back in two weeks", "fly next Friday, back in two weeks"),
        ("moved in 2026-11", "I moved last month", "moved last month"),
        ("我在玩 2026-12-09 方舟", "我在玩明日方舟", "我在玩明日方舟"),  # approved three weeks after it was said
    ],
)
def test_the_words_come_back_from_the_quotation(text, quote, words):
    assert restored(text, quote, MONDAY)[0] == words


@pytest.mark.parametrize(
    ("text", "quote"),
    [
        ("the lease ends 2026-12-29", "Remember the lease ends 2026-12-29, which is tomorrow"),
        ("the exam is 2026-12-29 at 4pm", "The exam moved to 4pm, I heard today"),
    ],
)
def test_a_date_that_replaced_no_word_stays(text, quote):
    assert restored(text, quote, MONDAY) == (text, None)


def test_the_repair_is_offered_once_to_whom_it_concerns_and_ends_a_wrong_expiry(
    core, talk, facts, mem, monkeypatch, configure
):
    configure(timezone="UTC")
    today, room = datetime.now(UTC).date(), Scope.room("telegram", "-1", speaker="1")

    def save(text, quote, scope=OWNER, via="capture", ends=None):
        end = ends and f"{ends}T23:59:59+00:00"
        write = Write("create", "core://notes", text, valid_until=end, origin=Origin(via=via, quote=quote))
        return writes.save(Graph(core, scope), write).version.uri

    past, soon = today - timedelta(10), today + timedelta(1)
    terms = save(f"invoices are payable {past}", "Remember that invoices are payable in 30 days", ends=past)
    plan = save(f"{soon} 交物业费", "记住明天交物业费", ends=soon)
    song = save(f"my song is {today - timedelta(1)}", "Remember that my song is Yesterday")
    over = save(f"the dentist is {past}", "Remember that the dentist is tomorrow", ends=past)
    models = save(f"Exam on {soon}", "Exam on tomorrow", via="tool")
    save(f"[Lin] 我在 {today} 头条工作", "记住我在今日头条工作", room)
    before = facts()

    assert "wrote dates over your words in saved facts (3)" in talk().say("Hello") and facts() == before
    offered = {one.uri: one.id for one in approvals.listing(core, OWNER)}
    assert offered.keys() == {terms, plan, song} and not offered.keys() & {over, models}
    mem(f"ok {offered[terms]} {offered[plan]}")
    mem(f"no {offered[song]}")
    assert facts() == before | {terms: "invoices are payable in 30 days", plan: f"明天交物业费（明天 = {soon}）"}
    ends = [Graph(core, OWNER).search(words, 1)[0].version.valid_until for words in ("invoices", "物业费")]
    assert [end and end.date() for end in ends] == [None, soon]

    monkeypatch.setattr(proposals, "KEEP_DECIDED", timedelta(0))
    talk().say("I live in Lisbon")  # filing a proposal clears out the decided ones
    core.close()
    assert talk().say("Hello again") == ""
    assert "[Lin] 我在今日头条工作" in mem("review", room)


@pytest.mark.parametrize(
    ("cue", "statement", "words", "written"),
    [
        ("Remember that ", "the set list is " + "one more tune, " * 30 + "and {} to close", "Yesterday", "{yesterday}"),
        ("记住", "我的履历是" + "先在一家小公司做设计，" * 35 + "后来在{}头条工作", "今日", " {today} "),
    ],
)
def test_a_date_beyond_the_quotation_is_repaired_from_the_recorded_turn(
    system, core, talk, configure, cue, statement, words, written
):
    configure(timezone="UTC")
    now, said = datetime.now(UTC), cue + statement.format(words)
    damaged = statement.format(written.format(today=now.date(), yesterday=now.date() - timedelta(1)))
    system.memory(OWNER).record([Turn(id="t1", session="s1", speaker="", text=f"Hi. {said}", time=now)])
    origin = Origin(via="capture", conversation="s1", turn="t1", quote=clip(said, QUOTE_CHARS))
    writes.save(Graph(core, OWNER), Write("create", "core://notes", damaged, origin=origin))

    assert "/mem review" in talk().say("hello")
    (proposal,) = approvals.listing(core, OWNER)
    assert proposal.write.text.startswith(statement.format(words))
