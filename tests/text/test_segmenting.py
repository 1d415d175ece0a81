import random
import re
import tracemalloc
from importlib.util import find_spec
from pathlib import Path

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


def test_reading_ever_more_words_does_not_keep_the_dictionary():
    """All the words that start with these characters take about 50 MB."""
    lines = Path(find_spec("jieba").origin).with_name("dict.txt").read_text(encoding="utf-8").splitlines()
    sample = [line.split()[0] for line in lines[::25]]
    segmenting.is_word("你好")
    tracemalloc.start()
    try:
        known = sum(map(segmenting.is_word, sample))
        kept = tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
    assert known > 13_000
    assert kept < 10 * 2**20
