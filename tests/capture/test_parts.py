"""A correction changes the part of a fact that it speaks of, or else nothing, and the reply says which."""

import pytest

from hermes_memory_os import Scope
from hermes_memory_os.capture.review import approvals


@pytest.fixture
def database_url():
    return ""


@pytest.mark.parametrize(
    ("saved", "said", "corrected"),
    [
        ("I take zinc at 8am and iron at 8am", "I take iron at 8pm, not 8am", "I take zinc at 8am and iron at 8pm"),
        ("I take zinc at 8am and iron at 8am", "I take zinc at 8pm, not 8am", "I take zinc at 8pm and iron at 8am"),
        ("I take zinc at 8pm and iron at 8am", "I take iron at 8pm", "I take zinc at 8pm and iron at 8pm"),
        ("Leo is 6 and Mia is 6", "Mia is 7, not 6", "Leo is 6 and Mia is 7"),
        ("Leo is in Rome; Mia is in Rome", "Mia is in Oslo, not Rome", "Leo is in Rome; Mia is in Oslo"),
        ("I live in Paris and work at Acme", "I work at Zeta, not Acme", "I live in Paris and work at Zeta"),
        ("I'm allergic to nuts and kiwi", "I'm allergic to mango, not kiwi", "I'm allergic to nuts and mango"),
        ("I take zinc and iron at 8am", "I take zinc and iron at 9am", "I take zinc and iron at 9am"),
        ("豆豆周四练琴，周四游泳", "豆豆游泳是周五，不是周四", "豆豆周四练琴，周五游泳"),
        ("豆豆在三班，乐乐在三班", "乐乐在五班，不在三班", "豆豆在三班，乐乐在五班"),
        ("豆豆和乐乐周四练琴", "练琴是周五，不是周四", "豆豆和乐乐周五练琴"),
        ("我和豆豆周四游泳", "游泳是周五，不是周四", "我和豆豆周五游泳"),
        # The new value brings words that the fact has already.
        ("The standup is at 9am EST", "the standup is at 9am PST, not EST", "The standup is at 9am PST"),
        ("I take 5 mg of warfarin", "I take 0.5 mg of warfarin, not 5 mg", "I take 0.5 mg of warfarin"),
        ("The call is at 8 a.m.", "the call is at 8 p.m., not 8 a.m.", "The call is at 8 p.m."),
        ("My car is a red Honda", "my car is a blue Honda, not red", "My car is a blue Honda"),
        ("我的汽车是红色的本田", "我的汽车是蓝色的本田，不是红色", "我的汽车是蓝色的本田"),
        ("My limit is 5%", "my limit is 5, not 5%", "My limit is 5"),
    ],
)
def test_only_what_is_corrected_changes(core, talk, tool, facts, saved, said, corrected):
    tool("create", parent_uri="notes", content=saved)
    correction = f"Correction: {said}" if said.isascii() else f"不对，{said}"
    assert "/mem undo" in talk().say(correction)
    talk().say(correction)
    assert (list(facts().values()), approvals.listing(core, Scope.owner())) == ([corrected], [])


@pytest.mark.parametrize(
    ("saved", "said", "proposed"),
    [
        # The value holds for more than what is corrected.
        ("I take zinc and iron at 8am", "Correction: I take iron at 8pm, not 8am", "I take iron at 8pm"),
        ("I take zinc and iron at 8am", "Correction: I take zinc at 8pm", "I take zinc at 8pm"),
        ("At 8am I take zinc and iron", "Correction: I take zinc at 8pm, not 8am", "I take zinc at 8pm"),
        ("Leo and Mia are in Rome", "Correction: Mia is in Oslo, not Rome", "Mia is in Oslo"),
        ("Leo is 6 and Mia swims on Monday", "No, Leo swims on Friday, not Monday", "Leo swims on Friday"),
        ("豆豆和乐乐周四练琴", "不对，乐乐练琴是周五，不是周四", "乐乐练琴是周五"),
        ("豆豆周四练琴、游泳", "不对，豆豆练琴是周五，不是周四", "豆豆练琴是周五"),
        ("豆豆周四练琴周四游泳", "不对，豆豆游泳是周五，不是周四", "豆豆游泳是周五"),
        ("我和豆豆周四游泳", "不对，豆豆游泳是周五，不是周四", "豆豆游泳是周五"),
        ("我和豆豆周四游泳", "不对，我游泳是周五，不是周四", "我游泳是周五"),
        ("Leo is 6 and Mia is 7", "Correction: Leo is 7 and Mia is 8", "Leo is 7 and Mia is 8"),
        ("I take zinc before tea and iron before tea", "No, I take iron after tea", "I take iron after tea"),
        # The same words say something else.
        ("Bob owes Ann 50 dollars", "Correction: Ann owes Bob 50 dollars", "Ann owes Bob 50 dollars"),
        ("I take 2 pills at 8", "Correction: I take 8 pills at 2", "I take 8 pills at 2"),
        ("The dose must be <5 mg", "Correction: the dose must be >5 mg", "the dose must be >5 mg"),
        ("The dose must be <5 mg", "Correction: the dose must be >7 mg", "the dose must be >7 mg"),
        ("The dose must be <5 mg", "Remember that the dose must be >5 mg", "the dose must be >5 mg"),
        ("我欠老王500块", "不对，是老王欠我500块", "是老王欠我500块"),
        ("我给老王500块", "不对，老王给我500块", "老王给我500块"),
        ("我从北京飞上海", "不对，我从上海飞北京", "我从上海飞北京"),
    ],
)
def test_in_doubt_the_persons_words_are_proposed(core, talk, tool, facts, saved, said, proposed):
    tool("create", parent_uri="notes", content=saved)
    assert "/mem review" in talk().say(said)
    assert list(facts().values()) == [saved]
    assert [one.write.text for one in approvals.listing(core, Scope.owner())] == [proposed]
