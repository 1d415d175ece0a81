"""What can be told from a URL alone."""

import re
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

_TRACKING = re.compile(r"utm_\w+|fbclid|gclid|msclkid|spm|ref_src|mc_[ce]id")
# A guess from the host's name, and never from the path, which anyone can choose. The sandbox uses the pattern too.
PRIMARY = (
    r"https?://(?:(?:research|docs|developer|blog)\.[\w.-]+|(?:[\w.-]+\.)?(?:arxiv\.org|github\.com)"
    r"|[\w.-]+\.(?:gov|edu|mil|int|(?:gov|edu|ac|go)\.[a-z]{2}))(?::\d+)?(?:[/?#]|$)"
)


def identity(url: str) -> str:
    """The same for two spellings of one page's address."""
    try:
        parts = urlsplit(url.strip())
    except ValueError:
        return url
    host = re.sub(r"^(?:www|m)\.|:(?:80|443)$", "", parts.netloc.lower())
    query = sorted(pair for pair in parse_qsl(parts.query, keep_blank_values=True) if not _TRACKING.fullmatch(pair[0]))
    # A fragment names a place in the page, unless a single-page application routes by it.
    route = parts.fragment if parts.fragment.startswith(("/", "!")) else ""
    return f"{host}{unquote(parts.path).rstrip('/')}?{urlencode(query)}#{route}"


def looks_primary(url: str) -> bool:
    return re.match(PRIMARY, url.lower()) is not None


def authority(url: str, characters: int) -> float:
    primary = 2 if looks_primary(url) else 0
    return round(1 + primary + min(2, characters / 4000), 3)
