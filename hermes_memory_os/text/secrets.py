"""Finds keys, tokens and passwords, so that they stay out of logs and recorded text."""

import re

MASK = "[REDACTED]"

_NAME = r"(?:api[_ -]?key|access[_-]?key|private[_-]?key|secret(?:[_-]?key)?|token|passw(?:or)?d|passphrase|pwd)"
_NAME_ZH = "密码|密碼|口令|密钥|密鑰|令牌"
_IS_ZH = "是|为|為|改成了?|改为"

# A pattern's group, where it has one, is the secret; the rest of the match is kept. Quantifiers are bounded, or
# anchored at a word's start, so that the time stays linear in the text.
_PATTERNS = {
    kind: re.compile(pattern, re.ASCII)
    for kind, pattern in {
        "private_key": r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----[\s\S]*?(?:-----END [A-Z ]{0,30}KEY-----|\Z)",
        "api_key": r"\b(?:sk-|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|xai-|gsk_|hf_|AIza)"
        r"[\w-]{16,}|\b(?:AKIA|ASIA)[A-Z0-9]{16}\b",
        "bot_token": r"(?<!\d)\d{8,12}:[\w-]{34,}",
        "jwt": r"(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}",
        "authorization": r"(?i)\b(?:bearer|authorization[\"']?\s{0,3}[:=]\s{0,3}[\"']?(?:basic|token|bearer))\s{1,3}"
        r"((?=[a-z]{0,40}[\d._~+/=-]|[a-z]{16})[\w.~+/=-]{8,})",
        "url_password": r"://[^\s/:@]{0,100}:([^\s/]{1,200})@",
        # An ampersand ends the value where the next part of a URL or of a command follows.
        "assignment": rf"(?i){_NAME}(?:[\"']|\*\*)?[ \t]{{0,3}}[:=：](?:\*\*(?= ))?[ \t]{{0,3}}"
        r"(\"[^\"\n]{1,200}\"|'[^'\n]{1,200}'|(?:[!#-%(-+\--:<-~]|&(?![\w.-]{0,40}[=&;])){4,})",
        "flag": rf"(?i)--{_NAME}[ \t]{{1,3}}([!-,.-~][!-~]{{3,}})",
        "statement": rf"(?i)(?:{_NAME}(?: (?:for|to)(?: [\w'-]{{1,30}}){{1,3}})? (?:is|was):? "
        rf"|{_NAME} ?(?:{_IS_ZH})[:： ]{{0,3}}"
        rf"|(?:{_NAME_ZH})(?:{_IS_ZH})?(?:\*\*)?[:：= ]{{0,3}}(?:\*\* )?)[“‘「]?"
        r"((?=[a-z]{0,40}[\d!-+/@_])[!-+\--~]{4,})",
    }.items()
}


def find_secrets(text: str) -> list[tuple[str, int, int]]:
    """The kind, start and end of each secret, in order and without overlaps."""
    spans = sorted(
        (*found.span(found.lastindex or 0), kind)
        for kind, pattern in _PATTERNS.items()
        for found in pattern.finditer(text)
    )
    secrets: list[tuple[str, int, int]] = []
    for start, end, kind in spans:
        if secrets and start < secrets[-1][2]:
            secrets[-1] = (*secrets[-1][:2], max(end, secrets[-1][2]))
        elif not text.startswith(MASK, start):
            secrets.append((kind, start, end))
    return secrets


def mask_secrets(text: str) -> str:
    pieces, position = [], 0
    for _, start, end in find_secrets(text):
        pieces += [text[position:start], MASK]
        position = end
    return "".join(pieces) + text[position:]
