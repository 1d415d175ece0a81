"""Languages other than English and Chinese."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hermes_memory_os import Scope
from hermes_memory_os.erase.telling_words import telling_words
from hermes_memory_os.text.phrases import Phrases
from hermes_memory_os.text.terms import analyse, terms, words

# Each fact, with a search and a message that have its words in other forms.
FACTS = {
    "Ключи лежат в синей вазе": ("ключ", "Где мой ключ?"),
    "Τα κλειδιά είναι στο συρτάρι": ("κλειδί", "κλειδί"),
    "المفتاح في الدرج": ("مفتاح", "هل هناك مفتاح؟"),
    "किताबें अलमारी में हैं": ("किताब", "किताब कहाँ है?"),
    "புத்தகங்கள் மேசையில் உள்ளன": ("புத்தகம்", "புத்தகம் எங்கே?"),
    "চাবি টেবিলে আছে": ("চাবি", "চাবি কোথায়?"),
    "열쇠를 서랍에 두었다": ("열쇠는", "열쇠는 어디에 있어?"),
    "차를 지하에 세웠다": ("차가", "차는 어디에?"),
    "여름휴가는 제주도로 간다": ("휴가", "휴가는 언제?"),
    "Las canciones de la boda están en el cajón": ("canción", "¿Dónde está la canción?"),
    "Die Bücher liegen auf dem Dachboden": ("Buch", "Wo ist das Buch?"),
    "Les chevaux sont dans le pré": ("cheval", "Où est mon cheval ?"),
    "Eu trabalho com os professores da escola": ("professora", "Quem é a minha professora?"),
}


@pytest.fixture
def memory(plain):
    memory = plain.memory(Scope.owner())
    for text in FACTS:
        memory.create("", text)
    return memory


def test_a_word_finds_its_other_forms(memory):
    for fact, (query, message) in FACTS.items():
        assert [hit.text for hit in memory.search(query)] == [fact], query
        assert fact in memory.context_for(message), message


def test_stop_words_in_common_find_nothing(memory):
    for message in ("Что в коробке?", "दूध फ्रिज में है", "¿Dónde está el perro de la vecina?", "Wo ist die Katze?"):
        assert (memory.search(message), memory.context_for(message)) == ([], ""), message


@pytest.mark.parametrize("word", ["किताबें", "புத்தகம்", "চাবি", "తాళంచెవి", "ਕਿਤਾਬ", "ශ්‍රී", "مِفْتَاح"])
def test_a_word_is_not_cut_at_its_marks(word):
    assert words(f"{word}। {word}") == [word, word]


@pytest.mark.parametrize(
    "forms",
    ["열쇠 열쇠를 열쇠는 열쇠가 열쇠입니다", "집 집이 집에서는 집으로", "고양이 고양이가 고양이들을", "NAS NAS를"],
)
def test_korean_particles_change_no_term(forms):
    (found,) = {tuple(terms(form)) for form in forms.split()}
    assert found


@pytest.mark.parametrize("word", ["아이", "사과", "घर", "имя", "работа"])
def test_words_of_substance_are_kept_whole(word):
    assert words(word) == [word]


def test_english_is_not_taken_for_another_language(plain):
    assert analyse("son car door van war die hat").words == ["son", "car", "door", "van", "war", "die", "hat"]
    memory = plain.memory(Scope.owner())
    for text in ("Red car", "Takes care of the garden"):
        memory.create("", text)
    assert [hit.text for hit in memory.search("care")] == ["Takes care of the garden"]


@pytest.mark.parametrize(("fact", "mention"), [("회의를 취소", "회의는 내일"), ("चाबी खो गई", "मेरी चाबी दो")])
def test_forgetting_finds_other_mentions_of_a_fact(fact, mention):
    assert any(Phrases(telling_words([fact], [])).found_in(mention))


@given(st.text("aZ9_ +#'-.the", max_size=12))
def test_ascii_text_has_the_same_words_as_it_has_beside_other_text(text):
    assert analyse(text, as_record=True) == analyse(f"{text}。", as_record=True)
