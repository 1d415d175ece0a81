"""From a verdict to what becomes of the call: refused, held until a warning is read, put to the person, or run."""

import hashlib
import json

from hermes_memory_os.base.boundary import attempt
from hermes_memory_os.base.recent import Recent
from hermes_memory_os.base.scope import Scope
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.verdicts import Answer, Channel, Enforcement, ToolCall, Verdict
from hermes_memory_os.preflight import log

_HELD = "Not run yet. Read this warning; if the call is still right, repeat it unchanged and it will run."
_UNAPPROVED = {
    "no": "Not run: the user did not approve it. Do not try another way to the same end.",
    "nobody": "Not run: it needs the user's approval, and nobody can be asked here. Tell the user.",
}


class Enforcer:
    """One for each core."""

    def __init__(self, core: Core) -> None:
        self._core = core
        self._held: Recent[str] = Recent()  # for each held call, the model's request that it came from
        self._approved: Recent[bool] = Recent()  # the rules that a person has approved for a whole conversation

    def enforce(self, scope: Scope, call: ToolCall, verdict: Verdict, channel: Channel) -> Enforcement:
        outcome, enforcement = self._decide(scope, call, verdict, channel)
        attempt("logging a decision", lambda: log.record(self._core, scope, call, verdict, outcome))
        return enforcement

    def _decide(
        self, scope: Scope, call: ToolCall, verdict: Verdict, channel: Channel
    ) -> tuple[log.Outcome, Enforcement]:
        if verdict.decision == "block":
            return "refused", Enforcement(refusal=verdict.message or "The call was refused.")
        has_warning = verdict.decision == "warn" or len(verdict.rules) > 1
        warns_first = verdict.before or (has_warning and not channel.carries_warning)
        if warns_first and not self._is_retry(call, channel.request):
            return "held", Enforcement(refusal=f"{_HELD}\n{verdict.message}")
        running = Enforcement(warning=verdict.message if has_warning and not warns_first else "")
        if verdict.decision == "warn":
            return "ran", running
        if refusal := _UNAPPROVED.get(self._ask(scope, call, verdict, channel)):
            return "refused", Enforcement(refusal=f"{refusal}\n{verdict.message}")
        return "approved", running

    def _is_retry(self, call: ToolCall, request: str) -> bool:
        """The same call twice in one reply, or in a script's loop, is no retry: the warning has not been read yet."""
        spelled = json.dumps([call.conversation, call.name, call.arguments], sort_keys=True, default=str)
        key = hashlib.sha256(spelled.encode()).hexdigest()
        held_in = self._held.pop(key)
        if held_in is not None and (held_in != request or not request):
            return True
        self._held.put(key, request)
        return False

    def _ask(self, scope: Scope, call: ToolCall, verdict: Verdict, channel: Channel) -> Answer:
        # With the speaker, because several people may share a conversation.
        key = repr((call.conversation, scope.account, verdict.rules or verdict.message))
        if self._approved.get(key):
            return "conversation"
        if channel.ask is None:
            return "nobody"
        answer = channel.ask(f"{call.name}: {log.summary(call)}", log.masked(verdict.message, 600))
        self._approved.put(key, answer == "conversation")
        return answer
