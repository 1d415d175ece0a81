import random
import re

import pytest

from hermes_memory_os.text import segmenting
from hermes_memory_os.text.terms import words
from tests.rig.sentences import sentences


@pytest.mark.filterwarnings("ignore")
def test_it_cuts_as_jieba_does():
    import jieba

    theirs = jieba.Tokenizer()
    theirs.FREQ, theirs.total = theirs.gen_pfdict(theirs.get_dict_file())
    theirs.initialized = True
    chance = random.Random(0)
    known = [word for word, count in theirs.FREQ.items() if count]
    texts = sentences(100) + ["".join(chance.sample(known, 8)) for _ in range(400)] + ["龢龘"]
    for run in re.findall("[\u4e00-\u9fd5]+", " ".join(texts)):
        assert list(segmenting.cut(run)) == list(theirs.cut_for_search(run, HMM=False))


def test_the_halves_of_stop_words_do_not_make_a_word():
    assert words("备份是哪天来着？") == ["备份"]
