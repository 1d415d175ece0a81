import json

import pytest

from hermes_memory_os.transcripts.messages import after_prompt, before_prompt, earlier_prompts, is_prompted_by_hermes

SEARCH = {"name": "session_search", "arguments": {"query": "terms"}}
NOTIFICATION = {"role": "user", "content": "Remember the build failed", "display_kind": "internal_notification"}


def user(text, **marks):
    return {"role": "user", "content": text, **marks}


def functions_called(arguments):
    call = {"id": "1", "function": {"name": "tool_call", "arguments": arguments}}
    (message,) = before_prompt([{"role": "assistant", "tool_calls": [call]}, user("next")])
    return [(real["id"], real["function"]["name"], real["function"]["arguments"]) for real in message["tool_calls"]]


@pytest.mark.parametrize(
    "given",
    [
        SEARCH,
        {"calls": [SEARCH]},
        {"calls": SEARCH},
        {"calls": json.dumps([SEARCH])},
        {"calls": [SEARCH | {"arguments": '{"query": "terms"}'}]},
    ],
)
def test_a_call_through_tool_call_counts_as_a_call_of_the_real_tool(given):
    assert functions_called(json.dumps(given)) == [("1", "session_search", '{"query": "terms"}')]


@pytest.mark.parametrize("arguments", ["{", "[]", '{"calls": [1, {}]}', None])
def test_a_malformed_tool_call_stays_as_it_is(arguments):
    assert functions_called(arguments) == [("1", "tool_call", arguments)]


def test_a_message_that_hermes_marks_as_its_own_is_nobodys_words():
    assert is_prompted_by_hermes([user("hello"), NOTIFICATION])
    assert not is_prompted_by_hermes([NOTIFICATION, user("hello")])
    assert earlier_prompts([user("hello"), NOTIFICATION, user("now")]) == ["hello"]


def test_steering_and_nudges_do_not_begin_a_new_turn():
    result = {"role": "tool", "content": "a page"}
    turn = [result, user("faster", display_kind="steer"), user("go on", _empty_recovery_synthetic=True)]
    assert after_prompt([user("before"), user("read it"), *turn]) == turn
