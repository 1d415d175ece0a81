"""Finds keys, tokens and passwords, so that they stay out of memory, logs and what a model is told.

Four finders read a text, and what they find is merged:

- `shapes` knows a secret by its own form, such as a vendor's prefix or a long random run.
- `labels` knows it by the words next to it: "the password is …".
- `headings` knows it by the title of its list or column.
- `unlabelled` weighs each word by its `appearance`, by the `topics` around it and by its place in the sentence.

They share `values`, which tells a secret from a remark about one. All take time linear in the text.
"""

import re
from collections.abc import Collection, Sequence

from hermes_memory_os.text.remembering import remembered
from hermes_memory_os.text.secrets import headings, labels, shapes, unlabelled

MASK = "[REDACTED]"

_QUOTES = "\"'`"
# Each costs a pass over the text, and a pasted list of keys can hold thousands.
_MAX_KNOWN = 100
# Placeholders and defaults, which mean something else wherever no label marks them.
_TOO_COMMON = frozenset(["admin", "guest", "pass", "password", "postgres", "pwd", "root", "secret", "test", "user"])


def find_secrets(text: str, known: Collection[str] = (), names: Sequence[str] = ()) -> list[tuple[str, int, int]]:
    """The kind, start and end of each secret, in order and without overlaps.

    `known` are secrets from `secrets_in`, which are then found whatever stands around them. `names` are the
    segments of the fact that holds the text: under ``passwords/gmail``, a lone word is a password.
    """
    spans = _by_shape_or_label(text)
    spans += [("statement", *span) for span in headings.find(text, names)]
    spans += _unlabelled(text)
    if names and _is_named_secret(names[-1], text):
        spans.append(("statement", 0, len(text)))
    for secret in sorted(set(known) - _TOO_COMMON, key=len)[:_MAX_KNOWN]:
        spans += [("repeated", *found.span()) for found in _whole(secret).finditer(text)]
    secrets: list[tuple[str, int, int]] = []
    # Of two that start together, the earlier in the list names the kind.
    for kind, start, end in sorted(spans, key=lambda span: span[1]):
        if secrets and start < secrets[-1][2]:
            first_kind, first_start, first_end = secrets[-1]
            secrets[-1] = (first_kind, first_start, max(end, first_end))
        elif not text[start:end].lstrip(_QUOTES).startswith(MASK[:-1]):  # not masked already
            secrets.append((kind, start, end))
    return secrets


@remembered
def _by_shape_or_label(text: str) -> list[tuple[str, int, int]]:
    return [*shapes.find(text), *labels.find(text)]


@remembered
def _unlabelled(text: str) -> list[tuple[str, int, int]]:
    return [("random", *span) for span in unlabelled.find(text)]


def mask_secrets(text: str, known: Collection[str] = (), names: Sequence[str] = ()) -> str:
    pieces, position = [], 0
    for _, start, end in find_secrets(text, known, names):
        pieces += [text[position:start], MASK]
        position = end
    return "".join(pieces) + text[position:]


def mask_name(name: str, known: Collection[str] = ()) -> str:
    """For a URI, a title or a keyword, which may have lost its capitals and have hyphens for spaces.

    A name that merely looks random is an id.
    """
    for secret in sorted(set(known) - _TOO_COMMON, key=len, reverse=True)[:_MAX_KNOWN]:
        name = re.sub(_whole(secret).pattern, MASK, name, flags=re.IGNORECASE)
    return "/".join(map(_masked_segment, name.split("/")))


def _masked_segment(segment: str) -> str:
    spaced = re.sub("[-_]", " ", segment)
    secrets = {segment[start:end] for kind, start, end in find_secrets(segment) if kind != "random"}
    # "wifi-password-office" only says which password it is.
    for _, start, end in labels.find(spaced):
        is_stated = spaced[:start].endswith(" is ")
        if is_stated or (end - start >= 4 and any(map(str.isdigit, spaced[start:end]))):
            secrets.add(segment[start:end])
    for secret in sorted(secrets - {MASK, MASK[:-1]}, key=len, reverse=True):
        segment = segment.replace(secret, MASK)
    return segment


def secrets_in(*texts: str, known: Collection[str] = (), names: Sequence[str] = ()) -> set[str]:
    """The secrets themselves. A reply or a paraphrase may repeat one without the words that marked it."""
    found = (text[start:end].strip(_QUOTES) for text in texts for _, start, end in find_secrets(text, known, names))
    return {secret for secret in found if len(secret.strip()) > 1}


def answered_secret(question: str, answer: str) -> set[str]:
    """A lone word that answers "What is the password?"."""
    word = answer.strip()
    return {word} if labels.is_answer_to(question, word) else set()


def _is_named_secret(name: str, text: str) -> bool:
    """A lone word that is saved under a name such as ``wifi-password``."""
    is_one_word = len(text.split(maxsplit=1)) == 1
    return is_one_word and any(start > len(name) for _, start, _ in labels.find(f"{name}: {text}"))


def _whole(secret: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![A-Za-z0-9]){re.escape(secret)}(?![A-Za-z0-9])")
