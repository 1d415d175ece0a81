"""Where a text has all the letters of a word, but may well mean something or somebody else."""

from hermes_memory_os.base.lazy_regex import lazy_regex
from hermes_memory_os.text import segmenting
from hermes_memory_os.text.normalise import fold_letters
from hermes_memory_os.text.stopwords import STOPWORDS

# Written with a capital, each names a person, a pet, a firm, a place or an illness.
_ALSO_NAMES = """
aids amber angel apple april archer art august autumn baker banks basil bear bell berry bill bishop black blue bob booth
brook brooks brown buck bud buddy bush butler candy carol carpenter chase cherry china chip chuck clay cliff cook cookie
crystal daisy dawn dean don dot drew duke earl eve faith fern field fisher ford fox frank gene ginger glen grace grant
gray green grey guy hall harmony hazel heather hill holly honey hope hunt hunter iris ivy jack jade jasmine jay jean joy
king knight lance lane lily long love lucky major march mark mason matt max may melody mercy miles misty nick noble
olive oracle page park pat patience pearl penny pepper polish poppy porter price ray reading reed rich river rob robin
rock rocky rod rose ruby rusty sage sandy shadow shell sky slack smith snow spring stone sue summer sun sunny swift
target tiger turkey violet wade walker ward white winter wolf wood woods young zoom
"""
_EVERYDAY = frozenset(_ALSO_NAMES.split()) | STOPWORDS
_WORD = lazy_regex(r"[A-Za-z\u00c0-\u024f\uff21-\uff3a\uff41-\uff5a]+")
_OPENS_A_QUESTION = lazy_regex(
    r"(?m)(?:^|[.!?\"“] ?)(?:Will|May|Can|Do) (?=(?:I|you|he|she|it|we|they|the|this|that|there|my|your|our)\b)"
)

_SURNAMES = frozenset(
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何高林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘于蒋蔡余杜叶程苏魏吕丁任沈姚卢姜崔钟谭陆"
    "汪范金石廖贾夏韦付傅方白邹孟熊秦邱江尹薛闫阎段雷侯龙史陶黎贺顾毛郝龚邵万钱严覃武戴莫孔向汤常温康施文牛樊葛邢安齐易"
    "乔伍庞颜倪庄聂章鲁岳翟殷詹申欧耿关兰焦俞左柳甘祝包宁尚符舒阮柯纪梅童凌毕单季裴霍涂成苗谷盛曲翁冉骆蓝路游辛靳管柴萧"
)
_BEFORE_A_SURNAME = ("小", "老", "阿")
# Of the characters that follow a name, those that the dictionary's parts of speech would misjudge.
_NEVER_END_A_NAME = frozenset("家妈爸哥姐弟妹好老总问昨今病") | STOPWORDS
_OFTEN_END_A_NAME = frozenset("刚正生才达立超胜松安健发建真庆顺兴升扬坚进保鸣培喜治通")


def is_also_an_everyday_word(word: str) -> bool:
    """As "Will" and "Rose" are. Typed in lower case, it means the word as well as the name."""
    return word[:1].isupper() and word.lower() in _EVERYDAY


def capitalised_in(text: str) -> set[str]:
    """The words that it may use as names, folded."""
    return {fold_letters(word) for word in _WORD.findall(_OPENS_A_QUESTION.sub(" ", text)) if not word.islower()}


def belongs_to_its_neighbours(before: str, word: str, after: str) -> bool:
    """All three are Chinese. 上海 does in 晚上海边, 天天 in 今天天气 and 李明 in 李明华. 上海人 does hold 上海."""
    run, start, end = before + word + after, len(before), len(before + word)
    edges = {0, *segmenting.word_ends(run)}
    split_start, split_end = start not in edges, end not in edges
    if len(word) == 1:
        return split_start or split_end
    is_name = len(word) == 2 and word[0] in _SURNAMES and (segmenting.is_name(word) or not segmenting.is_word(word))
    if is_name and after and _continues_a_name(word, after):
        return True
    if edges.isdisjoint(range(start + 1, end)):
        if not (split_start and split_end):
            return False
        # The dictionary has whole expressions too, which are themselves made of words.
        first, last = max(edge for edge in edges if edge < start), min(edge for edge in edges if edge > end)
        return any(all(map(segmenting.is_word, (run[first:cut], run[cut:last]))) for cut in range(start + 1, end))
    if segmenting.is_word(word):
        return split_start or split_end
    # The dictionary lacks most names, and gladly joins an end of one to its neighbour: 王小明|天天 as 王|小|明天|天.
    return split_end and (split_start or (is_name and before.endswith(_BEFORE_A_SURNAME)))


def _continues_a_name(name: str, after: str) -> bool:
    """Whether the next character may be a third of the name, since it starts no word and is no verb or particle."""
    following = after[0]
    if following in _NEVER_END_A_NAME:
        return False
    if next(segmenting.word_ends(after)) > 1:
        return segmenting.is_name(name + following)
    return following in _OFTEN_END_A_NAME or not segmenting.is_verb_or_particle(following)
