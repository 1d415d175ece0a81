"""Tells what the person wrote in a message from what they pasted into it."""

from hermes_memory_os.capture.extract.cues import handovers, saving
from hermes_memory_os.capture.extract.sentence_analysis import plain, unquoted
from hermes_memory_os.text.normalise import tidy

MAX_CHARS = 8000
SENTENCE_CHARS = 600
MARKS = " \t\n,，.。!！?？;；:：、~～-—"
_SHORTEST_TEXT_CHARS = 8


def own_words(said: str) -> str:
    """Without code, logs, and a text that is handed over to be translated or summarised."""
    text = handovers.FENCED.sub("\n", tidy(said[:MAX_CHARS]))
    lines = text[: _end_of_own_words(unquoted(text))].split("\n")
    machine = [place for place, line in enumerate(lines) if _is_machine_line(line)]
    # What stands between a log's first and last line belongs to it.
    return "\n".join(lines[: machine[0]] + lines[machine[-1] + 1 :] if machine else lines)


def _end_of_own_words(masked: str) -> int:
    cues = handovers.WORK_ON_A_TEXT, handovers.FROM_SOMEONE_ELSE, handovers.HANDED_OVER
    matches = [(cue, found) for cue in cues if (found := cue.search(masked))]
    for cue, handed in sorted(matches, key=lambda pair: pair[1].start()):
        start = max(masked.rfind(mark, 0, handed.start()) for mark in (". ", "。", "\n", "!", "?")) + 1
        if cue is not handovers.WORK_ON_A_TEXT and saving.REQUEST.search(masked[start : handed.start()].strip()):
            continue  # the person wants it remembered
        if cue is handovers.WORK_ON_A_TEXT and handovers.ALSO_REMEMBER.match(masked, handed.end()):
            continue
        # Unless a text follows, the one that is meant may be what the sentence has said so far.
        text_follows = len(masked[handed.end() :].strip(MARKS)) >= _SHORTEST_TEXT_CHARS
        return handed.start() if text_follows and cue is not handovers.HANDED_OVER else start
    return len(masked)


def _is_machine_line(line: str) -> bool:
    return bool(handovers.MACHINE_LINE.search(line[:SENTENCE_CHARS])) and not saving.REQUEST.match(plain(line[:80]))
