"""Knows a secret by its own form: a format, its place in a URL or a command, or its randomness."""

import re
from collections.abc import Iterator

from hermes_memory_os.base.lazy_regex import lazy_regex

_ARGUMENTS = r"[^\n|;&]{0,200}?"  # the rest of one shell command
_ARGUMENT = r"[\"']?(?![$<-])([!#-&(-{}~]{4,200})"  # one word, which is no variable, placeholder or flag

# A pattern's group, where it has one, is the secret; the rest of the match is kept. Quantifiers are bounded, or
# anchored at a word's start, so that the time stays linear in the text.
_FORMATS = [
    (kind, lazy_regex(pattern, re.ASCII))
    for kind, pattern in (
        ("private_key", r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,6}-----[\s\S]*?(?:-----END [A-Z ]{0,40}-----|\Z)"),
        (
            "api_key",
            r"\b(?:sk-|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|xai-|gsk_|hf_|AIza)"
            r"(?![a-z]+[_-][a-z]+(?:[_-][a-z]+)*(?![\w-])|[xX]{8})[\w-]{16,}"
            r"|\b(?:AKIA|ASIA)[A-Z0-9]{16}\b|\b(?:npm_|LTAI)[A-Za-z0-9]{16,}\b",
        ),
        ("bot_token", r"(?<!\d)\d{8,12}:[\w-]{34,}"),
        ("jwt", r"(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}"),
        (
            "authorization",
            r"(?i)\b(?:bearer|authorization[\"']?\s{0,3}[:=]\s{0,3}[\"']?(?:basic|token|bearer))\s{1,3}"
            r"(?!your[_-])((?=[a-z]{0,40}[\d._~+/=-]|[a-z]{16})[\w.~+/=-]{8,})",
        ),
        ("url_password", r"://[^\s/:@]{0,100}:(?!\$[{A-Z]|<|\*+@)([^\s/]{1,200})@"),
        (
            "url_password",
            r"(?<![!-~])[a-z]\w{1,30}[:/]((?=[!-~]{0,40}[A-Z])[\w!#$%&*-]{6,40})@(?:tcp\(|\d{1,3}\.\d|localhost)",
        ),
        ("webhook", r"(?:://hooks\.[\w.]{1,40}/\w{1,20}|/api/webhooks|/bot/v\d/hook)/((?=[\w/-]{0,80}\d)[\w/-]{20,})"),
        ("url_key", r"(?i)[?&](?:key|ak|auth|sig|signature|x-amz-signature)=((?=[a-z]{0,40}\d)[\w%+/=-]{16,})"),
        ("flag", rf"\b(?:mysql\w{{0,5}}|mariadb)\b{_ARGUMENTS} -p(?!\$)([!-~]{{4,}})"),
        ("flag", rf"\b(?:sshpass -p|redis-cli\b{_ARGUMENTS} -a) ?(?!\$)([!-~]{{4,}})"),
        ("flag", rf"\bcurl\b{_ARGUMENTS} (?:-u|--user) ?[\"']?[\w.@-]{{1,100}}:(?!\$)([!#-&(-~]{{4,}})"),
        (
            "flag",
            rf"\b(?:(?:docker|podman|az|oc) login|mongo\w{{0,7}}|sqlcmd|(?:un)?zip)\b{_ARGUMENTS} -[pP] {_ARGUMENT}",
        ),
        ("flag", rf"\b(?:7za?|(?:un)?rar)\b{_ARGUMENTS} -p{_ARGUMENT}"),
        ("flag", rf"\bhtpasswd -\w{{0,4}}b\w{{0,4}}(?: \S{{1,100}}){{1,2}} {_ARGUMENT}"),
        (
            "flag",
            rf"\b(?:echo|printf) (?:[\"']?\w{{1,40}}:)?{_ARGUMENT}[\"']? ?\| ?(?:sudo -\w?S|(?:sudo )?(?:ch)?passwd)",
        ),
        ("flag", rf"\b(?:requirepass|masterauth|wifi connect \S{{1,60}} password) {_ARGUMENT}"),
        ("flag", rf"\bsmbclient\b{_ARGUMENTS} -U ?\w{{1,40}}%{_ARGUMENT}"),
        ("assignment", r"(?i)\bidentified (?:with \w{1,40} )?by [\"']([^\n\"']{4,200})[\"']"),
        ("assignment", r"(?i)(?:login|auth)(?: ?= ?)?\([\"'][^\n\"']{1,100}[\"'], ?[\"']([^\n\"']{4,200})[\"']\)"),
        (
            "statement",
            r"(?i)(?:(?:seed|recovery|secret|backup|wallet) (?:phrase|words)|mnemonic|wallet seed"
            r"|(?:12|24)[ -]words?(?=:)|助[记記][词詞])[^\n]{0,40}?"
            r"\b(?!(?:are|was|now|here) )((?:(?:\d\d?[.)] ?)?"
            r"(?!(?:the|and|for|with|but)\b)[a-z]{3,8}\b[,\s]{0,3}){12,24}(?<=[a-z]))",
        ),
        (
            "statement",
            r"(?i)(?:card|visa|amex|信用卡)[^\n\d]{0,30}([3-6]\d{3}(?:[ -]?\d){11,12})"
            r"(?=[\s\S]{0,40}?(?:cv[vc]|security code|安全[码碼]))",
        ),
    )
]

# A run that starts with a slash, a dot or a tilde is a path, and is matched so that it can be passed over whole.
_RUN = lazy_regex(r"(?P<url>\b[a-z]{2,10}://[!-~]+)|[\w+/.~\\-]{16,}={0,2}", re.ASCII)
_PATH_OR_FILE = lazy_regex(r"^[.~\\]|^/[a-z]+/|^/Users/|\\|\.[a-z][a-z0-9]{1,4}$")
_STRETCH = lazy_regex("[A-Za-z0-9]+")
_HEX = lazy_regex("(?P<prefix>0x|[A-Z]{2})?(?P<digits>[0-9a-f]{16,}|[0-9A-F]{16,})")
_UUID = lazy_regex("[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_WORD = lazy_regex("[A-Z]?[a-z]{3,}|[A-Z]{4,}(?![a-z])")
_PIECE = lazy_regex(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_UNSPEAKABLE = lazy_regex("^[^aeiouy]*$|[^aeiouy]{5}|q[^ul]|[jvx][^aeiouyptc]|[^aeioun]x|[^aeioubdn]j", re.IGNORECASE)

_CONTEXT_CHARS = 60
_CUE = lazy_regex(  # a word that announces a secret, or else a hash or an id
    r"(?P<secret>(?<![a-z])(?:sk|ak|auth|seed|cookie|session_?id|sessdata)(?![a-z])"
    r"|(?<!public )(?<!primary )(?<!host )key(?![a-z])|token(?![a-z])|secret|credential|[密秘私][钥鑰]|令牌|凭[证据])"
    r"|(?<![a-z])(?:[gu]?u?id|ids|sha-?\d*(?:sum)?|md5(?:sum)?|hash|checksum|digest|commit|rev|revision|etag|trace"
    r"|fingerprint|integrity|order|tracking|serial|invoice|iban|address|wallet|public key|ssh-\w+|ecdsa-[\w-]+|base64"
    r"|(?:spread)?sheet|doc|document|folder|playlist)"
    r"(?![a-z])|(?-i:[a-z]I[dD])(?![a-z])|(?:open|union|app)id|[单單编編账帳列]号|[订訂][单單]|地址|哈希|校验|提交"
    r"|公[钥鑰]|指纹|表格|文档",
    re.IGNORECASE,
)
# What services put before the ids of chats, people, calls and payments.
_ID_PREFIX = lazy_regex(
    r"(?:o[ucmn]|wxid|call|toolu|msg|req|resp|run|thread|asst|file|org|chatcmpl|cus|sub|price|prod|pi|ch|evt|acct"
    r"|sha\d+|md5)[_-]|bc1[qp]|AAAA[BCE]"
)
_MIN_CHARS, _MIN_CHARS_AFTER_CUE = 24, 16
_MOSTLY = 0.75


def find(text: str) -> Iterator[tuple[str, int, int]]:
    for kind, pattern in _FORMATS:
        for found in pattern.finditer(text):
            yield kind, *found.span(found.lastindex or 0)
    for found in _RUN.finditer(text):
        run = found[0].rstrip(".")
        if not found["url"] and _is_key(run, text[max(found.start() - _CONTEXT_CHARS, 0) : found.start()]):
            yield "random", found.start(), found.start() + len(run)


def _is_key(run: str, before: str) -> bool:
    """Hashes and ids are random too. The last word before the run that names either tells them apart."""
    if _PATH_OR_FILE.search(run) or _ID_PREFIX.match(run):
        return False
    cues = list(_CUE.finditer(before.rpartition("\n")[2]))
    if cues and not cues[-1]["secret"]:
        return False
    if _UUID.search(run):
        return bool(cues) and _UUID.fullmatch(run) is not None
    stretches = _STRETCH.findall(run)
    longest = max(stretches, key=len, default="")
    if longest.isdigit():
        return False
    if hexadecimal := _HEX.fullmatch(longest):
        return "/" not in run and (bool(cues) or _is_hex_key(run, hexadecimal["digits"]))
    if cues:
        return len(longest) >= 8 and is_random(stretches)
    if "/" in run and _letters_in_words(stretches) >= _MOSTLY * sum(map(len, stretches)):
        return False  # a path, such as views/usedInAUseCase
    one_case = longest.isupper() or longest.islower()
    return len(run) >= _MIN_CHARS and len(longest) >= (_MIN_CHARS if one_case else 12) and is_random(stretches)


def _is_hex_key(run: str, digits: str) -> bool:
    """By themselves, 40 or 64 digits are a commit or a checksum, and after 0x an account or a transaction."""
    if len(digits) < 32 or run.startswith("0x"):
        return False
    return run != digits or len(digits) not in (40, 64)


def is_random(stretches: list[str]) -> bool:
    """Of a run's letters and digits. Names, in contrast, are mostly words that can be spoken, with a few digits."""
    joined = "".join(stretches)
    longest = max(stretches, key=len)
    digit_groups = len(re.findall(r"\d+", longest))
    digits = sum(map(str.isdigit, joined))
    if not digits and (joined.islower() or joined.isupper()):
        return False
    changes_often = digit_groups > 3 or len(_PIECE.findall(longest)) > len(longest) / 3
    # A short model name such as MacBookM3Pro changes between letters and digits just as often.
    is_choppy = changes_often and (len(longest) >= 16 or longest.isalpha())
    has_few_words = _letters_in_words(stretches) < (_MOSTLY if digit_groups > 2 else 0.5) * (len(joined) - digits)
    return (is_choppy or has_few_words) and digits < 0.6 * len(joined)


def _letters_in_words(stretches: list[str]) -> int:
    words = (word for stretch in stretches for word in _WORD.findall(stretch))
    return sum(len(word) for word in words if not _UNSPEAKABLE.search(word))
