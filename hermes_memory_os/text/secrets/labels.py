"""Knows a secret by the words around it: a label such as "password" or 密码, a link such as "is" or "=", and a value.

Each label is looked at within a window of fixed size.
"""

import re
from collections.abc import Iterator
from typing import cast

from hermes_memory_os.base.lazy_regex import lazy_regex
from hermes_memory_os.text.secrets import values
from hermes_memory_os.text.secrets.values import Sort

_BEFORE_CHARS, _AFTER_CHARS, _QUALIFIER_CHARS = 80, 400, 16

# The word "password", with its usual typos. For a verbose pattern that ignores case.
PASSWORD = r"""pa?s{1,3}\ ?(?:w[oer]{0,3}d|o[wr]{1,2}d|wor[sdt]?) | pass\ ?(?:phrase|code)
    | (?<![a-z])(?:pwd?|p/w|pword|psw|psk|mima)
    | (?:wi-?fi|wpa2?|wireless|network\ security)[ _-](?:key|pass|code) | (?:recovery|seed)\ phrase
    | [密蜜秘][码碼玛马](?:短[语語])? | (?<![淘绕繞])口令 | 授[权權][码碼] | 助[记記][词詞]"""

# The name of the group that matches is the label's `Sort`.
_LABEL = lazy_regex(
    rf"""(?: (?P<password> {PASSWORD} | (?<=[_.])pass | (?-i: (?<=[a-z])Pass | PASS(?==) | PW(?==) )
            | security\ (?:answer|question) | memorable\ word | 密保答案 )
        | (?P<key> (?:api|access|private|secret|app|auth|master|encryption|signing|account|licen[cs]e)[ _-]?key
            | secret | token | [密秘私][钥鑰] | 令牌 )
        | (?P<pin> (?<![a-z])(?:pin(?:\ ?(?:code|number|[码碼]))?|cvv|cvc) )
        | (?P<loose> (?<![a-z])pass | (?<=_)(?:key|auth) )
        | (?P<login> (?<![a-z])(?:credentials|creds|login) ) )
    (?:_(?:prod|dev|test|staging|live|old|new|base|\d+))? (?:(?<![a-z])|(?![a-z]))""",
    re.IGNORECASE | re.VERBOSE,
)

_OTHER_SENSE = lazy_regex(
    r"""(?: \b(?:bus|ski|rail|train|boarding|season|day|gym|parking|annual|travel|museum)\ pass
    | \b(?:public|primary|foreign|sort|partition|cache|s3|object|project|issue|host|idempotency)\ keys?
    | \b(?:get|edit|describe|delete)\ secrets?
    | (?:[财財]富|流量|摩斯|摩[尔爾]斯|芬奇|基因|[遗遺][传傳]|成功|幸福|[长長][寿壽])的?密[码碼] )$""",
    re.IGNORECASE | re.VERBOSE,
)

# "The password for the guest network (5 GHz) is now …"
_OF_WHAT = r"(?:[ ](?:for|to|of|on|at|in|I|we|that)(?:[ ][\w'’.@-]{1,40}){1,12}?)??"
_OF_WHAT += r"(?:[ ]?[(（][^()（）\n]{1,30}[)）]|,[^,.\n]{1,30},)?"
_ADVERBS = (
    r"(?:[ ](?:now|still|just|also|[a-z]{3,12}ly(?=[ ][!-~]*\d)|actually|simply|currently|probably|literally|always"
    r"|(?:re)?set[ ]to|changed[ ]to|the[ ]word))*"
)
_IS = r"(?:['’]s|[ ](?:is|was|are|will[ ]be|should[ ]be|remains|(?:has[ ](?:been[ ])?)?(?:changed|(?:re)?set)[ ]to))"
_IS_ZH = (
    r"(?:我们?|已经?|现在|現在|目前|默认|預設|一直|好像|应该|统一|[还還也就都被给刚又])*"
    r"(?:[是为為係]|(?:修?改|更?[换換]|[设設][置定]?|重置|变)[成为為]了?|叫|就用)(?:[大小][写寫]的?)?"
)
_ASSIGNS = lazy_regex(r"""(?:["']|\*\*)?[ \t]{0,3}(?:=>|:=|=(?!=)|:(?!:))(?:\*\*(?=[ ]))?[ \t]{0,3}|>(?=[^<\s]+</)""")
_STATES = lazy_regex(
    rf"""{_OF_WHAT} (?:\*\*)? (?: {_IS}{_ADVERBS} (?:[ ]?[:：]\s{{0,3}}|[ ]) | [ ]?{_IS_ZH}(?:[ ]?[:：]\s{{0,3}}|[ ]?)
        | [ ]?[:：＝](?:\*\*)?\s{{0,3}} | [ ][-–—→][ ] )""",
    re.IGNORECASE | re.VERBOSE,
)
_CHANGED_TO = lazy_regex(rf"{_OF_WHAT}[ ](?:to|as)[ ]", re.IGNORECASE)  # after `_CHANGING` and the label
_CHANGING = lazy_regex(r"\b(?:chang|updat|switch|(?:re)?set|rotat)\w*(?: [\w'’-]+){0,4} $", re.IGNORECASE)
_BESIDE = lazy_regex(r"[,，]?[ \t]{0,3}")
_USING = lazy_regex(r"\b(?:with|using|use|try)(?: the)? $", re.IGNORECASE)

_FLAG = lazy_regex(r"(?<![\w-])--(?:\w+-)*$")  # the label ends an option's name
_BEFORE_ARGUMENT = lazy_regex(r"[ \t]{1,3}(?=[^\s-])")
_ASKING = lazy_regex(r"\b(?:what|which|whose)(?: [\w-]+)? $", re.IGNORECASE)
_ACCOUNT = lazy_regex(r"\b(?:user(?:name)?|login|account|ssid|wi-?fi)\b.*[\s,/]$|账号|帳號|用户名", re.IGNORECASE)
_NAME_IN_PAIR = lazy_regex(r"[\w.@-]{2,40}(?: / |/(?![^\s/]*/)|[:：](?!/))", re.ASCII)  # "bob / "
_BOTH_LABELS = lazy_regex(
    r"(?:(?:user ?name|user|login) (?:and|&) |(?:账号|帳號|账户|用户名)[和与及、]?)$", re.IGNORECASE
)
_NAME_IN_LIST = lazy_regex(r"[\w.@-]{2,40}(?: and |, | ?[和，、] ?| (?=\w))", re.ASCII)  # "bob and "

# "… is my password", 用 … 做密码
_VALUE_FIRST = lazy_regex(
    r"(?<![!-~])(?P<value>[!-~]{4,})"
    r"(?:[ ](?:is|was|as)[ ](?:my|our|the|his|her|their|your)(?:[ ][\w'’-]+){0,3}[ ]"
    r"|[ ]?(?:就?是|作?为|[做当當]作?|这个|這個)[^\s，。,；？！]{0,8}[ ]?)$"
)
_OPENS_CLAUSE = lazy_regex(r"(?:^|[\n.!?。，：用]|\b(?:[Uu]se|that)) ?$")
_ENDS_PHRASE = lazy_regex(r"[ ]*(?:$|[\n.,;!，。；！了吧]|登[录陆入]|(?:for|to|on|now|and)\b)")
_ASKS_FOR_IT = lazy_regex(r"[?？]|请|請|告诉|\b(?:please|send|tell|give|enter|paste|need)\b", re.IGNORECASE)


def find(text: str) -> Iterator[tuple[str, int, int]]:
    for label in _LABEL.finditer(text):
        window = max(label.start() - _BEFORE_CHARS, 0)
        before, after = text[window : label.start()], text[label.end() : label.end() + _AFTER_CHARS]
        if means_something_else(label):
            continue
        for kind, start, end in _following(label, before, after):
            # A value that fills the window goes on beyond it.
            rest = values.VISIBLE.match(text, label.end() + end) if end == _AFTER_CHARS else None
            yield kind, label.end() + start, rest.end() if rest else label.end() + end
        if label["password"] and _ENDS_PHRASE.match(after) and (first := _VALUE_FIRST.search(before)):
            may_be_word = _OPENS_CLAUSE.search(before[: first.start()]) is not None
            if values.is_password(first["value"], may_be_word=may_be_word):
                yield "statement", window + first.start("value"), window + first.end("value")


def means_something_else(label: re.Match[str]) -> bool:
    """As in "bus pass", "primary key" and 财富密码."""
    return _OTHER_SENSE.search(label.string, max(label.start() - _QUALIFIER_CHARS, 0), label.end()) is not None


def is_answer_to(question: str, word: str) -> bool:
    end = question[-_AFTER_CHARS:]
    asked = _ASKS_FOR_IT.search(end) and any(label["password"] or label["pin"] for label in _LABEL.finditer(end))
    return bool(asked and values.VISIBLE.fullmatch(word) and values.is_password(word, may_be_word=False))


def _sort_of(label: re.Match[str], before: str) -> Sort:
    """The word "pass" may mean a ticket, so it is a password only where it comes with a user name."""
    if label[0].lower() == "pass" and _ACCOUNT.search(before):
        return "password"
    return cast(Sort, label.lastgroup)


def _following(label: re.Match[str], before: str, after: str) -> Iterator[tuple[str, int, int]]:
    """The secrets after a label, as places in `after`."""
    sort, assigns = _sort_of(label, before), _ASSIGNS.match(after)
    if assigns and (end := values.assigned(sort, after, assigns.end(), link=assigns[0])):
        yield "assignment", assigns.end(), end
        return
    states = _STATES.match(after) or (_CHANGED_TO.match(after) if _CHANGING.search(before) else None)
    if states:
        start = states.end()
        if sort in ("login", "password") and (second := _after_user_name(before, after, start)):
            yield "statement", *second
        if span := values.stated(sort, after, start, may_be_words=not _ASKING.search(before)):
            yield "statement", *span
    elif _FLAG.search(before) and (gap := _BEFORE_ARGUMENT.match(after)):
        if end := values.assigned(sort, after, gap.end(), link="="):
            yield "flag", gap.end(), end
    elif (beside := _BESIDE.match(after)) and not assigns:
        # A Latin word stands out in a Chinese sentence, and so does one that follows a user name.
        expected = not label[0].isascii() or _ACCOUNT.search(before) or _USING.search(before)
        may_be_word = bool(expected) and not beside[0].strip()
        if span := values.beside(sort, after, beside.end(), may_be_word=may_be_word):
            yield "statement", *span


def _after_user_name(before: str, after: str, start: int) -> values.Span | None:
    """As in "the login is bob / …" and "user name and password are bob and …"."""
    name = _NAME_IN_PAIR.match(after, start)
    if not name and _BOTH_LABELS.search(before) and values.stated("password", after, start, may_be_words=True):
        name = _NAME_IN_LIST.match(after, start)
    return values.stated("password", after, name.end(), may_be_words=" " in name[0]) if name else None
