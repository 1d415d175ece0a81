"""A correction that changes only a small word changes the fact, or the reply says why not."""

import pytest

from hermes_memory_os import Scope
from hermes_memory_os.capture.review import approvals

KEY = "The key is on the mat"


@pytest.fixture
def database_url():
    return ""


@pytest.mark.parametrize(
    ("saved", "said", "corrected"),
    [
        (KEY, "the key is under the mat, not on the mat", "The key is under the mat"),
        (KEY, "No, the key is under the pot, not on the mat", "The key is under the pot"),
        (KEY, "No, the key is in the box, not on the mat", "The key is in the box"),
        ("Leo naps on the sofa by the door", "No, Leo naps behind the sofa", "Leo naps behind the sofa by the door"),
        ("Zinc before tea and iron after tea", "Correction: zinc after tea", "Zinc after tea and iron after tea"),
        ("降压药饭前吃，胃药饭后吃", "不对，降压药饭后吃", "降压药饭后吃，胃药饭后吃"),
        ("The charger is on the desk", "No, the charger is in the desk, not on it", "The charger is in the desk"),
        ("I take iron before dinner", "Correction: I take iron after dinner", "I take iron after dinner"),
        ("I take iron before dinner", "I take iron after dinner, not before", "I take iron after dinner"),
        ("I take iron with milk", "Actually, I take iron without milk", "I take iron without milk"),
        ("Calls are fine before 7pm", "Correction: calls are fine after 8pm", "Calls are fine after 8pm"),
        ("The shop is shut from Friday", "No, the shop is shut until Friday", "The shop is shut until Friday"),
        ("The parcel is for Ann", "Sorry, the parcel is from Ann", "The parcel is from Ann"),
        ("Leo needs a hat and a scarf", "No, Leo needs a hat or a scarf", "Leo needs a hat or a scarf"),
        ("The cabin heating is on", "Correction: the cabin heating is off", "The cabin heating is off"),
        ("All guests eat fish", "Correction: some guests eat fish", "Some guests eat fish"),
        ("Sam is a nurse", "Correction: Sam was a nurse", "Sam was a nurse"),
        ("降压药饭前吃", "不对，降压药饭后吃", "降压药饭后吃"),
        ("降压药饭前吃", "降压药是饭后吃，不是饭前", "降压药饭后吃"),
        ("我每天饭前吃降压药", "更正：我饭后吃降压药，不是饭前", "我每天饭后吃降压药"),
        ("備用鑰匙在墊子上", "不對，備用鑰匙在墊子下面", "備用鑰匙在墊子下面"),
        ("药箱在衣柜左边", "说错了，药箱在衣柜右边", "药箱在衣柜右边"),
        ("报名要带护照和身份证", "更正：报名要带护照或身份证", "报名要带护照或身份证"),
        ("晚上8点以前可以打电话", "更正：晚上9点以后可以打电话", "晚上9点以后可以打电话"),
    ],
)
def test_the_fact_is_changed_and_saying_it_again_is_answered(talk, tool, facts, saved, said, corrected):
    tool("create", parent_uri="notes", content=saved)
    assert "/mem undo" in talk().say(said)
    assert list(facts().values()) == [corrected]
    assert talk().say(said).startswith(("Not changed", "未更改")) and list(facts().values()) == [corrected]


@pytest.mark.parametrize(
    ("saved", "said"),
    [
        ("Leo eats fish", "Correction: Leo only eats fish"),
        ("The report is due Friday", "Correction: the report is due by Friday"),
        ("Tom owes Ann money", "Correction: Ann owes Tom money"),
        ("The shed is north of the pond", "Correction: the shed is south of the pond"),
        ("豆豆周末喝牛奶", "更正：豆豆周末只喝牛奶"),
        ("My wife takes iron before dinner", "Correction: I take iron after dinner"),
        ("My favourite colour is blue and green", "Correction: my favourite colour is blue"),
        ("这个药饭前吃", "不是饭前，是饭后"),
        (KEY, "No, it is under the mat"),
        (KEY, "Remember that the key is in the mat"),
    ],
)
def test_where_it_is_not_clear_the_person_is_asked(core, talk, tool, facts, saved, said):
    tool("create", parent_uri="notes", content=saved)
    assert "/mem review" in talk().say(said)
    assert list(facts().values()) == [saved] and len(approvals.listing(core, Scope.owner())) == 1


def test_it_means_what_the_last_turn_was_about(talk, tool, facts):
    tool("create", parent_uri="notes", content=KEY)
    chat = talk()
    chat.say("Where is the key?", reply=KEY)
    assert "/mem undo" in chat.say("No, it is under the mat") and list(facts().values()) == ["The key is under the mat"]


@pytest.mark.parametrize(
    "said",
    [
        "No, the cat is under the bed",
        "No, put the key under the mat, not on the mat",
        "Is the key under the mat, not on the mat?",
        "Remember that the key is on a mat",
    ],
)
def test_other_talk_and_a_word_of_the_same_sense_change_nothing(core, talk, tool, facts, said):
    tool("create", parent_uri="notes", content=KEY)
    assert talk().say(said) == "" and list(facts().values()) == [KEY] and not approvals.listing(core, Scope.owner())
