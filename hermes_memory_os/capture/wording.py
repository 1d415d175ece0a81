"""What the pipeline and the guard both need to know about a sentence."""

import re

from hermes_memory_os.text.normalise import HAN

_PIECE = re.compile(rf"[^\W{HAN}]+|\s+|.", re.DOTALL)


def pieces(text: str) -> list[str]:
    return _PIECE.findall(text)
