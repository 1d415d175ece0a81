"""Lines of ours at the end of a reply: what was saved or not, and, once per conversation, that something is broken."""

import sys
from collections.abc import Iterable

from hermes_memory_os.base.boundary import attempt
from hermes_memory_os.base.recent import Recent
from hermes_memory_os.host import hermes, identity
from hermes_memory_os.text.quoting import with_paths_as_code

_MARK = "\n\n[memory-os] "
_waiting: Recent[list[str]] = Recent()
_given: Recent[bool] = Recent()


def tell(session_id: str, lines: Iterable[str]) -> None:
    """Append the lines to the conversation's next reply."""
    if waiting := [*(_waiting.get(session_id) or []), *lines]:
        _waiting.put(session_id, waiting)


def tell_once(session_id: str, topic: str, text: str) -> bool:
    """`tell`. False if the conversation has already heard of this topic."""
    if _given.get(f"{session_id} {topic}"):
        return False
    _given.put(f"{session_id} {topic}", True)
    tell(session_id, [text])
    return True


def append_to_reply(response_text: str, session_id: str) -> str | None:
    if not (notices := _waiting.pop(session_id)):
        return None
    addition = "".join(_MARK + text for text in dict.fromkeys(notices))
    if identity.in_gateway.is_set():
        addition = with_paths_as_code(addition)
    attempt("showing a notice", lambda: _add_to_stream(session_id, addition))
    return response_text + addition


def without_notices(reply: str) -> str:
    return reply.partition(_MARK)[0]


def _add_to_stream(session_id: str, text: str) -> None:
    """A terminal that has streamed the reply does not print it again. Before 0.21, it leaves out the addition too."""
    prints_additions = hasattr(sys.modules.get("hermes_cli.cli_render"), "_post_stream_transform_output")
    if "hermes_cli.plugins" in sys.modules and not prints_additions:
        terminal = getattr(hermes.resolve("hermes_cli.plugins", "get_plugin_manager")(), "_cli_ref", None)
        streamed = getattr(terminal, "_stream_box_opened", False)
        if terminal and streamed and getattr(terminal.agent, "session_id", "") == session_id:
            terminal._stream_delta(text)
