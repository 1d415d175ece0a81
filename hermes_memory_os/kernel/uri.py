"""``domain://segment/segment``: where a fact is filed."""

import re
from dataclasses import dataclass

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Words
from hermes_memory_os.text.normalise import in_form
from hermes_memory_os.text.quoting import clip

DEFAULT_DOMAIN = "core"
RULES = "rules"
SYSTEM = "system"
ROOT = "(root)"  # as memory_graph_list names it

MAX_DEPTH = 16
MAX_URI_CHARS = 512

# Says nothing of its fact: `note` where the text gave no name, and `node-3` from earlier releases.
MADE_UP_NAME = re.compile(r"node-\d+|note(?:-\d+)?")
_DOMAIN = re.compile(r"[^\s/:\\]{1,64}")
_QUOTED = re.compile(r"([`\"'])(\S+://.*|)\1")
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029]")


@dataclass(frozen=True)
class Uri:
    domain: str
    segments: tuple[str, ...] = ()

    @classmethod
    def parse(cls, text: str, domain: str = DEFAULT_DOMAIN) -> "Uri":
        """Text without ``://`` is a path in `domain`. Outer slashes, spaces and quotes do not count."""
        text = in_form("NFC", text).strip()
        if quoted := _QUOTED.fullmatch(text):
            text = quoted[2]
        text = "" if text == ROOT else text
        scheme, separator, path = text.partition("://")
        if not separator:
            scheme, path = domain.strip().removesuffix("://") or DEFAULT_DOMAIN, text
            if path.partition("/")[0].endswith(":"):
                raise _malformed(text, Words("the domain must be followed by ://", "域名后面应是 ://"))
        if not _DOMAIN.fullmatch(scheme) or _CONTROL.search(scheme):
            cause = f"the domain {clip(scheme, 70)!r} is not one word of 1 to 64 characters"
            raise _malformed(text or scheme, Words(cause, "域名无效"))
        return cls(scheme).child(path)

    @classmethod
    def stored(cls, text: str) -> "Uri":
        """From a string that the store wrote, and that needs no checks."""
        domain, _, path = text.partition("://")
        return cls(domain, tuple(path.split("/")) if path else ())

    def child(self, path: str) -> "Uri":
        path = in_form("NFC", path).strip().strip("/")
        segments = tuple(segment.strip() for segment in path.split("/")) if path else ()
        if _CONTROL.search(path):
            raise _malformed(path, Words("it holds a line break or control character", "含有换行或控制字符"))
        if any(segment in ("", ".", "..") for segment in segments):
            raise _malformed(path, Words("one of its segments is empty, '.' or '..'", "有一段为空、. 或 .."))
        child = Uri(self.domain, self.segments + segments)
        uri = str(child)
        if len(child.segments) > MAX_DEPTH:
            raise _malformed(uri, Words(f"it is more than {MAX_DEPTH} levels deep", f"超过 {MAX_DEPTH} 层"))
        if len(uri) > MAX_URI_CHARS:
            raise _malformed(uri, Words(f"it is over {MAX_URI_CHARS} characters", f"超过 {MAX_URI_CHARS} 个字符"))
        return child

    @property
    def path(self) -> str:
        return "/".join(self.segments)

    @property
    def name(self) -> str:
        return self.segments[-1] if self.segments else ""

    @property
    def parent(self) -> "Uri":
        return Uri(self.domain, self.segments[:-1])

    @property
    def ancestors(self) -> list["Uri"]:
        """From the top level down, without the domain's root."""
        return [Uri(self.domain, self.segments[:depth]) for depth in range(1, len(self.segments))]

    @property
    def only_looks_like_a_rule(self) -> bool:
        """Such as core://rules/tone, which is an ordinary fact."""
        return self.domain != RULES and RULES in (name.lower() for name in (self.domain, *self.segments[:1]))

    def __str__(self) -> str:
        return f"{self.domain}://{self.path}"


def is_uri(text: str) -> bool:
    """For a command that takes either a fact's URI or some words, which may be a link."""
    return re.fullmatch(r"(?![`\"']?https?:)[^\s/:]+://.*", text, re.IGNORECASE) is not None


def _malformed(text: str, cause: Words) -> MemoryOSError:
    shown = repr(clip(text, 80))
    return MemoryOSError(
        "bad_uri",
        f"{shown} is not a valid URI: {cause.en}. Nothing was changed. A URI looks like core://family/piano.",
        f"{shown} 不是有效的 URI：{cause.zh}。未做任何更改。URI 形如 core://family/piano。",
    )
