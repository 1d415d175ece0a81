"""Brings about a compaction, between turns or by the scripted model's steps within one."""

from tests.rig.script import graph


def chatter(gateway, person, topic, turns=5):
    """Enough to be worth compacting. The bulk is in the replies, since a summary may quote the person in full."""
    for place in range(turns):
        gateway.direct(person, f"{topic} {place}", saying=f"On {topic} {place}: " + "and so on, " * 350 + "end")


def compress(gateway, person):
    if gateway.hermes.install.version == "0.17.0":  # whose gateway throws the result of /compress away
        gateway.direct(person, "make room", model_calls=steps_in_order(with_a_full_context(graph("list"))))
        return
    start = len(gateway.telegram.calls)
    gateway.command(person, "/compress")
    gateway.wait_for(lambda: "ompressed" in "".join(gateway.telegram.texts(person, start)), "the compaction", 60)


def steps_in_order(*steps):
    """The script counts the steps in the request, which a compaction shortens."""
    waiting = list(steps)

    def step(request):
        taken = waiting.pop(0)
        return taken(request) if callable(taken) else taken

    return [step] * len(steps)


def with_a_full_context(reply):
    def step(request):
        request.body["padding"] = " " * 840_000  # from which the scripted model works out the usage that it reports
        return reply

    return step
