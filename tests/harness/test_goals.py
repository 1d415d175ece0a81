import pytest

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Language
from hermes_memory_os.harness.goals import Progress, Work, reason_to_pause, split_budget, wrap_up
from hermes_memory_os.harness.settings import GoalSettings

SETTINGS = GoalSettings(token_budget=1000)


@pytest.mark.parametrize(
    "option", ["--budget 500000", "--budget=500,000", "—budget 500K", "--budget 0.5m", "--budget ５０万"]
)
def test_a_budget_as_people_type_it(option):
    assert split_budget(f"{option} fix the tests") == (500_000, "fix the tests")


@pytest.mark.parametrize(
    "text", ["--budget", "--budget 5k", "--budget fix it", "--budget -5 fix", "--budget 1.500 fix"]
)
def test_a_budget_that_cannot_be_read_sets_no_goal(text):
    with pytest.raises(MemoryOSError, match="No goal was set"):
        split_budget(text)


def test_the_option_counts_only_at_the_start():
    assert split_budget("document --budget 5k") == (None, "document --budget 5k")


def test_wrap_up_starts_at_90_percent_and_the_pause_at_100_unless_the_goal_has_its_own_budget():
    def state(progress):
        return bool(wrap_up(progress, SETTINGS)), bool(reason_to_pause(progress, SETTINGS, "", Language.EN))

    assert [state(Progress(tokens=tokens)) for tokens in (899, 900, 1000)] == [
        (False, False),
        (True, False),
        (True, True),
    ]
    assert state(Progress(0, 10**9)) == state(Progress(5000, 1000)) == (False, False)


def test_wrap_up_can_start_earlier():
    early = GoalSettings(token_budget=1000, wrap_up_percent=50)
    assert wrap_up(Progress(tokens=499), early) == ""
    assert "used 50%" in wrap_up(Progress(tokens=500), early)


def test_a_tool_call_or_a_persons_message_ends_a_row_of_idle_turns():
    idle = Progress(idle_turns=2)
    turns = (Work(automatic=True), Work(automatic=True, tool_calls=1), Work())
    assert [idle.after(work).idle_turns for work in turns] == [3, 0, 0]
