"""Finds talk that makes a secret likely nearby: of passwords, PINs, codes, keys, logging in or accounts."""

import re
from bisect import bisect_left
from functools import cached_property

from hermes_memory_os.base.lazy_regex import lazy_regex
from hermes_memory_os.text.secrets.labels import PASSWORD, means_something_else

_EARLIER_CHARS, _LATER_CHARS = 200, 80

# The code of a door or a locker is left out: a household tells it to its guests, and expects it to be remembered.
_LOCK = r"(?:safe|phone|ipad)"
_TOPIC = lazy_regex(
    rf"""(?P<url> ://[!-~]+ ) | (?:
      (?P<password> (?:{PASSWORD})s? | [账帳]密 | (?:bitwarden|lastpass|keepass|vault)\ master )
    | (?P<pin> (?<![a-z])(?:pins?(?:\ ?(?:code|number|[码碼]))? | puk | cvv2? | cvc) | [锁鎖]屏 )
    | (?P<code> (?<![a-z])(?: (?:t?otp|2fa|mfa|authenticator)(?:\ code)? | unlocks?(?=\ (?:with|is))
            | (?:recovery|backup|verification|security|auth\w*|one-time|login|unlock|access|sms)\ codes?
            | (?:recovery|product|licen[cs]e|activation)\ keys? | code\ to\ unlock
            | {_LOCK}(?:['’]s)?\ (?:code|comb(?:o|ination))
            | (?:code|comb(?:o|ination))(?=\ (?:for|to|on)(?:\ [\w'’]+){{0,3}}\ {_LOCK}\b)
            | safe(?=\ is\ [\d-]{{4}}) )
        | (?:[验驗][证證]|安全|[备備]用|恢[复復]|激活|[动動][态態])[码碼] | 解[锁鎖][码碼]?
        | 保[险險][柜箱櫃](?=[码碼是：:]|\ ?\d) | [开開][机機](?=要?[输輸按])
        | wi-?fi(?=是\d{{8}}) )
    | (?P<key> (?<![a-z])(?:keys?|tokens?|secret|pass|auth)(?!\ (?!(?:is|was|it|its|for|to|of|on|I)\b|[a-z]+\d)[a-z])
        | [密秘][钥鑰] | 令牌 )
    | (?P<login> (?<![a-z])(?: (?:log|sign)(?:s|g?ed|g?ing)?[ -]?(?:in(?:to)?|on)s? | cred(?:ential)?s? | locked
            | (?:de|en)crypt(?:ed)? | (?:gets?|got)\ (?:you\ |me\ )?in(?:to)? | opens?(?=(?:\ it)?\ with) )
        | 登(?:[录陆入錄]|不[上进進]) | 解[开開] )
    | (?P<strength> (?<![a-z])(?: strong(?:er)? | weak | (?:secure|safe|long)\ enough | crack(?:ed)? | guessable )
        | [够夠](?:安全|[强強]|[复複][杂雜]) | 安全[吗嗎] | [强強]度 | 破解 )
    | (?P<account> (?<![a-z])(?: acc(?:oun)?t | user(?:\ ?name|(?=[:=])) | root | admin | ssh | vpn | wi-?fi | router
            | typ(?:ed|ing) | unlock | hacked | (?:e-?|g|hot)mail | outlook | icloud | apple\ id | bank(?:ing)? | portal
            | netflix | disney | spotify | amazon | ebay | paypal | facebook | steam | nas )
        | (?<=\w)@[\w-]{{1,40}}(?:\.[a-z]{{2,20}}){{1,3}}
        | [账帳][号號户戶] | 用[户戶]名 | [无無][线線]网? | [热熱][点點] | 路由器 | 服[务務]器 | [后後]台 | 解[压壓]
        | [邮郵]箱 | [开開][机機] | 淘[宝寶] | 京[东東] | 支付[宝寶] | [网網][盘盤银銀] | [会會][员員] ) )
    (?:(?<![a-z])|(?![a-z]))""",
    re.IGNORECASE | re.VERBOSE,
)
# A password manager and a 密码本 are things, with makes and prices.
_COMPOUND = lazy_regex(
    r"""[_(\[] | \.\w | [ -](?:manager|polic|hash|hint|field|length|rule|generator|page|form|reset\b(?!\ to))
    | [学學本箱器框] | [锁鎖](?![是为為：:]|的?密) | 管理 | [页頁]面 | 策略 | [规規][则則] | [长長]度 | 算法 | 提示""",
    re.IGNORECASE | re.VERBOSE,
)

_CLAUSE_END = lazy_regex(r"[,，;；。！？\n]|[.!?] | (?:and|but|so|because|since|when|if) ")
# A clause of these words alone has no subject of its own: "…, it's now", "…, the new one is", ……，现在换成了
_REFERS_BACK = lazy_regex(
    r"""(?: [\W\d_] | \b(?:it|its|s|that|which|they|re|here|i|we|ve|he|she|the|a|my|one|ones|new|old|current
        |temp\w*|default|is|are|was|be|been|has|have|should|might|think|now|still|just|again|to|changed|reset|set
        |made|use|try|type|enter|same|as|before|btw|ok|so|like|please|fyi|actually)\b
    | [我他她它们就也还還都又才刚剛已经經现現在目前新旧舊老原来來初始默认認]
    | [的是为為係改换換设設置成了个個用输輸入试試应應该該好像] )*+""",
    re.IGNORECASE | re.VERBOSE,
)

# For each kind of topic, the text between a word and the nearest mention on one side of it.
Gaps = dict[str, str]


class Topics:
    def __init__(self, text: str) -> None:
        self._text = text

    @cached_property
    def _mentions(self) -> list[re.Match[str]]:
        """Most texts have no word that could be a secret, and are never read for these."""
        text = self._text
        return [
            mention
            for mention in _TOPIC.finditer(text)
            if not (mention["url"] or _COMPOUND.match(text, mention.end()) or means_something_else(mention))
        ]

    def around(self, start: int, end: int) -> tuple[Gaps, Gaps]:
        """The gaps before and after a word. An earlier mention may be on the line above, a later one not below."""
        text, earlier, later = self._text, Gaps(), Gaps()
        first = bisect_left(self._mentions, start - _EARLIER_CHARS, key=re.Match.end)
        last = bisect_left(self._mentions, end + _LATER_CHARS, key=re.Match.start)
        for mention in self._mentions[first:last]:
            if mention.end() <= start and text.count("\n", mention.end(), start) <= 1:
                earlier[mention.lastgroup or ""] = text[mention.end() : start]
            elif mention.start() >= end and "\n" not in text[end : mention.start()]:
                later.setdefault(mention.lastgroup or "", text[end : mention.start()])
        return earlier, later


def is_on_topic(gap: str) -> bool:
    """Whether the text since a mention is still about it: it is the same clause, or ends in one that refers back."""
    *earlier, clause = _CLAUSE_END.split(gap)
    return not earlier or _REFERS_BACK.fullmatch(clause) is not None
