"""Compiled rules. One automaton over all their literals picks the few that a call needs to be tried against."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache

import ahocorasick

from hermes_memory_os.preflight.calls import ParsedCall
from hermes_memory_os.preflight.matching import Matcher
from hermes_memory_os.preflight.rules import Rule


class Compiled:
    def __init__(self, name: str, source: str, rule: Rule, variables: Mapping[str, str]) -> None:
        self.name = name
        self.source = source  # default, policy, overlay or never
        self.rule = rule
        self.matcher = Matcher(rule, variables)


class Ruleset:
    def __init__(self, rules: Iterable[Compiled]) -> None:
        self.rules = list(rules)
        self.enabled = [each for each in self.rules if each.rule.enabled]
        self._by_key: dict[str, list[int]] = defaultdict(list)
        for number, each in enumerate(self.enabled):
            for key in dict.fromkeys(each.matcher.keys()):
                self._by_key[key].append(number)
        self._always = self._by_key.pop("", [])
        self._automaton = ahocorasick.Automaton()
        for key in self._by_key:
            self._automaton.add_word(key, key)
        self._automaton.make_automaton()
        self.about_commands = lru_cache(maxsize=64)(self._about_commands)

    def candidates(self, call: ParsedCall) -> list[Compiled]:
        """Every rule that may match, in the order of the policy."""
        keys = {key for _, key in self._automaton.iter(call.haystack)} if self._by_key else ()
        numbers = {number for key in keys for number in self._by_key[key]}.union(self._always)
        return [self.enabled[number] for number in sorted(numbers)]

    def _about_commands(self, tool: str) -> dict[str, list[str]]:
        """The names of the rules that an unknown command leaves undecided, by their fallback."""
        names = defaultdict(list)
        for each in self.enabled:
            if each.matcher.is_about_commands(tool):
                names[str(each.rule.undecided)].append(each.name)
        return names
