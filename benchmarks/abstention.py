"""How often `context_for` holds a labelled record, and how often an unrelated message gets anything at all."""

import argparse
import random
from collections.abc import Iterator
from pathlib import Path
from statistics import mean

import yaml
from sets import Part, read_sets, recorded, whole_text

from hermes_memory_os import MemoryOS, Scope
from hermes_memory_os.system import Memory
from hermes_memory_os.text.quoting import for_prompt

UNRELATED = {"locomo": "toole", "longmemeval": "toole", "madial_zh": "cmrc2018"}
SMALL_TALK = [
    *("hi", "Hello!", "good morning", "thanks", "Thank you so much!", "ok, got it", "bye", "How are you?", "great"),
    *("你好", "早上好", "谢谢", "非常感谢！", "好的，收到", "辛苦了", "晚安", "嗯嗯", "哈哈", "在吗"),
]
_UNRELATED_PER_SET = 1000
_SMALL_STORES = 20

Trial = tuple[int, bool]  # the half, and whether something was offered


def offers(memory: Memory, message: str, texts: list[str], after: str = "") -> bool:
    return holds_any(memory.context_for(message, after=after), texts)


def holds_any(context: str, texts: list[str]) -> bool:
    """A long record is quoted in part, so any forty characters of it count."""
    quoted = map(for_prompt, texts)
    return any(text[at : at + 40] in context for text in quoted for at in range(0, max(len(text) - 39, 1), 40))


def show(name: str, related: list[Trial], unrelated: list[Trial]) -> None:
    def rates(trials: list[Trial]) -> str:
        halves = (f"{100 * mean(hit for at, hit in trials if at == half):.0f}" for half in sorted(dict(trials)))
        return f"{100 * mean(hit for _, hit in trials):5.1f}% ({'/'.join(halves)}) of {len(trials):4}"

    print(f"{name:42} labelled {rates(related)}   unrelated {rates(unrelated)}", flush=True)


def persons_lines(dialogue: str) -> list[str]:
    """Of a MADial question, which is a whole dialogue."""
    return [line.partition(":")[2].strip('"') for line in dialogue.splitlines() if not line.startswith("<Assistant>")]


def whole_set(name: str, system: MemoryOS, parts: list[Part], others: list[str]) -> None:
    chance = random.Random(0)
    related, unrelated, last_only, greeted = [], [], [], 0
    for part in parts:
        memory, texts = system.memory(part.scope), {turn.id: turn.text for turn in part.turns}
        for question in part.questions:
            labelled = [texts[key] for key in question.relevant]
            related.append((part.half, offers(memory, question.text, labelled)))
            if name.startswith("madial"):
                *_, before, last = ["", "", *persons_lines(question.text)]
                last_only.append((part.half, offers(memory, last, labelled, before)))
        strangers = chance.sample(others, _UNRELATED_PER_SET // len(parts))
        unrelated += [(part.half, bool(memory.context_for(text))) for text in strangers]
        greeted += sum(bool(memory.context_for(text)) for text in SMALL_TALK)
    show(f"{name}, against {UNRELATED[name]}", related, unrelated)
    if last_only:
        show(f"{name}, the last message only", last_only, unrelated)
    print(f"{name}: {greeted} of {len(parts) * len(SMALL_TALK)} greetings and thanks got anything")


def small_stores(name: str, system: MemoryOS, parts: list[Part], others: list[str], size: int) -> None:
    """Stores of saved facts. Each is asked every question whose labelled record it happens to hold."""
    chance = random.Random(size)
    related, unrelated = [], []
    for number in range(_SMALL_STORES * (5 if size < 10 else 1)):
        part = parts[number % len(parts)]
        texts = {turn.id: whole_text(turn) for turn in part.turns}
        keys = {min(chance.choice(part.questions).relevant), *chance.sample(sorted(texts), min(size - 1, len(texts)))}
        memory = with_facts(system, f"{name}-{size}-{number}", [texts[key] for key in sorted(keys)])
        for question in part.questions:
            if held := [texts[key] for key in question.relevant & keys]:
                related.append((part.half, offers(memory, question.text, held)))
        unrelated += [
            (part.half, bool(memory.context_for(text))) for text in chance.sample(others, 5 if size < 10 else 25)
        ]
    show(f"{name}, {size} as facts", related, unrelated)


def with_facts(system: MemoryOS, name: str, texts: list[str]) -> Memory:
    memory = system.memory(Scope.direct("facts", name))
    for text in texts:
        memory.create("", text)
    return memory


def everyday(system: MemoryOS, fillers: dict[bool, list[str]]) -> Iterator[tuple[str, list[Trial], list[Trial]]]:
    groups = yaml.safe_load(Path(__file__).with_name("everyday.yaml").read_text(encoding="utf-8"))
    for name, group in groups.items():
        facts = list(group["related"])
        for filler in ([], random.Random(0).sample(fillers[facts[0].isascii()], 1000)):
            memory = with_facts(system, f"{name}-{len(filler)}", facts + filler)
            related = [
                (place % 2, offers(memory, message, [fact]))
                for place, fact in enumerate(facts)
                for message in group["related"][fact]
            ]
            unrelated = [(place % 2, bool(memory.context_for(text))) for place, text in enumerate(group["unrelated"])]
            yield f"{name}, {len(facts) + len(filler)} facts", related, unrelated


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__ + " In brackets: the tuning half, and the one held out.")
    parser.add_argument("data", type=Path, help=f"a data folder with {', '.join({*UNRELATED, *UNRELATED.values()})}")
    parser.add_argument("--model", default="", help="embed with this local model, and measure the whole sets only")
    parser.add_argument("--stores", type=Path, help="keep the stores here, and use them again")
    arguments = parser.parse_args()
    sets = read_sets(arguments.data, sorted({*UNRELATED, *UNRELATED.values()}))
    asked = {name: [question.text for part in parts for question in part.questions] for name, parts in sets.items()}
    for name, other in UNRELATED.items():
        with recorded(sets[name], arguments.stores and arguments.stores / name, arguments.model) as system:
            whole_set(name, system, sets[name], asked[other])
    if arguments.model:
        return
    with recorded([]) as system:
        for name in ("locomo", "madial_zh"):
            for size in (1, 5, 30, 100):
                small_stores(name, system, sets[name], asked[UNRELATED[name]], size)
        english, chinese = (
            [turn.text for part in sets[name] for turn in part.turns] for name in ("locomo", "cmrc2018")
        )
        for row in everyday(system, {True: english, False: chinese}):
            show(*row)


if __name__ == "__main__":
    main()
