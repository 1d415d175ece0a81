from hermes_memory_os.graph.versions import Draft
from hermes_memory_os.learning.labels import filled_in


def test_the_first_labels_join_an_imports_tags_and_later_ones_change_nothing():
    tagged = Draft("Piano is on Thursday", keywords="family")
    labelled = filled_in(tagged, {"kind": "routine", "keywords": "钢琴\nfamily"})
    assert (labelled.kind, labelled.keywords) == ("routine", "family\n钢琴")
    assert filled_in(labelled, {"kind": "plan", "keywords": "music"}) == labelled
