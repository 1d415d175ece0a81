"""Knows a secret that no label marks, by adding up points for a word's look, the talk around it, and its place.

A word is a secret from `SURE` points on. "Sunflower73!" has them by its look alone, "Sunflower73" needs one more, and
"4821" has to stand where a PIN is expected. `lead` and `after` are the few characters on each side of the word.
"""

import re
from collections.abc import Iterator

from hermes_memory_os.base.lazy_regex import lazy_regex
from hermes_memory_os.text.secrets import appearance, values
from hermes_memory_os.text.secrets.appearance import SURE
from hermes_memory_os.text.secrets.topics import Gaps, Topics, is_on_topic
from hermes_memory_os.text.secrets.values import Span

_NEXT_TO_CHARS = 60
_FLAGS = re.IGNORECASE | re.VERBOSE

# The points of a topic while the sentence stays on it. Anywhere else nearby it has one less, but at least one.
_TALK = {"password": 3, "code": 3, "login": 2, "strength": 2, "key": 1, "pin": 1, "account": 1}

# What stands just before a word. After "my user name is" or 订单号, it is a name.
_IS = r"""["']?(?:\ is|\ was|'s|[是为為叫]|\ ?[:：=])?\ ?["'“「`]?$"""
_IS_A_NAME = lazy_regex(
    rf"""(?: (?<![a-z])(?: (?:user|id|ssid|(?:user|nick|sur|host|file)?name[ds]?|handle|(?:gamer)?tag|code|coupon|promo)
            (?:\ (?:for|on|at|in|of)(?:\ [\w'’]+){{1,3}}(?=\ is))?
        | (?:ticket|case|number),? | order | booking | tracking | ref(?:erence)? | serial | model | version | extension
        | called | as | room | branch | plan | file | folder | repo | project | table | class | function | variable
        | error | database | bucket | channel | team | author | maintainer | -u )
    | [号號名叫户戶称稱] | 名字 | [订訂][单單] | [号號惠换換请請扣][码碼] | [电電][话話] | 版本 | 文件[夹夾]? | 目[录錄]
    | 函[数數] | 分支 | [项項]目 ){_IS}""",
    _FLAGS,
)
# "My laptop is …" gives its make, and "my Discord is …" a handle, unless the word can only be a password.
_HAS_A_NAME = lazy_regex(
    rf"""(?: (?<![a-z])(?: login | account | network | wi-?fi | host | server | e-?mail | laptop | computer | pc | phone
        | tablet | printer | monitor | tv | camera | router | car | bike | watch | card | os | broker | band | game
        | insta(?:gram)? | twitter | tiktok | discord | github | gh | reddit | xbox | psn | me\ on\ \w+ )
    | [机機脑腦车車器卡板表] | 网络 | 微信 | 系[统統] | [软軟]件 | [游遊][戏戲] | [用买買装裝]的 ){_IS}""",
    _FLAGS,
)
# An article or a preposition makes it the name of a thing: "the …", "bought …", 买了…
_USES_AS_NAME = lazy_regex(
    r"""(?: \b(?:the|an?|my|our|your|his|her|their|this|that|for|on|into|at|by|via|per|ask|call|see|buy|bought
        |(?<!put\ )(?<!type\ )in|(?<!think\ )of|(?<!how\ )(?<!what\ )about|(?:go|goes|going|went|sent|texted)\ to)
    | [在给給到找问問打] | [买買换換装裝][了个個台]* )\ ?$""",
    _FLAGS,
)
_OPENS = r"""[ \n"'`*“‘「『【(（]*$"""
_USING = r"\b(?:with|use[ds]?|using|try|tried|trying|type[ds]?|enter(?:ed)?|put|picked|chose)|[用输輸入填试試按]"
_STATING = r"\b(?:is|are|was|were|be|its|now|still)|['’]s|[是为為係成]|[设設改换換][的了]|[:：→—–]|->|\ -"
_USES = lazy_regex(rf"(?:{_USING}){_OPENS}", _FLAGS)
_STATES = lazy_regex(rf"(?:{_STATING}|(?:chang|set|switch)\w*(?:\ [\w'’]+){{0,4}}\ to){_OPENS}", _FLAGS)
_ANNOUNCES = lazy_regex(rf"(?:{_USING}|{_STATING}|\b(?:to|set|got)|[做了个個位你,，=＝]|^){_OPENS}", _FLAGS)
# It is typed, or it follows a user name.
_IS_ENTERED = lazy_regex(
    rf"""(?: \b(?:(?:I|you|to|just|then|should|can|must|please)\ type|typed|typing|enter) | (?<![运運传傳])[输輸]入?
    | \w\ /\  | (?: \b(?:admin|root) | \w@[\w-]+\.[a-z.]+ | [账帳][号號][是：:\ ]?[\w.-]+
        | (?:(?:login|user)(?::|\ is)|username(?::|\ is)?)\ [\w.-]+ ) (?:\ and|\ with|\ ?[/:，]|\ ) ){_OPENS}""",
    _FLAGS | re.ASCII,
)
# A service that is not among the topics is known by having no article: "hulu is …", "Dad's ocado is …", 学习通 …
_NAMES_A_SERVICE = lazy_regex(
    r"""(?: (?:^|[\n,.;!?]\ |['’]s\ |\b(?:btw|and|remember|that)\ ) (?!it|this|that|there|here)[a-z]+ | \bone )\ is\ $
    | (?:^|[\s，。：]) [一-鿿A-Z]{0,6}[一-鿿][是\ ]\ ?$""",
    _FLAGS,
)
_ASKS_TO_KEEP = lazy_regex(r"\b(?:remember|forget|save this)\b|[记記][住下一着好]|[别別]忘", re.IGNORECASE)
_GOES_ON = lazy_regex(  # between one secret and the next
    r"""["'`”」]?[ ,，、/]{0,3}(?:and|or|then|to|&|[和或跟]者?|[改换換]?[成为為到]了?)?[ "'`“「]{0,3}"""
)
# Where even a plain word is the password: "…, the new one is …", and in Latin letters after ……居然是
_GIVES_A_WORD = lazy_regex(
    r"""(?:\b(?:new\ one(?:\ is|'s)|(?:it'?s|it\ is)\ now|now\ it'?s|(?:changed|(?:re)?set)\ it\ to)[ ]
    | (?<!用的)[是为為成]了?[：:]?\ ?|新的\ ?) ["“「]?$""",
    _FLAGS,
)

# What stands just after it.
_ENDS_VALUE = lazy_regex(  # anything but a word that it could describe
    r"""$ | [^\w ] | [^ -~] | \ (?: [^a-z] | $ | (?:and|or|but|so|if|as|then|now|not|i|he|she|we|it|its|for|on|in|at|to
        |with|from|until|unless|when|since|because|which|that|thats|again|instead|btw|lol|please|pls|thanks|today
        |yesterday|last|this|apparently|gets|works|should|all|no|like|remember|remind|save|keep|don|dont|everywhere
        |\w+\ enough|a\ (?:strong|good|safe))\b )""",
    _FLAGS,
)
_ENDS_SENTENCE = lazy_regex(r"""["”」]? ?(?:$|[\n.,!，。！；了吧啊哈哦呀])""")
_OWNS_WHAT_FOLLOWS = lazy_regex(  # "… login", …的
    r" ?(?:的|[上里裡]|['’]s|型[号號]|(?:[\w-]+ )?(?:pass|pw|pin|login|account|wi-?fi)|密[码碼]|=|\(\))", re.I
)
_COUNTS = lazy_regex(r" ?(?:[位天年月日次个個元块塊买買万号號室分秒条米小%]|(?:(?!was)[a-z]{2,}s|usd|eur|rmb|yuan)\b)")
_IS_REPLACED = lazy_regex(r" to \d{4}| ?[改换換][成为為到]")
_POINTS_AHEAD = lazy_regex(  # to a label that follows: "… is my password"
    r"""["'`”」]?[ ,，.。—-]* (?: [(（]
    | (?:is|was|as|(?:that|it)(?:['’]?s|\ is))\ (?:my|our|the|your|his|her)(?:\ [\w'’-]+){0,3}[ ]
    | [这這那]?个?就?是[^，。,；]{0,10} )""",
    _FLAGS,
)
_SPELLS_IT = lazy_regex(r"[ ,，(（]*(?:all (?:lower ?case|one word)|no spaces|(?:全部?|都是|首字母)[大小][写寫])")
_YEAR = lazy_regex(r"(?:19|20)\d\d")


def find(text: str) -> Iterator[Span]:
    topics, previous_end = Topics(text), None
    for word, start, end in appearance.between(text, 0, len(text)):
        if word.isalpha() and word.isascii() and len(word) < appearance.MIN_CHARS:
            continue
        lead, after = text[max(start - _NEXT_TO_CHARS, 0) : start], text[end : end + _NEXT_TO_CHARS]
        is_next_in_list = previous_end is not None and _GOES_ON.fullmatch(text, previous_end, start)
        if appearance.is_number(word) and not _COUNTS.match(after):
            is_secret = is_next_in_list or _is_secret_number(word, after, *topics.around(start, end))
        elif look := appearance.points(word):
            is_secret = is_next_in_list or _is_secret_word(look, lead, after, *topics.around(start, end))
        elif word.isalpha() and word.islower() and (_ENDS_SENTENCE.match(after) or _SPELLS_IT.match(after)):
            is_secret = _is_plain_password(word, lead, after, topics.around(start, end)[0].get("password", ""))
        else:
            continue
        if is_secret:
            previous_end = end
            yield start, end


def _is_secret_word(look: int, lead: str, after: str, earlier: Gaps, later: Gaps) -> bool:
    if _POINTS_AHEAD.fullmatch(later.get("password", "")):
        return True
    on_topic = {kind for kind, gap in earlier.items() if is_on_topic(gap)}
    is_expected = not on_topic.isdisjoint(("password", "code", "key"))
    # In "the backup code is", "code" is the topic, and not the name of a voucher.
    if _IS_A_NAME.search(earlier.get("code", lead)) or (look < SURE and not is_expected and _HAS_A_NAME.search(lead)):
        return False
    talk = max((_TALK[kind] if kind in on_topic else max(_TALK[kind] - 1, 1) for kind in earlier | later), default=0)
    if _USES_AS_NAME.search(lead) or _OWNS_WHAT_FOLLOWS.match(after):
        place = -3
    elif _IS_ENTERED.search(lead) or _SPELLS_IT.match(after):
        place = 2 if talk else 1
    elif not _ENDS_VALUE.match(after):
        place = 0 if look == SURE else -1
    elif _USES.search(lead):
        # One logs in with a password, but a router or a person "uses" all kinds of things.
        logs_in = "login" in on_topic or later.get("login") in ("", " ", " to ")
        place = 2 if logs_in or is_expected or "password" in earlier | later else 0
    elif is_expected or not (lead + after).strip():
        place = 1 if _ANNOUNCES.search(lead) or " " in earlier.values() else 0
    elif _NAMES_A_SERVICE.search(lead) and _ASKS_TO_KEEP.search(lead + after):
        place = 2
    elif _NAMES_A_SERVICE.search(lead):
        place = 1 if talk or _STATES.search(lead) else 0
    else:
        # All kinds of things have a name such as "Aurora2025", so "is" alone says nothing.
        place = 1 if talk and _STATES.search(lead) else 0
    return look + talk + place >= SURE


def _is_secret_number(number: str, after: str, earlier: Gaps, later: Gaps) -> bool:
    """A number has no look of its own, so it has to be what the talk is about."""
    for kind in ("password", "pin", "code"):
        if _POINTS_AHEAD.fullmatch(later.get(kind, "")) and not _YEAR.fullmatch(number):
            return True
        gap = earlier.get(kind)
        if gap is None or _IS_A_NAME.search(gap):
            continue
        if _YEAR.fullmatch(number) and kind == "password" and not gap.rstrip().endswith(("is", "是")):
            continue
        stands_free = _ENDS_VALUE.match(after) and not (_USES_AS_NAME.search(gap) or _OWNS_WHAT_FOLLOWS.match(after))
        if is_on_topic(gap) and ((stands_free and _ANNOUNCES.search(gap)) or _IS_REPLACED.match(after)):
            return True
        if kind == "pin" and stands_free and gap.rstrip().endswith((":", "：")):
            return True
    return False


def _is_plain_password(word: str, lead: str, after: str, gap: str) -> bool:
    """`gap` is the text since the last talk of a password."""
    if _SPELLS_IT.match(after):
        is_given = _STATES.search(lead) and not _HAS_A_NAME.search(lead)
    else:
        is_given = _GIVES_A_WORD.search(gap) and is_on_topic(gap) and not gap.startswith("的")  # 要改密码的软件是…
    return bool(is_given) and not _IS_A_NAME.search(lead) and values.is_password(word, may_be_word=True)
