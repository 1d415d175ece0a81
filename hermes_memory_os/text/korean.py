"""Cuts a Korean word, as written between spaces, without a dictionary."""

from hermes_memory_os.base.lazy_regex import lazy_regex
from hermes_memory_os.text import languages

SYLLABLES = "\uac00-\ud7a3"

# Particles, and the commonest endings of verbs. Some have one form after a consonant and another after a vowel, which
# shows that the end of 아이 (child) or 사과 (apple) is no particle.
_AFTER_A_CONSONANT = "이 은 을 과 으로 이랑 이나 이야 이다 이에요 이라고 이었다 이었어 이었어요"
_AFTER_A_VOWEL = "가 를 와 랑 야 예요 라고 였다 였어 였어요"
_AFTER_EITHER = """
는 의 에 도 만 로 들 께 에서 에게 한테 께서 부터 까지 보다 처럼 마다 밖에 에게서 한테서 입니다 입니까 인가요
습니다 습니까 어요 아요 나요 하다 한다 합니다 해 해요 했다 했어 했어요 했습니다 하고 하는 하세요
"""
_FOLLOWS = {
    **dict.fromkeys(_AFTER_A_CONSONANT.split(), ("consonant",)),
    **dict.fromkeys(_AFTER_A_VOWEL.split(), ("vowel",)),
    **dict.fromkeys(_AFTER_EITHER.split(), ("consonant", "vowel")),
}
_LONGEST_ENDING = max(map(len, _FOLLOWS))
_WORD = lazy_regex(f"[{SYLLABLES}]+")


def is_korean(word: str) -> bool:
    return _WORD.fullmatch(word) is not None


def stem(word: str) -> str:
    """Without all that may be a particle. 고양이 (cat) loses its own end, but so does 고양이가, and the two agree."""
    end = len(word)
    while length := _ending_length(word, end):
        end -= length
    return word[:end]


def parts(word: str) -> list[str]:
    """The pairs of syllables in its stem, so that a compound is found by its parts. None for a stop word."""
    bare = stem(word)
    is_topic = word == f"{bare}는"  # as in 나는 and 저는, "I"
    may_be_stop_words = (word, bare) if len(bare) > 1 or is_topic else (word,)
    if any(map(languages.is_stop_word_by_script, may_be_stop_words)):
        return []
    if len(bare) == 1:  # the next syllable may be the word's own, as in 회의 (meeting), so it stays until `stem`
        return [word[:2] if stem(word[:2]) == bare else bare]
    return [bare[start : start + 2] for start in range(len(bare) - 1)]


def is_particle(word: str) -> bool:
    return word in _FOLLOWS


def last_pair(word: str) -> str:
    """Across the end of its stem, which may have been cut too short: the 휴가 (holiday) of 여름휴가."""
    end = len(stem(word))
    return word[end - 1 : end + 1] if 1 < end < len(word) else ""


def _ending_length(word: str, end: int) -> int:
    for length in range(min(_LONGEST_ENDING, end - 1), 0, -1):
        start = end - length
        # Unicode has each syllable in 28 forms, and the first is the one without a final consonant.
        sound = "consonant" if (ord(word[start - 1]) - 0xAC00) % 28 else "vowel"
        if sound in _FOLLOWS.get(word[start:end], ()):
            return length
    return 0
