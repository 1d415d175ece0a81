"""Chooses skills for a message: by their routing keys, by search, and by a model if that is turned on."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.scope import Scope
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.search.ranking import MAX_QUERY_CHARS, query_terms
from hermes_memory_os.search.settings import answer_due
from hermes_memory_os.semantic.model import model_of
from hermes_memory_os.skills import matching, reranker, routing, small_talk
from hermes_memory_os.skills.library import Library
from hermes_memory_os.skills.settings import reranker_settings
from hermes_memory_os.skills.shelf import SkillShelf, Surroundings
from hermes_memory_os.skills.skill import Skill
from hermes_memory_os.skills.uses import Habits, Learned
from hermes_memory_os.skills.vectors import SkillVectors
from hermes_memory_os.text.stopwords import PLEASANTRIES
from hermes_memory_os.text.terms import is_han_character, words

_DEPTH = 40
_SEARCH_POINTS = 15  # for the best match, which is less than one trigger
_WORDS_SHARE = 0.3  # of a match's fit when there is an embedder
_LIKELY_SHARE = 0.2  # of the best match's fit
_LIKELY_CLOSENESS = 0.2
_CLOSENESS_IN_CHAT = 0.4
_LIKE_AN_EXAMPLE = 0.6  # the share of their terms that two requests have in common


@dataclass(frozen=True)
class Choice:
    """One skill for a message."""

    name: str
    description: str
    score: float
    mandatory: bool
    likely: bool  # enough to be worth a place in the turn
    reasons: tuple[str, ...]


def select(core: Core, scope: Scope, message: str, limit: int) -> list[Choice]:
    """Best first. Mandatory skills come before the others."""
    selection = selection_for(core, scope, message)
    selection.search()
    selection.rerank()
    return selection.choices(limit)[:limit]


def selection_for(core: Core, scope: Scope, message: str) -> "SkillSelection":
    """For a caller outside a turn, whose tools are not known."""
    shelf = core.service(Library).shelf(Surroundings.from_config(core.config.hermes, scope.platform))
    return SkillSelection(core, scope, shelf, message)


class SkillSelection:
    """Making one applies the routing keys; `search` and `rerank` refine it. A step that fails changes nothing.

    Each step only replaces an attribute, so `choices` has the best answer so far while another thread still searches.
    """

    def __init__(self, core: Core, scope: Scope, shelf: SkillShelf, message: str) -> None:
        self._core, self._scope, self._message = core, scope, message[:MAX_QUERY_CHARS]
        self.shelf = shelf
        self.routing = routing.route(shelf, message)
        self.reranking = reranker.Reranking()
        self.failures: list[MemoryOSError] = []
        self.left_out = {skill.name: reason for skill, reason in self.routing.rejected.items()}
        self._terms: list[str] = []
        self._chat: small_talk.SmallTalk | None = None
        self._habits: Habits | None = None
        self._by_words: dict[str, tuple[float, frozenset[str]]] = {}
        self._by_meaning: dict[str, float] = {}

    def search(self, *, on_a_turn: bool = False) -> None:
        """By words, and by meaning if there is an embedder, for which a turn does not wait long."""
        if not self.shelf.skills or PLEASANTRIES.issuperset(words(self._message)):
            return
        self._terms = query_terms(self._message)
        self._chat = small_talk.chat_in(self._message)
        with self._may_fail():
            self._match_words()
        with self._may_fail():
            self._compare_meanings(on_a_turn)

    def rerank(self, within: float = math.inf) -> None:
        """By a model, if that is turned on. `within` seconds shortens the wait that the settings allow."""
        with self._may_fail():
            settings = reranker_settings(self._core.config)
            if settings.enabled and settings.allow_network:
                others = [choice for choice in self.choices(settings.max_candidates) if not choice.mandatory]
                if candidates := [self.shelf.skills[choice.name] for choice in others]:
                    settings = settings.model_copy(update={"timeout_seconds": min(settings.timeout_seconds, within)})
                    self.reranking = reranker.rerank(self._core, settings, self._message, candidates)

    def choices(self, limit: int) -> list[Choice]:
        """Every mandatory skill, and up to `limit` others. A skill's dependencies follow it."""
        routed, reranked, fits = self.routing, self.reranking, self._fits()
        mandatory = routed.mandatory.union(reranked.mandatory)
        scores = {
            skill: _SEARCH_POINTS * fits.get(skill, 0) + routed.points.get(skill, 0) + skill.priority
            for skill in (*fits, *routed.points, *reranked.order)
        }
        places = {skill: place for place, skill in enumerate(reranked.order)}
        chosen: dict[Skill, Choice] = {}

        def take(skill: Skill, needed_by: Choice | None = None) -> None:
            if skill in chosen or (skill not in mandatory and self._is_ruled_out(skill, chosen)):
                return
            reasons = (*self._reasons(skill), *([f"dependencies of {needed_by.name}"] if needed_by else []))
            likely = skill in routed.points or skill in places or self._is_likely(skill, fits.get(skill, 0))
            likely = likely or bool(needed_by and needed_by.likely)
            score = scores.get(skill, 0)
            chosen[skill] = Choice(skill.name, skill.description, score, skill in mandatory, likely, reasons)

        def take_dependencies(skill: Skill) -> None:
            for needed in filter(None, map(self.shelf.find, skill.dependencies)):
                if skill in chosen and needed not in chosen:
                    take(needed, chosen[skill])
                    take_dependencies(needed)

        order = sorted(scores, key=lambda skill: (places.get(skill, len(places)), -scores[skill], skill.name))
        for skill in order:
            if skill in mandatory:
                take(skill)
        for skill in (*chosen, *order):
            if len(chosen) >= len(mandatory) + limit:
                break
            if scores[skill] > 0 or skill in places:
                take(skill)
            take_dependencies(skill)
        return list(chosen.values())[: len(mandatory) + limit]

    @contextmanager
    def _may_fail(self) -> Iterator[None]:
        try:
            yield
        except MemoryOSError as error:
            self.failures.append(error)

    def _match(self, habits: Habits) -> None:
        matches = matching.find(habits.index, self._message, _DEPTH)
        self._by_words = {match.key: (match.score / matches[0].score, match.terms) for match in matches}
        self._habits = habits

    def _match_words(self) -> None:
        learned = self._core.service(Learned)
        namespace = "" if self._scope.audience == "nobody" else self._core.access(self._scope).namespace
        self._match(learned.last_known(namespace, self.shelf))  # which stands if the database is down or slow
        if namespace and (habits := learned.current(namespace, self.shelf)) is not self._habits:
            self._match(habits)

    def _compare_meanings(self, on_a_turn: bool) -> None:
        if not (model := model_of(self._core)):
            return
        if deadline := answer_due(self._core.config) if on_a_turn else None:
            meaning = pending.by(deadline) if (pending := model.start(self._message, deadline)) else None
        else:
            meaning = model.meaning(self._message)
        if not meaning:
            return
        own = self._core.service(SkillVectors).of(self.shelf, model, len(meaning.vector), deadline)
        if own is not None:
            vectors = self._habits.vectors(meaning.model, own) if self._habits and self._habits.uses else own
            close = meaning.closeness(vectors)
            names, floor = list(self.shelf.skills), np.sort(close)[-_DEPTH:][0]
            self._by_meaning = {
                name: value
                for name, value in zip(names, close.tolist(), strict=True)
                if value > 0 and (value >= floor or name in self._by_words)
            }

    def _fits(self) -> dict[Skill, float]:
        """From 0 to 1 for the best."""
        by_words, by_meaning = self._by_words, self._by_meaning
        fits = {name: share for name, (share, _) in by_words.items()}
        if by_meaning:
            closest = max(by_meaning.values())
            fits = {
                name: _WORDS_SHARE * fits.get(name, 0) + (1 - _WORDS_SHARE) * by_meaning.get(name, 0) / closest
                for name in (*fits, *by_meaning)
            }
        best = max(fits.values(), default=1)
        return {self.shelf.skills[name]: fit / best for name, fit in fits.items()}

    def _shared_words(self, skill: Skill) -> list[str]:
        """A Chinese character or a number in common says too little."""
        shared = self._by_words.get(skill.name, (0, frozenset[str]()))[1]
        return sorted(term for term in shared if not is_han_character(term) and not term.isdecimal())

    def _is_likely(self, skill: Skill, fit: float) -> bool:
        if fit < _LIKELY_SHARE:
            return False
        closeness, shared = self._by_meaning.get(skill.name, 0), self._shared_words(skill)
        if self._chat:
            return closeness >= _CLOSENESS_IN_CHAT or self._chat.is_about(skill.name, shared)
        return closeness >= _LIKELY_CLOSENESS or bool(shared)

    def _is_ruled_out(self, skill: Skill, chosen: dict[Skill, Choice]) -> bool:
        if skill in self.routing.rejected:
            return True
        if reason := self._objection(skill, chosen):
            self.left_out[skill.name] = reason
        return bool(reason)

    def _objection(self, skill: Skill, chosen: dict[Skill, Choice]) -> str:
        if skill in self.reranking.rejected:
            return "skill_reranker"
        for other in chosen:
            if other in map(self.shelf.find, skill.conflicts) or skill in map(self.shelf.find, other.conflicts):
                return f"conflicts: {other.name}"
        asked = set(self._terms)
        for example in skill.examples_negative if asked else ():
            unwanted = set(query_terms(example))
            if len(asked & unwanted) >= _LIKE_AN_EXAMPLE * len(asked | unwanted):
                return f"examples_negative: {example}"
        return ""

    def _reasons(self, skill: Skill) -> list[str]:
        reasons = list(self.routing.reasons.get(skill, ()))
        if shared := self._shared_words(skill):
            reasons.append(f"words: {', '.join(shared)}")
        if skill.name in self._by_meaning:
            reasons.append(f"embeddings: {self._by_meaning[skill.name]:.2f}")
        if skill in self.reranking.order:
            reasons.append("skill_reranker")
        return reasons
