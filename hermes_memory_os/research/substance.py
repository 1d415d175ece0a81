"""Tells a page that says something from one that only holds a question's words: a bot check, an echo, a word list."""

import re

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.text.normalise import HAN, fold
from hermes_memory_os.text.stopwords import STOPWORDS

# In UTF-8. A longer page that speaks of such a check has something else to say too.
_BOT_CHECK_BYTES = 2000
_BOT_CHECK = re.compile(
    r"(?:verif|confirm|prov|check|mak\w+ sure)\w*(?: that| if)? you(?: are|'re|’re)(?: not)?(?: an?)?(?: real)? "
    r"(?:human|robot|bot|person)|(?:are you|i'm not|i am not) an? (?:robot|bot|human)|human verification|captcha"
    r"|(?:checking|verifying) (?:your browser|your connection|if the site connection)|security of your connection"
    r"|complete the (?:security )?(?:check|challenge)|press (?:and|&) hold (?:the button )?to (?:confirm|continue)"
    r"|(?:unusual|automated|suspicious) (?:traffic|requests|activity) from|enable javascript and cookies|ray id"
    r"|\byou (?:\w+ ){0,3}(?:be|are|like) (?:using )?(?:an? )?"
    r"(?:(?:ro)?bot|automat\w+ (?:software|program|tool|script))\b"
    r"|\b(?:slide|drag) the (?:puzzle|slider)|[你您].{0,6}是(?:机器|自动[化程]|爬虫)|(?:完成|拖动).{0,4}拼图"
    r"|人机(?:身份)?验证|(?:完成|进行|通过)(?:下方|以下)?的?(?:安全)?验证(?:后|以|[,。!]|$)|(?:拖动|按住).{0,4}滑块"
    r"|[你您](?:是真人|是人类|不是机器人)|(?:访问|请求)(?:过于频繁|异常)|异常(?:流量|访问)|正在(?:检查|验证)[你您]的浏览器"
)
# In the footer of a page that was shown.
_PROTECTION_NOTICE = re.compile(r"(?:protected|secured|powered) by \w*captcha|[受由] ?\w*captcha.{0,6}保护")
_ABOUT_BOT_CHECKS = re.compile(
    r"captcha|cloudflare|turnstile|\b(?:ro)?bots?\b|\bscrap|\bcrawl|rate.limit|验证|滑块|爬虫|机器人|限流"
)
# What a site says of the visit, in place of what was asked for.
_ABOUT_THE_VISIT = re.compile(
    r"\b(?:sign|log) ?in to (?:see|view|read|continue|find)|subscribe to (?:see|view|read|continue)|you searched for"
    r"|\byour (?:search|query|request for)\b|\b(?:no|search|showing|0) results\b"
    r"|\b(?:page|nothing) (?:was )?(?:not )?found"
    r"|access (?:is )?denied|please wait|one moment|just a moment|(?:be|being) redirected|enable javascript"
    r"|登录后(?:可|才|即可)?(?:查看|阅读|继续)|请先?登录|搜索结果|[你您]搜索的|(?:没有|未)找到.*(?:结果|内容)|页面不存在"
    r"|请稍[候后等]|正在跳转"
)
# The page speaks of itself, or of how to get at it: "the warranty page has been removed".
_ABOUT_THE_PAGE = re.compile(
    r"\b(?:page|article|content|document|post|link|listing)\b[^,.]{0,40}?\b(?:removed|deleted|moved|withheld|blocked"
    r"|expired|missing|gone|restricted|unavailable|(?:not|no longer|n't) (?:be )?(?:available|exists?|found|shown|here)"
    r"|(?:will|to) load|is (?:loading|next))\b|\b(?:can't|cannot|couldn't|could not) (?:find|show|load) .{0,60}\bpage\b"
    r"|(?:页面|网页|文章|内容|链接)[^,。]{0,6}(?:删除|移除|拦截|屏蔽|下线|失效|过期|不存在|不可|无法|找不到|走丢|维护|加载)"
)
_NAMES_A_PAGE = re.compile(
    r"\b(?:pages?|articles?|content|documents?|posts?|links?|listings?|http|40\d)\b|页|文章|链接"
)
_WAY_IN = re.compile(
    r"^(?:please )?(?:slide|drag|click|tap|press|tick|select|solve|enter|accept|allow|disable|register|pay|install)\b"
    r".*\bto (?P<verb>open|see|view|read|access|unlock|continue|proceed|reach)\b"
    r"|(?:即可|才能|方可)(?P<zh>查看|访问|阅读)"
)
_HAN_RUN = re.compile(f"[{HAN}]+")
_WORD = re.compile(f"[^\\W_{HAN}]+")
_SEPARATOR = re.compile(rf"[,、;|·/•]|(?<=[{HAN}]) (?=[{HAN}])")
_LABELLED_VALUE = re.compile(r"[^\W\d]\W{0,2}[:|\t=] *\S|\d[ -]?[^\W\d]|[$€£¥]\d|\d%")
_FULL_STOP = re.compile(r"[.!。][\"'”’)」]*(?:\[\d+\])*$")
_HOW_TO = re.compile(r"\bhow (?:to|do|can)\b|怎么|怎样|如何")
_STUFFED_PHRASES = 3
_ROW_WORDS = 12
_TERSE_WORDS = 8
_CLAUSE_CHARACTERS = 5
_SMALL_WORD_SHARE = 0.15


def check_no_bot_check(title: str, text: str, question: str) -> None:
    if len(text.encode()) > _BOT_CHECK_BYTES or _ABOUT_BOT_CHECKS.search(fold(question)):
        return
    if _BOT_CHECK.search(_PROTECTION_NOTICE.sub("", fold(f"{title}\n{text}"))):
        raise MemoryOSError(
            "bot_check", "The site answered with a check for bots, not the page.", "网站返回的是人机验证，而不是页面。"
        )


def is_statement(sentence: str, question: str) -> bool:
    """Whether it reads as a sentence or a table's row, and adds a word to those of the question."""
    text, asked = fold(sentence).strip(), fold(question).strip()
    if text.endswith("?") or _is_a_notice(text, asked) or _is_stuffed(text, asked):
        return False
    if _repeats(text, asked) or not _units(text) - _units(asked) - STOPWORDS:
        return False
    word_count = len(_WORD.findall(text))
    fits_a_row = word_count <= _ROW_WORDS and len(text) <= 8 * _ROW_WORDS
    if fits_a_row and _LABELLED_VALUE.search(_added(text, asked)):
        return True
    has_full_stop = _FULL_STOP.search(text) is not None
    is_terse = has_full_stop and word_count <= _TERSE_WORDS and not sentence[0].islower()
    return any(_is_a_clause(part, asked, has_full_stop, is_terse) for part in _SEPARATOR.split(text))


def _is_a_notice(text: str, asked: str) -> bool:
    """Unless such a notice, or how to get at something, is just what was asked about."""
    if _ABOUT_THE_VISIT.search(text) and not _ABOUT_THE_VISIT.search(asked):
        return True
    if _ABOUT_THE_PAGE.search(text) and not _NAMES_A_PAGE.search(asked):
        return True
    way_in = _WAY_IN.search(text)
    return way_in is not None and (way_in["verb"] or way_in["zh"]) not in asked and not _HOW_TO.search(asked)


def _is_stuffed(text: str, asked: str) -> bool:
    """Whether it is phrase after phrase of the question's words, as written for a search engine."""
    wanted = _units(asked) - STOPWORDS
    phrases = [units for part in _SEPARATOR.split(text) if (units := _units(part) - STOPWORDS)]
    mostly_asked = [units for units in phrases if 2 * len(units & wanted) >= len(units)]
    has_a_value = _LABELLED_VALUE.search(_added(text, asked)) is not None
    return len(mostly_asked) >= max(_STUFFED_PHRASES, len(phrases) - 1) and not has_a_value


def _repeats(text: str, asked: str) -> bool:
    """A few keywords may well stand together in an answer. A whole question, or a quoted search, does not."""
    words = asked.rstrip("?.!。 ")
    if re.search(rf"[\"“‘'「]{re.escape(words)}\??[\"”’'」]", text):
        return True
    is_question = asked.endswith("?") or re.match(r"(?:how|what|when|where|which|who|why)\b", asked) is not None
    return is_question and words in text


def _added(text: str, asked: str) -> str:
    """Without names such as X200, whose digits are no value."""
    return _WORD.sub(lambda word: "name" if word[0] in _units(asked) and not word[0].isdigit() else word[0], text)


def _is_a_clause(part: str, asked: str, has_full_stop: bool, is_terse: bool) -> bool:
    """Words in a list have no small words to join them."""
    if characters := "".join(_HAN_RUN.findall(part)):
        is_joined = has_full_stop or bool((set(characters) - set(asked)) & STOPWORDS) or any(map(str.isdigit, part))
        return is_joined and len(characters) + len(_WORD.findall(part)) >= _CLAUSE_CHARACTERS
    words = _WORD.findall(part)
    # Length tells the small words of languages whose stop words we do not have.
    small = [word for word in words if word in STOPWORDS or (has_full_stop and len(word) <= 3 and word.isalpha())]
    is_joined = len(small) >= _SMALL_WORD_SHARE * len(words) and (has_full_stop or bool(set(small) - _units(asked)))
    is_sorted = len(words) > _TERSE_WORDS and words == sorted(words)
    return len(words) >= 3 and (is_terse or is_joined) and not is_sorted


def _units(text: str) -> set[str]:
    return {*_WORD.findall(text), *"".join(_HAN_RUN.findall(text))}
