"""One counted call to the model."""

from dataclasses import replace

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.capture.settings import CaptureSettings
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.ports import ModelRequest, Models, Route
from hermes_memory_os.learning import costs
from hermes_memory_os.learning.operations import Operation, operations_in

SECONDS = 240  # under the job's lease, after which another process may take the turns


def ask(
    core: Core, namespace: str, instructions: str, text: str, route: Route | None, *, asked: bool
) -> list[Operation]:
    """`route` is the conversation's. `asked` is whether a person started the pass."""
    settings = core.config.section(CaptureSettings)
    if settings.provider:
        route = Route(settings.provider, settings.model)
    elif route and settings.model:
        route = replace(route, model=settings.model)
    request = ModelRequest(instructions=instructions, text=text, seconds=SECONDS, route=route, model=settings.model)
    sent = costs.tokens_in(instructions + text)
    number = costs.begin_call(core, namespace, sent, asked=asked)
    try:
        completion = core.port(Models).complete(request)
    except MemoryOSError as error:
        if error.code != "model_timed_out":  # a request that was refused is not paid for
            costs.end_call(core, namespace, number, 0)
        raise
    costs.end_call(core, namespace, number, completion.tokens or sent + costs.tokens_in(completion.text))
    return operations_in(completion.text)
