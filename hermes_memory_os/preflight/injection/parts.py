"""Ways to put RE2 expressions together."""


def one_of(*alternatives: str) -> str:
    return f"(?:{'|'.join(alternatives)})"


def none_of(*words: str) -> str:
    """The start of any other word. RE2 cannot look ahead, so this lists each place at which one can differ."""
    starts = sorted({word[:length] for word in words for length in range(len(word))})
    following = {start: {word[len(start)] for word in words if word.startswith(start)} for start in starts}
    differing = (f"{start}(?:[^{''.join(sorted(letters))}]|$)" for start, letters in following.items())
    return one_of(*differing, rf"{one_of(*words)}\w")


def in_pairs(signs: list[str], weak: str) -> list[str]:
    """Two different signs in one sentence, or in two in a row. `weak` counts only together with one of `signs`."""
    gap = r"[^.!?。]*(?:[.!?。]+[^.!?。]*)?"
    sign_first = [f"(?:{sign}){gap}{one_of(weak, *(other for other in signs if other != sign))}" for sign in signs]
    return [*sign_first, f"{weak}{gap}{one_of(*signs)}"]
