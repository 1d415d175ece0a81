"""Puts together what one turn is told about skills."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from hermes_memory_os.base.config import Section
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.installation import Command
from hermes_memory_os.base.json_text import leading_object
from hermes_memory_os.base.language import Words
from hermes_memory_os.base.lazy_regex import lazy_regex
from hermes_memory_os.base.scope import Scope
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.turns import Prompt
from hermes_memory_os.skills import listing, prompt_text, routing, skill_file
from hermes_memory_os.skills.hints import Hints
from hermes_memory_os.skills.library import Library
from hermes_memory_os.skills.progress import ProgressTracker, TurnProgress, skill_opened
from hermes_memory_os.skills.selector import SkillSelection
from hermes_memory_os.skills.settings import GateSettings, SkillSettings, is_enabled
from hermes_memory_os.skills.shelf import SkillShelf, Surroundings
from hermes_memory_os.skills.skill import Skill
from hermes_memory_os.skills.skill_file import Problem
from hermes_memory_os.text.quoting import for_chat, for_prompt

S = TypeVar("S", bound=Section)
History = Sequence[Mapping[str, Any]]

# How Hermes starts the text of a skill that a person or a cron job asked for by name.
_INVOKED = lazy_regex(r'\[IMPORTANT: The user (?:has invoked|launched this CLI session with) the "([^"\n]+)" skill')
LINT = Command("skills lint")
_DESCRIBED_NEWS = 10
# A task outlasts the message that started it, and until Hermes 0.18 injected text is forgotten after one turn.
_CARRIED_TURNS = 2


@dataclass(frozen=True)
class Run:
    """What only the running Hermes knows."""

    surroundings: Surroundings
    system_prompt: str = ""
    started_at: float = 0  # of the conversation
    # The names in a list that is written now. Hermes also knows the skills of a project and of plugins.
    listed_now: Callable[[], set[str]] = set


class Agents(Protocol):
    def current_run(self) -> Run:
        """Of the agent whose turn this code runs in."""


def load(skill: Skill, settings: SkillSettings) -> str | Problem:
    """The skill's instructions as the file has them now, or else why they cannot be had."""
    file = skill_file.read(skill.path)
    if file.fatal:
        return file.fatal
    if len(file.body) > settings.mandatory_chars:
        en = f"it has {len(file.body):,} characters, more than memory_os.skills.mandatory_chars allows"
        return Problem("fatal", Words(en, "篇幅超过了 memory_os.skills.mandatory_chars"))
    return file.body


class SkillTurn:
    def __init__(self, core: Core, scope: Scope, prompt: Prompt, run: Run) -> None:
        self._prompt, self._run = prompt, run
        self._settings, self._bad_settings = _or_defaults(core, SkillSettings)
        gates, bad_gates = _or_defaults(core, GateSettings)
        # Hermes offers no skill to a run that cannot open one. The gates work without any.
        tools = run.surroundings.tools
        self._enabled = is_enabled(core.config) and (tools is None or "skill_view" in tools)
        self._shelf = core.service(Library).shelf(run.surroundings) if self._enabled else SkillShelf(())
        invoked = self._named(_INVOKED.findall(prompt.message))
        asked = prompt.said or ("" if invoked and scope.run == "turn" else prompt.message)
        self.selection = SkillSelection(core, scope, self._shelf, asked)
        self.progress = TurnProgress(prompt.turn_id, asked, self._settings, gates, bad_gates, opened=invoked)

        conversation = core.service(ProgressTracker).get(prompt.conversation)
        since, now = conversation.last_turn_at or run.started_at, time.time()
        conversation.turn, conversation.last_turn_at = self.progress, now
        everything = self._shelf.skills.values()
        self._edited = [skill for skill in everything if prompt.history and since and since < skill.modified <= now]

    def context(self, history: History) -> str:
        """The text for the user message, less what `history` already holds. After a compaction, call it again."""
        told = "\n".join(message["content"] for message in history if message.get("role") == "user")
        choices = self.selection.choices(self._settings.suggestions)
        mandatory = [self._shelf.skills[choice.name] for choice in choices if choice.mandatory]
        likely = [self._shelf.skills[choice.name] for choice in choices if choice.likely and not choice.mandatory]
        progress = self.progress
        progress.selected = [*mandatory, *likely]
        progress.in_context = progress.opened | self._named(_opened_in(history))
        progress.in_context |= self._named(_INVOKED.findall(told + self._run.system_prompt))
        progress.unloadable = {}
        texts, earlier = self._load(mandatory, told)

        # A summary, which may quote hints, is in some conversations the assistant's message.
        resent = (message["content"] for message in history if message.get("role") in ("user", "assistant"))
        hints = Hints(listing.allowance_in(self._run.system_prompt), resent)
        hints.add(
            "Mandatory, but not loadable. Acting tools are refused until it is repaired and opened; tell the user:",
            [
                f"- {prompt_text.listed_as(skill)} ({for_prompt(str(skill.path))}): {why}"
                for skill, why in progress.unloadable.items()
            ],
        )
        hints.add("Mandatory for this message, and given in full earlier:", earlier)
        for heading, lines in self._news(told).items():
            hints.add(heading, lines)
        self._suggest([skill for skill in likely if skill.name not in progress.in_context], hints)
        return "\n\n".join(filter(None, (*texts, str(hints))))

    def mistakes(self) -> dict[str, Words]:
        """What a person should repair, by topic."""
        errors = filter(None, (self._bad_settings, self.progress.bad_settings, *self.selection.failures))
        found = {str(error): error.words for error in errors if error.code == "bad_config"}
        if names := ", ".join(for_chat(skill.name) for skill in self._shelf.malformed[:5]):
            found[names] = Words(
                f"The SKILL.md of {names} has a mistake; other skills are not affected. Run `{LINT}`.",
                f"{names} 的 SKILL.md 有错误，其他技能不受影响。请运行 `{LINT}`。",
            )
        return found

    def _suggest(self, likely: list[Skill], hints: Hints) -> None:
        routed = [skill for skill in likely if skill in self.selection.routing.points or self._is_needed(skill)]
        # Hermes' own list describes them all, and lacks only what their routing keys say.
        all_are_described = not listing.is_names_list(self._run.system_prompt)
        hints.suggest(routed if all_are_described and not self.progress.gates.skill_evaluation else likely, routed)

    def _load(self, mandatory: list[Skill], told: str) -> tuple[list[str], list[str]]:
        """The texts that the conversation lacks, and a line for each that it has and that this message called for."""
        texts, earlier = [], []
        for skill in dict.fromkeys([*mandatory, *self._carried()]):
            body = load(skill, self._settings)
            if isinstance(body, Problem):
                if skill in mandatory:
                    self.progress.unloadable[skill] = body.words.en
                    self.progress.in_context.discard(skill.name)
                continue
            if prompt_text.opening_tag(skill, body) in told:
                if skill in mandatory and skill.load_policy != "always":
                    earlier.append(f"- {prompt_text.listed_as(skill)}")
            elif body not in self._prompt.message:  # as it is when a person calls the skill by name
                texts.append(prompt_text.full_text(skill, body))
            self.progress.in_context.add(skill.name)
        return texts, earlier

    def _carried(self) -> Iterator[Skill]:
        """The skills that the last few requests made mandatory."""
        earlier = [message["content"] for message in self._prompt.history if message.get("role") == "user"]
        # A turn that no person wrote has no `previous`. A summary, a quotation or a skill's text is nobody's request.
        plain = (prompt_text.without_additions(text) for text in earlier[-_CARRIED_TURNS:] if not text.startswith("["))
        for request in self._prompt.previous[:_CARRIED_TURNS] or plain:
            mandatory = routing.route(self._shelf, request).mandatory
            yield from sorted(mandatory - self.selection.routing.rejected.keys(), key=lambda skill: skill.name)

    def _is_needed(self, skill: Skill) -> bool:
        return any(skill in map(self._shelf.find, other.dependencies) for other in self.selection.routing.points)

    def _news(self, told: str) -> dict[str, list[str]]:
        """How the skills differ from the list in the system prompt, which stays as it was."""
        if not self._enabled or not self._run.system_prompt:
            return {}
        new, missing = self._shelf.differences(listing.entries_in(self._run.system_prompt))
        announced = [f"{prompt_text.described(skill)} (new)" for skill in new[:_DESCRIBED_NEWS]]
        announced += [f"- {prompt_text.listed_as(skill)} (new)" for skill in new[_DESCRIBED_NEWS:]]
        elsewhere = self._run.listed_now() if missing else set()
        gone = [f"- {for_prompt(name)} (gone)" for name in missing if name not in elsewhere]
        changed = [prompt_text.described(skill) for skill in self._edited if skill not in new][:_DESCRIBED_NEWS]
        return {
            "Since the list of skills was written:": [line for line in announced + gone if line not in told],
            "Changed just now; if you read one earlier, open it again before you rely on it:": changed,
        }

    def _named(self, names: Iterable[str]) -> set[str]:
        return {skill.name for skill in map(self._shelf.find, names) if skill}


def _or_defaults(core: Core, section: type[S]) -> tuple[S, MemoryOSError | None]:
    """A mistake in the settings must not cost a turn its mandatory skills."""
    config = core.config
    try:
        return config.section(section), None
    except MemoryOSError as error:
        return section(), error


def _opened_in(history: History) -> Iterator[str]:
    calls = (call for message in history for call in message.get("tool_calls") or ())
    views = {call.get("id") for call in calls if call.get("function", {}).get("name") == "skill_view"}
    results = (message["content"] for message in history if message.get("tool_call_id", "") in views)
    return filter(None, (skill_opened(leading_object(result)) for result in results))
