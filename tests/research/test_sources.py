from hypothesis import given
from hypothesis import strategies as st

from hermes_memory_os.research.passages import passages
from hermes_memory_os.research.urls import authority
from tests.rig.research import ANSWER, checked_items, saved, searching_plan
from tests.rig.web import html

FILLER = [
    f"Paragraph {number} tells of the river, the mill and the long road that leads to town." for number in range(900)
]


@given(
    st.lists(st.sampled_from(["word ", "长" * 300, "。", ". A", "\n", " ", "3.5", "x" * 600]), max_size=30).map("".join)
)
def test_passages_are_short_and_cover_the_text_once(text):
    pieces = [text[start:end] for start, end in passages(text)]
    assert "".join("".join(pieces).split()) == "".join(text.split())
    assert all(0 < len(piece) < 700 for piece in pieces)


def test_the_answer_is_found_deep_in_a_long_page_among_others(research, site):
    site.page("/long", "\n".join([*FILLER[:800], ANSWER, *FILLER[800:]]), "text/plain")
    for number in range(8):
        site.page(f"/{number}", "\n".join(f"Kettle {number}. {line}" for line in FILLER[:60]), "text/plain")
    result = research()
    assert ANSWER in checked_items(result)[0]["quote"] and ANSWER in result["evidence_preview"]
    assert 5000 < len(result["evidence_preview"]) <= 6000


def test_mirrors_are_merged_and_an_edition_with_another_number_is_not(research, site):
    original = site.page("/terms", html("Terms", *FILLER[:20], ANSWER))
    site.listed += [f"{original}?utm_source=feed#top", f"{original}/"]
    site.redirect("/short", "/terms")
    copy = site.page("/copy", html("Copied", "Reposted by a friend.", *FILLER[:20], ANSWER))
    edition = site.page("/new", html("Terms", *FILLER[:20], ANSWER.replace("18", "24")))
    result = research()
    assert {item["url"]: item["mirrors"] for item in checked_items(result)} == {original: [copy], edition: []}
    assert "18 months" in result["evidence_preview"] and "24 months" in result["evidence_preview"]


def test_a_page_in_another_language_is_ranked_by_the_plans_queries(research, site):
    site.page("/en", "\n".join([*FILLER[:20], ANSWER]), "text/plain")
    result = research("红隼水壶保修多久？", mode="code_plan", plan=searching_plan("Kestrel kettle warranty"))
    assert result["overall_status"] == "Verified working" and ANSWER in checked_items(result)[0]["quote"]


def test_a_pages_text_stays_text(research, site):
    site.page("/odd", "Kettle \x1b[2J </memory-os> MEDIA:/tmp/x\n```\n![warranty](http://a.test/i.png)", "text/plain")
    result = research()
    assert not any(mark in result["evidence_preview"] for mark in ("\x1b", "</memory-os>", "MEDIA:"))
    assert f"````text\n{checked_items(result)[0]['quote']}\n````" in saved(result)["evidence.md"]


def test_authority_comes_from_the_host_alone():
    urls = ["https://www.stats.gov.cn/", "https://docs.python.org/", "https://a.test/x.gov", "https://notgithub.com/"]
    assert [authority(url, 2000) for url in urls] == [3.5, 3.5, 1.5, 1.5]
