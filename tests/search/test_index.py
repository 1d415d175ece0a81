import math
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hermes_memory_os.search.index import Index, encode
from hermes_memory_os.search.ranking import K1, B, rank

WORDS = ["red", "green", "blue", "pink"]
KEYS = st.sampled_from("abcdefgh")
TEXTS = st.lists(st.sampled_from(WORDS), max_size=6)


def plain_bm25(records, query):
    average = max(sum(map(len, records.values())) / max(len(records), 1), 1)
    scores = Counter()
    for word in query:
        holders = {key: words.count(word) for key, words in records.items() if word in words}
        idf = math.log(1 + (len(records) - len(holders) + 0.5) / (len(holders) + 0.5))
        for key, times in holders.items():
            scores[key] += idf * times * (K1 + 1) / (times + K1 * (1 - B + B * len(records[key]) / average))
    return dict(scores)


@settings(max_examples=40)
@given(st.lists(st.one_of(KEYS, st.dictionaries(KEYS, TEXTS, min_size=1)), min_size=20, max_size=60))
def test_an_index_scores_as_plain_bm25_through_any_edits_and_merges(edits):
    index, records = Index(), {}
    for edit in edits:
        if isinstance(edit, str):
            index.remove([edit])
        else:
            index.put([(key, encode(" ".join(words))) for key, words in edit.items()])
        records = {key: words for key, words in records.items() if key not in edit} | (
            {} if isinstance(edit, str) else edit
        )

    query = WORDS[:2]
    matches = rank(index, query, 99)
    assert {match.key: match.score for match in matches} == pytest.approx(plain_bm25(records, query), rel=1e-4)
    assert all(match.terms == set(query) & set(records[match.key]) for match in matches)
    assert rank(index, query, 2) == matches[:2]
