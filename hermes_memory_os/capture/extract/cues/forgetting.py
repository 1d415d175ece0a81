"""Asking to forget, and taking back what was just said."""

from hermes_memory_os.base.lazy_regex import lazy_regex
from hermes_memory_os.capture.extract.cues.saving import PLEASE
from hermes_memory_os.capture.extract.sentence_analysis import pattern

_TOLD_YOU = r"""(?:what(?:ever)?|everything|anything|all|the~(?:thing|stuff|bit)s?)(?:~that)?~
    (?:i(?:'ve|~have)?(?:~just|~ever)?~(?:told~you|said|mentioned|shared)|you(?:'ve|~have)?~(?:know|remember|saved|learned))
    (?:~(?:earlier|before|yesterday|just~now|last~\w+))?"""
_TOLD_YOU_ZH = """(?:我?(?:之前|刚才|刚刚?|以前|上次|昨天)?我?(?:[跟和对给]你)?(?:说|讲|提到?|告诉过?你)过?的
    |你(?:记住|记|知道|保存)的)"""
_FORGET_ZH = "(?:忘掉|忘记|忘了)"
_DELETE_ZH = "(?:删掉|删除|删了|清除|清掉|抹掉|去掉)"
_END_ZH = "(?:吧|好吗|好不好|可以吗|行吗)?(?:[,。.!]|(?<=[吗好])\\?|$)"
# The one named group that matches is what to forget: "Forget what I told you about my salary",
# "Please delete my address from your memory", "忘掉我说的工资的事", "把我的地址忘了吧"
FORGET = pattern(
    rf"""{PLEASE}(?:
      (?:forget(?:~about)?|erase|delete)~{_TOLD_YOU}~(?:about|regarding|on)~(?P<about>[^,]+)
    | forget~(?:everything|all|anything)~about~(?P<all_about>(?!it\b|that\b|this\b)[^,]+)
    | forget~(?:that~)?i~(?:ever~)?(?:told~you|mentioned)~(?:about~|that~)?(?P<told>[^,]+)
    | forget~that~(?P<statement>(?:i|my|we|our)\b(?!~(?:said|asked)\b)[^,]+)
    | forget~(?:about~)?(?P<mine>my~(?!(?:\w+~)?(?:question|message|request|suggestion|idea|comment|prompt)s?\b)[^,]+)
    | forget~(?:what|everything)~(?:i(?:~just)?~told~you|you~know)(?:~(?:earlier|before))?(?:,?~please)?[.!?]*$
    | (?:delete|erase|remove|wipe|clear|drop)~(?P<removed>[^,]+?)~from~your~memory
    | (?:delete|erase|remove|wipe|clear)~(?:your|the|all|any)~memor(?:y|ies)~(?:of|about)~(?P<memory>[^,]+)
    | (?:stop~remembering|(?:don't|do~not)~want~you~to~remember)~(?P<unwanted>[^,]+)
    | (?:忘掉|(?<=[请烦])忘记|(?<=请你)忘记)(?![了吧它这那])(?P<forgotten>[^,。!?]+?)(?<![了吗]){_END_ZH}
    | (?:(?<![你您])|(?=.*吧)){_FORGET_ZH}
        (?P<said>{_TOLD_YOU_ZH}[^,。!?]*?|关于[^,。!?]+?)(?<![了吗么]){_END_ZH}
    | 把(?P<object>(?![它这那])[^,。!?]+?)[都给]*
        (?:忘掉了?(?=吧)|忘掉|忘[了记](?=吧)|从你?的?记忆[里中]?{_DELETE_ZH}){_END_ZH}
    | 从你?的?记忆[里中]{_DELETE_ZH}(?P<taken_out>[^,。!?]+?){_END_ZH}
    | {_DELETE_ZH}(?P<memories>[^,。!?]+?)的记忆{_END_ZH}
    | 把(?P<those_memories>[^,。!?]+?)的记忆都?{_DELETE_ZH}{_END_ZH}
    | (?:别|不要|不用)再记[着得住](?P<no_more>[^,。!?]+?)了?{_END_ZH})"""
)
# The `topic` is what a saved fact would have too: "my salary, please", "我说的关于工资的事"
AROUND_A_TOPIC = pattern(
    rf"""(?:(?:my|our|the)~|i(?:'m|~am)?~|(?:所有)?{_TOLD_YOU_ZH}?(?:所有)?(?:关于|有关)?(?:我们?的?)?)
    (?P<topic>.*?)
    (?:,?~(?:please|thanks|for~good|earlier|before|yesterday|and~(?:then|just|tell|find|help)\b.*)
        |的?(?:那[件些个]|所有)?(?:事情?|事儿|信息|内容|一切)|的?话)?[.!?]*"""
)
# Matched against folded text, with its spaces as they stand: "forget what i just said", "当我没说"
TAKES_IT_BACK = lazy_regex(r"\b(?:forget|ignore) what i (?:just )?said\W*\Z|当我没说")
