"""Whether what follows a label is the secret itself, or says something about it: "sunshine", but not "expired"."""

import re
from itertools import takewhile
from typing import Literal

from hermes_memory_os.base.lazy_regex import lazy_regex
from hermes_memory_os.text.stopwords import PLEASANTRIES, STOPWORDS

# What a label announces. People choose a password, so it can be any word. A key is never a word or a price.
# `loose` labels, such as "pass" and SORT_KEY, mostly mean something else. A `login` is a name and then a password.
Sort = Literal["password", "key", "pin", "loose", "login"]
Span = tuple[int, int]

VISIBLE = lazy_regex("[!-~À-ɏЀ-ӿ０-９Ａ-Ｚａ-ｚ＠＃＿]+")  # up to a space or a Chinese character

_MIN_CHARS = 4
_MAX_WORDS = 24  # as in a recovery phrase
_QUOTED = lazy_regex(
    r"""(["'`])(?!\1)(?P<plain>[^\n]{1,200}?)\1(?![A-Za-z0-9])|[“‘「『](?P<curly>[^\n”’」』]{1,200})[”’」』]"""
)
# An ampersand ends the value where the next part of a URL or of a command follows.
_UNQUOTED = lazy_regex(r"(?:[!#-%(-+\--:=-_a-~]|<(?!/)|&(?![\w.-]{0,40}[=&;]))+")
_MORE = lazy_regex("[!-~]*[A-Za-z0-9]")
_DIGIT_GROUPS = lazy_regex(r"\d{2,6}(?:[ -]\d{2,6}){1,5}(?![\w:/-])", re.ASCII)
_KEY_IN_GROUPS = lazy_regex(
    r"(?=[A-Za-z ]{0,40}\d|[a-z ]{0,15}?(?:[^aeiouy\W]{4}|q[^u]|[jvz][^aeiouy ]))"
    r"(?:[A-Z2-7]{4}(?: [A-Z2-7]{4}){3,}|[a-z2-7]{4}(?: [a-z2-7]{4}){3,})\b"
)
_NEXT_WORDS = lazy_regex(r"(?: [A-Za-z][A-Za-z'’-]*(?![\w=@/]))*", re.ASCII)
_NEXT_IS_LATIN = lazy_regex(" [ -~]")
_AND_A_WORD = lazy_regex(r" and ([a-z]+)(?=(?: \d+)?(?:$|[\n.!]))")  # "salt and pepper"
_LAST_NUMBER = lazy_regex(r" \d+(?=$|[\n,.;!])")
_WORD = lazy_regex(r"[^\W\d_]+(?:[-'’][^\W\d_]+)*")
_HAN = lazy_regex(r"\d?[一-鿿]{1,12}[A-Za-z0-9]*(?=$|[\s，。,.；;！!）)])")

# These say where the secret is.
_REFERENCE = lazy_regex(
    r"""\$[{(][A-Za-z_]+(?:[}):\s]|$) | \$[A-Z_]+$ | \$[a-z_]+$ | %\w+%$                # a variable
    | \{\{ | \{[\w.]*\}$ | \[[\w ]*\]?$ | \[REDACTED | <[\w -]+>?$ | %s$                     # a placeholder
    | (?:[a-z]{2,4}[_-])*[*xX.]+$ | (?i:(?:[a-z]{2,4}[_-])?your[_-])
    | [~.]{0,2}/[\w.-]+/ | /[a-z]+$ | [~.]/ | [A-Z]:\\ | \w+:// | \.env | (?i:1password$)  # a place
    | [A-Za-z_][\w.]* (?: \[(?:["']|\w*\]?$) | \((?:["']|\)|[A-Za-z_.]*(?:[(\[]|\)?$)) )   # a look-up or a call
    | (?:os|process|self|env|config|settings|args|secrets)\. | (?i:[a-z_.]*[_.](?:password|token|secret|key)\)?$)""",
    re.VERBOSE,
)
_AMOUNT = lazy_regex(
    r"(?i)[$€£¥]?\d{1,3}(?:,\d{3})*(?:\.\d+)?(?:[kmb%]|/\w+)?$|[$€£¥][\d,.]+$|\d{4}-\d\d-\d\d$"
    r"|\d+\+?(?:-\d+)?-?(?:bits?|bytes?|digits?|char(?:acter)?s?|days?|hours?|min(?:ute)?s?|usd|eur|rmb)$"
    r"|(?:base|sha|aes|rsa|utf|argon|oauth|ed|pbkdf|wpa|erc|trc|bep)-?\d+[a-z]{0,2}(?:-\w+)?$"
)
_SYMBOL_INSIDE = lazy_regex(r"[!@#$%^&*]\w")
_YEAR_OR_COUNT = lazy_regex(r"(?:19|20)\d\d|\d0+")
_UNIT = lazy_regex(r" ?(?:[位天年月次个個元块塊万]|(?:bits|characters|digits|tokens|times|dollars|euros|yuan)\b)")
_IN_CODE = lazy_regex(
    "(?i)true|false|null|none|nil|undefined|bool|string|text|bytes|password|passwd|token|secret|value"
)

# What people say of a password in place of saying it.
_ABOUT = """
able absent active alphanumeric ambiguous annoying anything anywhere attached awful awkward back bad below best better
blank broken case changing common complex compulsory confidential confusing correct crucial current dead default
different difficult down due dumb easy elsewhere empty encrypted enough essential everything everywhere expire expires
expiring failing fake false fine forgotten garbage given going gone good great hard hidden huge identical important
inactive incorrect insecure inside invalid key kept known like long longer lost lowercase mandatory match mine missing
necessary needed never new next none nothing nowhere null numeric obsolete obvious off often okay old optional out
outside overdue part pending plain plaintext present private public random ready real redundant right rubbish safe
secure sensitive sent set short shorter shown silly similar simple simpler somebody someone something sometimes
somewhere stale stolen strong stronger stupid sufficient taken temporary terrible tricky true unique unknown unsafe
unset uppercase useless usually valid via visible vital weak weaker weird without working worse written wrong
auth authentication bool characters digits letters numbers string words
change changes field hash hint length login manager managers policy prompt protection recovery reset rotation rules
sharing strength
bitwarden dashlane keepass keychain lastpass
"""
_ABOUT_IT = frozenset(_ABOUT.split())
_DESCRIBES = lazy_regex(r"[a-z]{3}(?:ed|[ai]ble)$|['’](?:s|t|ll|re|ve)$")
_ASIDES = (
    "already anyway btw last like lol now ok remember since still thanks though thx today tomorrow tonight yesterday"
)
_ENDS_VALUE = STOPWORDS.union(_ASIDES.split())
_SPELLED_ZH = lazy_regex(r"[\d四六八][个個][\d零一二三四五六七八九]")  # 八个八
_ABOUT_IT_ZH = lazy_regex(
    "[的了吗呢吧啊啥么麼哪几幾多不没沒很太在这這那个個位项項错錯对對空必否谁誰和]|(?<![爱愛])[你我他她](?![爱愛])"
    "|生日|号码|號碼|[机機证證牌学學工][号號]|电话|電話"
    "|名字|拼音|数字|數字|字母|随机|隨機|默认|預設|明文|加密|秘密|隐私|机密|关键|一样|一樣|相同|什|[小大][写寫]|纪念日|坚持|努力"
    "|忘|[修更]改|重置|设置|过期|保密|如下|[见見]|问|待定|暂无|未|管|[负負][责責]|知道"
)


def assigned(sort: Sort, text: str, start: int, *, link: str) -> int | None:
    """The end of a value as code and settings write it, with its quotes. After a colon it may be prose instead."""
    quoted = _QUOTED.match(text, start)
    if quoted and quoted["plain"]:
        value, end = quoted["plain"], quoted.end()
    elif (unquoted := _UNQUOTED.match(text, start)) and len(unquoted[0]) >= _MIN_CHARS:
        value, end = unquoted[0], unquoted.end()
        may_go_on = _WORD.fullmatch(value.rstrip(".!?)")) or value.isdigit() or _MORE.match(text, end)
        may_be_prose = ":" in link and (may_go_on or sort == "login")
        if may_be_prose or _IN_CODE.fullmatch(value.rstrip(")")):
            return None
    else:
        return None
    if _REFERENCE.match(value) or not value.strip():
        return None
    is_setting = bool(quoted) or link in ("=", ">")
    is_a_set_key = sort == "key" and is_setting and not _is_number(value)
    return end if sort == "password" or is_a_set_key or fits(sort, value) else None


def stated(sort: Sort, text: str, start: int, *, may_be_words: bool) -> Span | None:
    """The value in a sentence such as "the password is …"."""
    if quoted := _QUOTED.match(text, start):
        value = quoted[quoted.lastgroup or 0]
        is_secret = not _REFERENCE.match(value) if sort == "password" else fits(sort, value)
        return quoted.span(quoted.lastgroup or 0) if is_secret and value.strip() else None
    if sort in ("password", "pin") and (groups := _DIGIT_GROUPS.match(text, start)):
        return None if _UNIT.match(text, groups.end()) or _AMOUNT.match(groups[0]) else groups.span()
    if sort in ("key", "password") and (groups := _KEY_IN_GROUPS.match(text, start)):
        return groups.span()
    if sort == "password" and may_be_words and (chinese := _HAN.match(text, start)):
        is_said = _SPELLED_ZH.fullmatch(chinese[0]) or (len(chinese[0]) > 2 and not _ABOUT_IT_ZH.search(chinese[0]))
        return chinese.span() if is_said else None
    if not (found := VISIBLE.match(text, start)) or _REFERENCE.match(found[0].rstrip(".,;")):
        return None
    value = found[0].lstrip("*(\"'")
    start, value = found.end() - len(value), value.rstrip(".,;:?)*\"'")
    end = start + len(value)
    if sort == "password" and _WORD.fullmatch(value.rstrip("!")):
        return _words(text, start, end) if may_be_words else None
    return (start, end) if fits(sort, value) and not (value.isdigit() and _UNIT.match(text, end)) else None


def beside(sort: Sort, text: str, start: int, *, may_be_word: bool) -> Span | None:
    """With no link, as in "password hunter2" and 密码 sunshine. In "password reset", a word is no value."""
    found = VISIBLE.match(text, start)
    if not (found or _QUOTED.match(text, start)) or sort in ("loose", "login"):
        return None
    if found and start == 0 and not found[0][0].isalnum():  # password-protected, password/PIN
        return None
    ends_clause = not found or not _NEXT_IS_LATIN.match(text, found.end()) or found[0][-1] in ",.;"
    if found and not ends_clause and _YEAR_OR_COUNT.fullmatch(found[0]):
        return None
    return stated(sort, text, start, may_be_words=may_be_word and ends_clause)


def is_password(value: str, *, may_be_word: bool) -> bool:
    if _WORD.fullmatch(word := value.rstrip(".!?,")):
        return may_be_word and word.lower() not in _ENDS_VALUE | PLEASANTRIES and not is_about_it(word)
    return fits("password", value)


def fits(sort: Sort, value: str) -> bool:
    """Whether the value has the form of that sort of secret."""
    if len(value) < _MIN_CHARS or _REFERENCE.match(value) or _AMOUNT.match(value):
        return False
    has_digit, has_letter = any(map(str.isdigit, value)), any(map(str.isalpha, value))
    is_mixed = has_letter and (has_digit or _SYMBOL_INSIDE.search(value) is not None)
    match sort:
        case "password":
            return has_digit or has_letter
        case "pin":
            return value.isdigit() and len(value) <= 8
        case "key":
            is_long = value.isalnum() and len(value) >= (9 if has_digit else 16)
            return is_long or (len(value) >= 6 and is_mixed)
        case "loose":
            return len(value) >= 8 and is_mixed and not value.isupper() and set(value).isdisjoint("_:/")
    return False


def _is_number(value: str) -> bool:
    return bool(_AMOUNT.match(value)) or (value.isdigit() and len(value) < 6)


def _words(text: str, start: int, end: int) -> Span | None:
    """One word or a phrase, up to the first word that belongs to the sentence."""
    following = _NEXT_WORDS.match(text, end)
    words = [text[start:end].rstrip("!"), *(following[0].split() if following else ())]
    if len(words) > 1 and words[0].endswith(("ing", "ly")) and words[1] in STOPWORDS:  # "is getting too old"
        return None
    words = list(takewhile(lambda word: word.lower() not in _ENDS_VALUE, words))
    if not words or len(words) > _MAX_WORDS or len("".join(words)) < _MIN_CHARS:
        return None
    # Among four unconnected words, one may be "correct" by chance.
    if sum(map(is_about_it, words)) > len(words) // 4:
        return None
    end += sum(len(word) + 1 for word in words[1:])
    if (pair := _AND_A_WORD.match(text, end)) and pair[1] not in _ENDS_VALUE and not is_about_it(pair[1]):
        end = pair.end()
    number = _LAST_NUMBER.match(text, end)
    return start, number.end() if number else end


def is_about_it(word: str) -> bool:
    """Whether it describes a password, as "weak" and "expired" do."""
    lower = word.lower()
    return not _ABOUT_IT.isdisjoint(lower.split("-")) or _DESCRIBES.search(lower) is not None
