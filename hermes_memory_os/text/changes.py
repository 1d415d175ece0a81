"""Signs that a statement takes the place of an earlier one. Each function takes folded text."""

import re

from hermes_memory_os.base.lazy_regex import lazy_regex

_CHANGE = lazy_regex(
    r"\b(?:now|any ?more|no longer|instead|actually|again|new|these days|lately|used to|(?:first|last) day|gave up"
    r"|got rid|turns out|after all|signed|bought|sold|left|quit|died|passed away|broke up|done|decided|scratch"
    r"|(?:stop|drop|cancel|finish|complet|remov|delet|scrap|ditch|mov|chang|switch|swap|replac|updat|start|settl"
    r"|resign|retir|postpon|reschedul|upgrad|migrat|renam|rais|lower|increas|decreas|push|bump|divorc|doubl|halv)(?:e|[lp]?ed|[lp]?ing)?)\b"
    r"|\b(?:upped|split up|taken off|came off)\b|\d ?(?:mc?g|ml|iu|units)\b|毫克|[加减涨降]到|分手|离婚"
    r"|改|换|搬|挪|退了|退掉|停了|停掉|取消|不再|[不没][^,。]{0,10}了|现在|已经|辞|入职|跳槽|调到|推迟|提前|好了|完了|卖了|定了|新的",
    re.ASCII,
)
# What a person has one of at a time, and tells in many ways: "I live in Lisbon", "we signed the lease in Porto".
_SUBJECTS = {
    name: lazy_regex(pattern, re.ASCII)
    for name, pattern in {
        "home": r"\b(?:live|lives|living|based|settled) (?:in|at|on|near)\b|\brelocat|\bthe lease\b"
        r"|\b(?:i|we|i'm|we're|user|has|have)(?: \S+)? mov(?:ed|ing) (?:to|into|house|back)\b"
        r"|\b(?:our|new|my) (?:place|flat|apartment|house|address|home)\b"
        r"|住在|住址|(?<!同事|朋友|同学|邻居)(?<![他她])搬[家到去进回]|定居|新家",
        "job": r"\b(?:work|works|working|job|day) (?:at|for|as)\b|\bwhere i work\b|\b(?:new|my) (?:job|employer)\b"
        r"|\bthe offer\b|\bhired\b|\bresign|\blaid off\b"
        r"|在.{1,12}(?:上班|工作)|入职|跳槽|辞职|离职|换了?工作",
        "boss": r"\b(?:boss|manager)\b|老板|上司|领导",
        "phone": r"\b(?:my|new) (?:phone |mobile |cell )?number\b|手机号|电话号|换了?号|新号",
        "driving": r"\b(?:i|we) (?:\S+ )?drive\b|\b(?:my|our|a) (?:\S+ )?car\b|开车|买了?车|换了?车",
        "computer": r"\b(?:laptop|macbook|thinkpad|notebook)\b|笔记本|电脑",
        "diet": r"\b(?:vegan|vegetarian|pescatarian)\b|\beat(?:s|ing)? (?:meat|fish)\b|吃素|吃肉|素食",
        "partner": r"\b(?:girlfriend|boyfriend|married|divorced|engaged|single|broke up)\b"
        r"|\b(?:my|user's) (?:wife|husband|partner) is\b|(?:老婆|老公|妻子|丈夫)[叫是]|[男女]朋友|结婚|离婚|分手|单身",
    }.items()
}
# How people ask after those subjects.
_QUESTIONS = {
    name: lazy_regex(pattern, re.ASCII)
    for name, pattern in {
        "home": r"\bwhere (?:do (?:i|we) live|am i (?:living|based))|\b(?:my|our) (?:\w+ )?address\b"
        r"|我们?(?:现在)?住在?哪|我家的?地址",
        "job": r"\bwhere do i work\b|\bwho do i work for\b|\bwhat(?:'s| is|s) my job\b"
        r"|我(?:现在)?在哪儿?里?(?:上班|工作)",
        "driving": r"\b(?:what|which) car\b|\bwhat do (?:i|we) drive\b|[开的]是?什么车",
        "computer": r"\b(?:what|which) (?:laptop|computer)\b|用的?是?什么(?:电脑|笔记本)",
    }.items()
}


def subjects_asked_about(folded: str) -> set[str]:
    return {name for name, pattern in _QUESTIONS.items() if pattern.search(folded)}


def tells_of_a_change(folded: str) -> bool:
    return _CHANGE.search(folded) is not None


def subjects_of(folded: str) -> set[str]:
    return {name for name, pattern in _SUBJECTS.items() if pattern.search(folded)}
