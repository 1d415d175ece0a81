"""Knows a secret by its topic: near talk of a password, a word that looks like no word is the password.

The less a word looks like one, the more its place has to say so. "Falcon77!" is taken anywhere near, "falcon77" unless
the sentence uses it as a name, and "4821" only where a value is due. Each topic is looked at within a window of fixed
size, so the time is linear in the text.
"""

import re
from collections.abc import Iterator

from hermes_memory_os.text import secret_values as values
from hermes_memory_os.text import secret_words as words
from hermes_memory_os.text.secret_labels import PASSWORD, means_something_else
from hermes_memory_os.text.secret_values import Span

_BEFORE_CHARS, _AFTER_CHARS, _NEXT_TO_CHARS = 80, 200, 60
_FLAGS = re.IGNORECASE | re.VERBOSE

_TOPIC = re.compile(
    rf"""(?P<url> ://[!-~]+ ) | (?: (?P<password> (?:{PASSWORD})s? | [账帳]密 )
    | (?P<pin> (?<![a-z])(?:pins?(?:\ ?(?:code|number|[码碼]))? | puk | cvv2? | cvc) | [锁鎖]屏 )
    | (?P<code> (?<![a-z])(?: t?otp | 2fa | mfa | authenticator | safe\ comb(?:o|ination)
            | unlocks?(?=\ with) | code\ to\ unlock
            | (?:recovery|backup|verification|security|auth\w*|one-time|login|unlock|alarm|sms|2fa|mfa)\ codes?
            | (?:recovery|product|licen[cs]e|activation)\ keys? )
        | (?:[验驗][证證]|安全|[备備]用|恢[复復]|激活|[动動][态態])[码碼] | 解[锁鎖][码碼]? )
    | (?P<key> (?<![a-z])(?:keys?|tokens?|secret|pass|auth|master)(?!\ (?!(?:is|was|it|its|for|to|of|on|I)\b)[a-z])
        | [密秘][钥鑰] | 令牌 )
    | (?P<login> (?<![a-z])(?: (?:log|sign)(?:s|g?ed|g?ing)?[ -]?(?:in(?:to)?|on)s? | cred(?:ential)?s? | locked
            | decrypt | gets?\ in(?:to)? )
        | 登(?:[录陆入錄]|不[上进進]) )
    | (?P<account> (?<![a-z])(?: account | user(?:\ ?name|(?=[:=])) | root | admin | ssh | vpn | wi-?fi | router )
        | (?<=\w)@[\w-]{{1,40}}(?:\.[a-z]{{2,20}}){{1,3}}
        | [账帳][号號户戶] | 用[户戶]名 | [无無][线線]网? | [热熱][点點] | 路由器 | 服[务務]器 | [后後]台 | 解[压壓] ) )
    (?:(?<![a-z])|(?![a-z]))""",
    _FLAGS,
)
# A password manager and a 密码本 are things, with makes and prices.
_COMPOUND = re.compile(
    r"""[_(\[] | \.\w | [ -](?:manager|polic|hash|hint|field|length|rule|generator|page|form|reset\b(?!\ to))
    | [学學本箱器框] | [锁鎖](?![是为為：:]|的?密) | 管理 | 策略 | [规規][则則] | [长長]度 | 算法 | 提示""",
    _FLAGS,
)

# What stands just before a word.
_IS = r"""["']?(?:\ is|'s|[是为為叫]|\ ?[:：=])?\ ?["'“「`]?$"""
_IS_A_REFERENCE = re.compile(
    rf"(?:\b(?:ticket|case|number),?|[单單编編型机機][号號]|[号號][码碼]|[电電][话話]){_IS}", _FLAGS
)
_IS_A_NAME = re.compile(
    rf"""(?: (?<![a-z])(?:user(?:\ ?name)?|login|account|id|ssid|network|wi-?fi|name[ds]?|called|as|host|server|model
        |handle|e-?mail|room|number|code|branch|version|plan|-u) | [号號名叫户戶称稱箱] | 名字 | 网络 ){_IS}""",
    _FLAGS,
)
_USES_AS_NAME = re.compile(
    r"""(?: \b(?:the|an?|my|our|your|his|her|their|this|that|for|on|in|into|at|of|by|via|per|about
        |ask|call|see|buy|bought|(?:go|goes|went|sent|texted)\ to)
    | [在给給到找问問打] | [买買换換装裝][了个個台]* )\ ?$""",
    _FLAGS,
)
_OPENS = r"""[ \n"'`*“‘「『【(（]*$"""
_ENTERING = r"\b(?:with|use[ds]?|using|try|tried|type[ds]?|enter(?:ed)?|put|picked|chose)|[用输輸入填试試]"
_ENTERS = re.compile(rf"(?:{_ENTERING}|(?:^|\w)\ /){_OPENS}", _FLAGS)
_ANNOUNCES = re.compile(
    rf"""(?: {_ENTERING} | \b(?:is|are|was|were|be|its|to|now|still|set|got) | ['’]s
    | [是为為係成做了个個位] | [设設改换換]的 | [,，:：=＝→—–] | -> | \ - | ^ ){_OPENS}""",
    _FLAGS,
)
_TYPES = re.compile(rf"(?:\b(?:type[ds]?|enter)|[输輸填]入?|open\ it\ with){_OPENS}", _FLAGS)
_FOLLOWS_A_USER = re.compile(r"[^\n]{0,30}?(?:[:：是]| is| are) ?[\w.@-]{2,40}(?: and |[ /:]|, ?|，)", re.ASCII)
_COMPLETES_A_PAIR = re.compile(r"(?:[:： ] ?[\w.-]{2,40} )? ?/ ?", re.ASCII)
_GOES_ON = re.compile(r"""["'`”」]?[ ,，、/]*(?:and|or|then|to|&|[和或跟]者?|[改换換]?[成为為到]了?)?[ "'`“「]*""")

# What stands just after it.
_ENDS_VALUE = re.compile(
    r"""$ | [^\w ] | [^ -~] | \ (?: [^a-z] | $ | (?:and|or|but|so|if|as|then|now|not|i|for|on|in|at|to
        |with|from|until|unless|since|because|which|again|instead|btw|lol|please|thanks|today|yesterday|last|this
        |apparently|gets|works|should)\b )""",
    _FLAGS,
)
_OWNS_WHAT_FOLLOWS = re.compile(
    r" ?(?:的|[上里裡]|['’]s|型[号號]|(?:[\w-]+ )?(?:pass|pw|pin|login|account|wi-?fi)|密[码碼])", re.I
)
_COUNTS = re.compile(r" ?(?:[位天年月日次个個元块塊万号號室分秒条米小%]|(?:[a-z]+s|usd|eur|rmb|yuan)\b)")
_IS_REPLACED = re.compile(r" to \d{4}| ?[改换換][成为為到]")
_POINTS_AHEAD = re.compile(
    r"""["'`”」]?[ ,，.。—-]* (?: [(（]
    | (?:is|was|as|(?:that|it)(?:['’]?s|\ is))\ (?:my|our|the|your|his|her)(?:\ [\w'’-]+){0,3}[ ]
    | [这這那]?个?就?是[^，。,；]{0,10} )""",
    _FLAGS,
)

_CLAUSE_END = re.compile(r"[,，;；。！？\n]|[.!?] | (?:and|but|so|because|since|when|if) ")
# A clause of these words alone has no subject of its own: "…, it's now", "…, the new one is", ……，现在换成了
_REFERS_BACK = re.compile(
    r"""(?: [\W\d_] | \b(?:it|its|s|that|which|they|re|here|i|we|ve|he|she|the|a|my|one|ones|new|old|current
        |temp\w*|default|is|are|was|be|been|has|have|should|might|think|now|still|just|again|to|changed|reset|set
        |made|use|try|type|enter|same|as|before|btw|ok|so|like|please|fyi|actually)\b
    | [我他她它们就也还還都又才刚剛已经經现現在目前新旧舊老原来來初始默认認]
    | [的是为為係改换換设設置成了个個用输輸入试試应應该該好像] )*+""",
    _FLAGS,
)
# Where even a plain word is the password: "…, the new one is …", and in Latin letters after ……居然是
_GIVES_A_WORD = re.compile(
    r"""(?:\b(?:new\ one(?:\ is|'s)|(?:it'?s|it\ is)\ now|now\ it'?s|(?:changed|(?:re)?set)\ it\ to)[ ]
    | (?<!用的)[是为為成]了?[：:]?\ ?|新的\ ?) ["“「]?$""",
    _FLAGS,
)
_ENDS_SENTENCE = re.compile(r"""["”」]? ?(?:$|[\n.,!，。！；了吧啊哈哦呀])""")
_YEAR = re.compile(r"(?:19|20)\d\d")


def find(text: str) -> Iterator[Span]:
    for found in words.by_shape_alone(text):
        lead = _lead(text, found.start())
        if not (_IS_A_NAME.search(lead) or _USES_AS_NAME.search(lead)):
            yield found.span()
    kinds: dict[str | None, list[re.Match[str]]] = {}
    for topic in _TOPIC.finditer(text):
        if not (topic["url"] or _COMPOUND.match(text, topic.end()) or means_something_else(topic)):
            kinds.setdefault(topic.lastgroup, []).append(topic)
    for topics in kinds.values():
        # Where the topic comes up again, that mention takes over.
        ends = [0, *(topic.end() for topic in topics), len(text)]
        for topic, previous_end, next_end in zip(topics, ends, ends[2:], strict=False):
            yield from _before(topic, text, max(topic.start() - _BEFORE_CHARS, previous_end))
            yield from _after(topic, text, min(topic.end() + _AFTER_CHARS, next_end))


def _lead(text: str, start: int) -> str:
    return text[max(start - _NEXT_TO_CHARS, 0) : start]


def _before(topic: re.Match[str], text: str, window: int) -> Iterator[Span]:
    """As in "I use … for all my passwords" and "… is your verification code"."""
    if topic.lastgroup == "key":
        return
    previous = None
    for word, start, end in words.between(text, window, topic.start()):
        if (window and start == window) or end > topic.start() or "\n" in text[end : topic.start()]:
            continue
        lead, is_named = _lead(text, start), _POINTS_AHEAD.fullmatch(text, end, topic.start())
        if words.is_number(word):
            is_secret = bool(is_named) and topic.lastgroup not in ("login", "account") and not _YEAR.fullmatch(word)
        elif not words.looks_made_up(word):
            continue
        elif words.is_unmistakable(word):
            is_secret = bool(is_named or (topic["password"] and ":" in lead[-2:])) or not _IS_A_NAME.search(lead)
        else:
            is_entered = _ENTERS.search(lead) or (previous and _GOES_ON.fullmatch(text, previous, start))
            is_likely = is_entered and not word.isupper() and not _OWNS_WHAT_FOLLOWS.match(text, end)
            is_secret = bool((topic["password"] and is_named) or (is_likely and _is_for(topic, text, end)))
        if is_secret:
            previous = end
            yield start, end


def _is_for(topic: re.Match[str], text: str, end: int) -> bool:
    """What is used near a password is one. Near a login, only what is used to log in."""
    return bool(topic["password"] or (topic["login"] and text[end : topic.start()] == " to "))


def _after(topic: re.Match[str], text: str, limit: int) -> Iterator[Span]:
    previous = None
    for word, start, end in words.between(text, topic.end(), limit):
        if text.count("\n", topic.end(), start) > 1:
            return
        between, after = text[topic.end() : start], text[end : end + _NEXT_TO_CHARS]
        if words.looks_made_up(word) or (words.is_number(word) and not _COUNTS.match(after)):
            is_next_in_list = previous is not None and _GOES_ON.fullmatch(text, previous, start)
            is_secret = bool(is_next_in_list) or _is_secret(topic.lastgroup or "", between, word, after)
        else:
            is_secret = bool(topic["password"]) and _is_plain_password(between, word, after)
        if is_secret:
            previous = end
            yield start, end


def _is_on_topic(between: str) -> bool:
    *earlier, clause = _CLAUSE_END.split(between)
    return not earlier or _REFERS_BACK.fullmatch(clause) is not None


def _is_plain_password(between: str, word: str, after: str) -> bool:
    if not (len(word) >= 6 and word.isalpha() and word.islower() and _ENDS_SENTENCE.match(after)):
        return False
    if between.startswith("的"):  # 要改密码的软件是…
        return False
    is_given = _GIVES_A_WORD.search(between) and not _IS_A_NAME.search(between) and _is_on_topic(between)
    return bool(is_given) and values.is_password(word, may_be_word=True)


def _is_secret(topic: str, between: str, word: str, after: str) -> bool:
    """`between` is the text from the topic to the word."""
    lead = between[-_NEXT_TO_CHARS:]
    *earlier, clause = _CLAUSE_END.split(between)
    if _IS_A_REFERENCE.search(lead) or (_IS_A_NAME.search(lead) and (earlier or topic in ("login", "account"))):
        return False
    is_on_topic = _is_on_topic(between)
    stands_free = bool(_ENDS_VALUE.match(after)) and not (_USES_AS_NAME.search(lead) or _OWNS_WHAT_FOLLOWS.match(after))
    is_due = is_on_topic and stands_free and bool(_ANNOUNCES.search(lead))
    if words.is_number(word):
        is_year = _YEAR.fullmatch(word) and topic != "pin" and not lead.rstrip().endswith(("is", "是"))
        follows_a_colon = topic == "pin" and stands_free and lead.rstrip().endswith((":", "："))
        is_given = is_due or follows_a_colon or (is_on_topic and bool(_IS_REPLACED.match(after)))
        return topic in ("password", "pin", "code") and is_given and not is_year
    if topic == "key":
        is_code = lead.rstrip(' "`(').endswith(",") or after.startswith("(") or not set("-.").isdisjoint(word)
        return is_due and len(word) >= 8 and not (word.isupper() or is_code)
    if words.is_unmistakable(word):
        return True
    if topic in ("login", "account"):
        # One logs in with a password, but a router or an account "uses" all kinds of things.
        logs_in = topic == "login" and ((is_on_topic and _ENTERS.search(lead)) or _FOLLOWS_A_USER.fullmatch(between))
        is_entered = logs_in or _TYPES.search(lead) or _COMPLETES_A_PAIR.fullmatch(between)
        return stands_free and bool(is_entered) and not word.isupper()
    if topic == "password":
        has_another_subject = not is_on_topic and re.search(r"\b(?:is|are|was)\b|是", clause)
        return is_due or (stands_free and not word.isupper() and not has_another_subject)
    return topic == "code" and is_due and not _IS_A_NAME.search(lead.rstrip(",， "))
