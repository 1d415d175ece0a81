"""The secrets that a model has lately seen. Its reply or its write can repeat one with nothing to mark it."""

import threading
import time
from collections.abc import Iterable

from hermes_memory_os.kernel.turns import Prompt
from hermes_memory_os.text.secrets import answered_secret, secrets_in

# Long enough for a conversation about it. After that, a password that is a plain word is a plain word again.
_SECONDS = 3600
_READ_CHARS = 8000


class KnownSecrets:
    """One for each core, and only in memory."""

    def __init__(self, _core: object) -> None:
        self._seen_at: dict[tuple[str, str], float] = {}
        self._lock = threading.Lock()

    def hear(self, namespace: str, prompt: Prompt) -> None:
        """Note those in what the person said, now and in the last few turns."""
        self.note(namespace, secrets_in(*(text[:_READ_CHARS] for text in (prompt.said, *prompt.previous))))
        if prompt.history and prompt.history[-1].get("role") == "assistant":
            self.note(namespace, answered_secret(str(prompt.history[-1].get("content")), prompt.said))

    def note(self, namespace: str, secrets: Iterable[str]) -> None:
        with self._lock:
            self._seen_at |= {(namespace, secret): time.monotonic() for secret in secrets}

    def of(self, namespace: str) -> set[str]:
        with self._lock:
            self._seen_at = {key: at for key, at in self._seen_at.items() if time.monotonic() - at < _SECONDS}
            return {secret for holder, secret in self._seen_at if holder == namespace}
