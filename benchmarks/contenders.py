"""Plays one person's turns into a memory, and gives what it then adds to each question. No memory has a model.

Turns and questions are lines as in life/SOURCE.md. The peers run in Hermes' own `MemoryManager`, and get the calls that
its agent makes. No memory is asked to recall while the turns are played.
"""

import json
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import life
import yaml
from peers import WITHOUT_MODELS
from playing import IDLE, Clock

from hermes_memory_os import MemoryOS
from hermes_memory_os.capture import notes


class Told(NamedTuple):
    """What a question is given, as the first turn of a conversation and as a later one."""

    first_turn: str
    later_turn: str
    notes: str  # MEMORY.md and USER.md, which Hermes puts into the system prompt beside any plugin
    searched: str | None = None  # the first turn's text, and what a model finds that searches for the question's words


class Ours:
    def tell(self, home: Path, turns: list[dict], questions: list[dict], clock: Clock) -> Iterator[Told]:
        life.configure(home, turns[0], learns=False)
        with MemoryOS.open(home) as system:
            life.play(system._core, turns, clock)
            for question in questions:
                clock.move_to(datetime.fromisoformat(question["time"]))
                scope, project = life.scope_of(question), life.project_of(question)
                memory, namespace = system.memory(scope), system._core.access(scope).namespace
                yield Told(
                    memory.context_for(question["text"], first_turn=True, project=project),
                    memory.context_for(question["text"], project=project),
                    "\n".join(entry for name in notes.FILES.values() for entry in notes.entries(home, namespace, name)),
                )


class HermesAlone:
    def tell(self, home: Path, turns: list[dict], questions: list[dict], clock: Clock) -> list[Told]:
        return [Told("", "", shared_notes(turns))] * len(questions)


@dataclass
class Peer:
    config: dict = field(default_factory=dict)  # Hermes' config.yaml
    saves_every_message: bool = False

    def provider(self) -> Any:
        raise NotImplementedError

    def saving_call(self, text: str) -> tuple[str, dict]:
        raise NotImplementedError

    def search(self, manager: Any, text: str) -> str | None:
        """Only for a peer whose search tool ranks or filters in another way than its prefetch."""
        return None

    def tell(self, home: Path, turns: list[dict], questions: list[dict], clock: Clock) -> Iterator[Told]:
        os.environ.update(WITHOUT_MODELS, HERMES_HOME=str(home))
        (home / "config.yaml").write_text(yaml.safe_dump(self.config))
        from agent.memory_manager import build_memory_context_block

        for session, lines in groupby(sorted(turns, key=lambda line: line["time"]), key=lambda line: line["session"]):
            self._play(home, session, list(lines), clock)
        for number, question in enumerate(questions):
            clock.move_to(datetime.fromisoformat(question["time"]))
            with self._conversation(home, f"question-{number}", question) as manager:
                manager.on_turn_start(1, question["text"])
                context = build_memory_context_block(manager.prefetch_all(question["text"]))
                found = self.search(manager, question["text"])
            yield Told(context, context, shared_notes(turns), None if found is None else context + found)

    def _play(self, home: Path, session: str, lines: list[dict], clock: Clock) -> None:
        history = []
        clock.move_to(datetime.fromisoformat(lines[0]["time"]))
        with self._conversation(home, session, lines[0]) as manager:
            for number, line in enumerate(lines, 1):
                clock.move_to(said_at := datetime.fromisoformat(line["time"]))
                manager.on_turn_start(number, line["text"])
                for name, arguments in line.get("calls", []):
                    if name == "memory":
                        manager.notify_memory_tool_write({"success": True}, arguments)
                    else:
                        self._save(manager, arguments["content"])
                if self.saves_every_message:
                    self._save(manager, line["text"])
                history += [{"role": "user", "content": line["text"]}, {"role": "assistant", "content": line["reply"]}]
                manager.sync_all(line["text"], line["reply"], session_id=session, messages=history)
                manager.flush_pending()
            clock.move_to(said_at + IDLE)
            manager.on_session_end(history)

    def _save(self, manager: Any, text: str) -> None:
        if "error" in (result := json.loads(manager.handle_tool_call(*self.saving_call(text)))):
            raise RuntimeError(f"{self} did not save {text!r}: {result['error']}")

    @contextmanager
    def _conversation(self, home: Path, session: str, line: dict) -> Iterator[Any]:
        from agent.memory_manager import MemoryManager

        manager = MemoryManager(external_prefetch_timeout=600)  # a busy machine must not cost a peer its answer
        manager.add_provider(self.provider())
        manager.initialize_all(session, hermes_home=str(home), agent_context="primary", **origin_of(line))
        try:
            yield manager
        finally:
            manager.shutdown_all()


class Mnemosyne(Peer):
    def provider(self) -> Any:
        from mnemosyne_hermes import MnemosyneMemoryProvider

        # It warns in each conversation that it has no vectors and no model.
        logging.getLogger("mnemosyne.core").setLevel(logging.ERROR)
        return MnemosyneMemoryProvider()

    def saving_call(self, text: str) -> tuple[str, dict]:
        return "mnemosyne_remember", {"content": text}

    def search(self, manager: Any, text: str) -> str:
        results = json.loads(manager.handle_tool_call("mnemosyne_recall", {"query": text}))["results"]
        return "\n".join(result["content"] for result in results)


class Holographic(Peer):
    def provider(self) -> Any:
        from plugins.memory.holographic import HolographicMemoryProvider, MemoryStore

        # It sums all of a category's vectors anew after each fact, for probes that `prefetch` does not use.
        MemoryStore._rebuild_bank = lambda store, category: None
        return HolographicMemoryProvider()

    def saving_call(self, text: str) -> tuple[str, dict]:
        return "fact_store", {"action": "add", "content": text}


def origin_of(line: dict) -> dict[str, str]:
    """What Hermes tells a provider about a chat. By default each member of a group has a session of their own."""
    if line["chat"] == "cli":
        return {"platform": "cli"}
    account = line["speaker"].encode().hex()
    chat = account if line["chat"] == "dm" else "-100"
    key = f"dm:{chat}" if line["chat"] == "dm" else f"group:{chat}:{account}"
    return {
        "platform": "telegram",
        "user_id": account,
        "user_name": line["speaker"],
        "chat_id": chat,
        "chat_type": line["chat"],
        "gateway_session_key": f"agent:main:telegram:{key}",
    }


def shared_notes(turns: list[dict]) -> str:
    """Without our plugin, everyone in a profile has the same notes."""
    calls = (call for line in turns for call in line.get("calls", []))
    return "\n".join(arguments["content"] for name, arguments in calls if name == "memory")


CONTENDERS = {
    "memory-os": Ours(),
    "hermes-alone": HermesAlone(),
    "mnemosyne": Mnemosyne(),
    "mnemosyne-global": Mnemosyne({"memory": {"mnemosyne": {"default_scope": "global"}}}),
    "holographic": Holographic(),
    "holographic-extract": Holographic({"plugins": {"hermes-memory-store": {"auto_extract": True}}}),
    "holographic-all": Holographic(saves_every_message=True),
}
