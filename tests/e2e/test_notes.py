"""The graph and Hermes' own notes are one memory, in real Hermes."""

from tests.rig.script import call

PIANO, BEES, SISTER = "Doudou's piano lesson is on Thursday", "User keeps bees on the roof", "User's sister is Ada"


def test_a_note_is_a_fact_that_a_correction_reaches_and_that_outlives_a_full_file(hermes):
    def note(**operation):
        return call("memory", target="user", **operation)

    hermes.configure(memory={"user_char_limit": 75})
    hermes.once("Good morning", model_calls=[note(action="add", content=text) for text in (PIANO, BEES)])
    assert hermes.command("search", "piano")["count"] == 1

    correcting = hermes.once("Doudou's piano lesson is on Friday, not Thursday")
    assert PIANO in correcting.requests[0].messages[0]["content"] and "Updated" in correcting.reply

    steps = [note(action="add", content=SISTER), note(action="remove", old_text="bees")]
    filling = hermes.once("When is the piano lesson?", model_calls=[*steps, steps[0]])
    assert "piano lesson is on Friday" in filling.requests[0].messages[0]["content"]
    assert "is on Thursday" not in filling.request_text
    # The file was full, and Hermes found nothing amiss with how we had rewritten it.
    assert [result["success"] for result in filling.tool_results] == [False, True, True]

    asking = hermes.once("Where do I keep my bees?")
    system = asking.requests[0].messages[0]["content"]
    assert BEES in asking.block and BEES not in system and SISTER in system
