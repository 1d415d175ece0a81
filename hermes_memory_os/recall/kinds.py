"""What kind of fact this is, and which project it holds for, also where no model has labelled it."""

import re
from functools import lru_cache

from hermes_memory_os.base.lazy_regex import lazy_regex
from hermes_memory_os.graph.versions import Version
from hermes_memory_os.text.normalise import fold

# By kind, the folders that such facts are filed in.
FOLDERS = {
    "constraint": ("health", "allergies", "medical", "constraints", "健康", "过敏", "禁忌"),
    "preference": ("preference", "preferences", "偏好"),
    "identity": (
        "user",
        "user_profile",
        "profile",
        "me",
        "identity",
        "family",
        "people",
        "用户档案",
        "家庭",
        "家人",
        "个人",
    ),
    "lesson": ("lesson", "lessons", "经验", "经验教训"),
    "project": ("project", "projects", "项目"),
}
# What no profile may leave out, wherever it is filed.
DANGERS = ("allerg", "intoleran", "anaphyla", "diabet", "epilep", "asthma", "过敏", "不耐受", "糖尿病", "哮喘", "癫痫")

_ONESELF = r"(?:\b(?:i|we|the user|user)|\A)"
_WORDING = {
    kind: lazy_regex(pattern, re.ASCII)
    for kind, pattern in {
        "constraint": "|".join(DANGERS)
        + r"|\d ?mc?g\b|\bgluten[- ]free\b|\b(?:can't|cannot|mustn't|must not) (?:eat|drink|take|have)\b"
        r"|\b(?:pregnant|disease|coeliac|celiac|halal|kosher|wheelchair|pacemaker|migraines?|phobia|rash)\b"
        r"|\b(?:i take|takes) \w+ (?:every|daily|twice|each)\b|\b(?:thinners|insulin|inhaler|medication|swells? up)\b"
        r"|аллерги|alergi|アレルギー|알레르기|回民|[降止][压糖血痛]药|胰岛素|华法林"
        r"|毫克|(?:不能|只能|不许|不让)[吃喝碰]|忌口|怀孕|[心脏肾肝胃性]病|高血压|痛风|起搏器|清真|医生不让",
        "preference": rf"{_ONESELF}(?: \w+ly| do not| don't| do| only| always| never)? ?"
        r"(?:prefers?|likes?|loves?|hates?|dislikes?|enjoys?|avoids?|refuses?|can't stand)\b"
        r"|\b(?:my|user's) (?:favou?rite|preferr)|\baversion\b"
        r"|\b(?:vegan|vegetarian)\b|\bi (?:only|never|always|cannot|can't|won't|do not|don't)\b"
        r"|\bi(?:'m| am) (?:not )?(?:a fan|interested|averse|afraid|uncomfortable)"
        r"|喜欢|讨厌|偏好|习惯|不[吃喝]|吃素|爱[吃喝]",
        "identity": r"\b(?:i|we|user) (?:lives?|works?) (?:in|at|for|as)\b|\b(?:my|user's) (?:name|wife|husband|partner"
        r"|son|daughter|mother|mom|mum|father|dad|sister|brother|dog|cat)(?:'s name)? is\b|\Aworks (?:at|as)\b"
        r"|(?:我|用户)(?:叫|住在|在.{1,12}(?:上班|工作)|的?(?:老婆|老公|妻子|丈夫|儿子|女儿|爸爸|妈妈)[叫是])",
    }.items()
}
# The work of a repository, which is done otherwise in the next one.
_TECHNICAL = lazy_regex(
    r"\b(?:deploy|build|tests?\b|lint|releas|ship|commit|branch|merge|repo|server|port\b|localhost|install|migration"
    r"|database|staging|prod\b|production|ci\b|docker|p?npm|pip\b|indent|dependenc|endpoint)|`|\./|(?<!\S)--?[a-z]"
    r"|部署|发版|构建|编译|测试|提交|分支|端口|仓库|上线|依赖|数据库",
    re.ASCII,
)
# The same words of one's own life: "my driving test", "our bank branch", "the blood tests"
_IN_LIFE = lazy_regex(
    r"\b(?:(?:my|our|his|her)(?: \w+){0,2}|driving|blood|eye|bank|spelling)"
    r" (?:tests?|branch|ship\w*|build\w+|install\w*)\b"
    r"|(?:体能|听力|视力|英语|数学|入学)测试",
    re.ASCII,
)
_EVERYWHERE = lazy_regex(
    r"\A(?:never|always)\b(?!.*\b(?:here|this (?:repo|project)))|\b(?:any|every|all) (?:repo|project)|所有项目"
)
_READ_CHARS = 600


def kind_of(fact: Version) -> str:
    """Its label, or else a guess from its wording and its folder; "" if nothing shows."""
    return fact.kind or _guess(fact.uri, fact.content[:_READ_CHARS])


def is_technical(text: str) -> bool:
    return _TECHNICAL.search(_IN_LIFE.sub("", fold(text[:_READ_CHARS]))) is not None


def project_of(fact: Version) -> str:
    """The project in which alone it holds. An allergy holds everywhere, wherever it was mentioned."""
    if not fact.project or fact.kind not in ("", "project"):
        return ""
    if (
        not fact.kind
        and _EVERYWHERE.search(fold(fact.content[:_READ_CHARS]))
        and fold(fact.project) not in fold(fact.content)
    ):
        return ""
    is_about_it = fact.kind or kind_of(fact) == "project" or fold(fact.project) in fold(fact.content)
    return fact.project if is_about_it or is_technical(fact.content) else ""


@lru_cache(maxsize=2048)
def _guess(uri: str, text: str) -> str:
    folded = fold(text)
    domain, _, path = uri.lower().partition("://")
    folders = {domain, *path.split("/")[:-1]}
    by_folder = next((kind for kind, names in FOLDERS.items() if folders.intersection(names)), "")
    if by_folder in ("constraint", "lesson", "project"):
        return by_folder
    return next((kind for kind, pattern in _WORDING.items() if pattern.search(folded)), by_folder)
