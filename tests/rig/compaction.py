"""Steps of the scripted model that bring about a compaction within a turn."""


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
