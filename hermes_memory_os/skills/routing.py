"""What the skills' own routing keys say about a message. It needs no database, index or model."""

from dataclasses import dataclass, field

from hermes_memory_os.skills import conditions
from hermes_memory_os.skills.shelf import SkillShelf, comparable
from hermes_memory_os.skills.skill import Skill

# The weights of the hermes-patches overlay, so that a `priority` written for it keeps its meaning.
_TRIGGER_POINTS = 20
_LONG_TASK_POINTS = 15
_CONDITION_CHARS = 20_000


@dataclass
class Routing:
    mandatory: set[Skill] = field(default_factory=set)
    points: dict[Skill, float] = field(default_factory=dict)
    reasons: dict[Skill, list[str]] = field(default_factory=dict)
    rejected: dict[Skill, str] = field(default_factory=dict)

    def note(self, skill: Skill, reason: str, points: float = 0, *, mandatory: bool = False) -> None:
        if skill not in self.rejected:
            self.reasons.setdefault(skill, []).append(reason)
            self.points[skill] = self.points.get(skill, 0) + points
            if mandatory:
                self.mandatory.add(skill)


def route(shelf: SkillShelf, message: str) -> Routing:
    """Each reason names the key that gave it."""
    text = comparable(message)
    negative = shelf.phrases_in(text, negative=True)
    routing = Routing(rejected={skill: f"negative_triggers: {phrases[0]}" for skill, phrases in negative.items()})
    for skill, phrases in shelf.phrases_in(text).items():
        for phrase in phrases:
            binding = skill.load_policy == "mandatory_if_triggered"
            routing.note(skill, f"triggers: {phrase}", _TRIGGER_POINTS, mandatory=binding)

    text = text[:_CONDITION_CHARS]
    asked = {condition for skill in shelf.conditional for condition in skill.required_when}
    true = {condition for condition in asked if conditions.holds(condition, text)}
    long_task = bool(shelf.conditional) and conditions.is_long_task(text)
    for skill in shelf.conditional:
        if skill.load_policy == "always":
            routing.note(skill, "load_policy: always", mandatory=True)
        for condition in skill.required_when:
            if condition in true:
                routing.note(skill, f"required_when: {condition}", mandatory=True)
        if long_task and (types := conditions.LONG_TASK_TYPES.intersection(skill.task_types)):
            routing.note(skill, f"task_types: {min(types)}", _LONG_TASK_POINTS)
    return routing
