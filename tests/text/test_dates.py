from datetime import date

import pytest

from hermes_memory_os.text.dates import periods

WEDNESDAY = date(2024, 3, 13)


@pytest.mark.parametrize(
    ("texts", "first", "last"),
    [
        (["7 may, 2023", "may 7th 2023", "2023-05-07", "2023年5月7日", "去年五月7号"], "2023-05-07", "2023-05-07"),
        (["may 7", "五月7号", "5月七日"], "2024-05-07", "2024-05-07"),
        (["in february", "feb 2024", "last month", "上个月"], "2024-02-01", "2024-02-29"),
        (["in 2023", "last year", "去年"], "2023-01-01", "2023-12-31"),
        (["last week", "上周", "上个星期"], "2024-03-04", "2024-03-10"),
        (["last friday", "上周五"], "2024-03-08", "2024-03-08"),
        (["two days ago", "前天", "2天前", "the day before yesterday"], "2024-03-11", "2024-03-11"),
    ],
)
def test_each_way_of_naming_days_gives_the_same_ones(texts, first, last):
    for text in texts:
        assert [(str(found.first), str(found.last)) for found in periods(text, WEDNESDAY)] == [(first, last)], text


@pytest.mark.parametrize("text", ["you may go", "01/02/2024", "31 june", "port 2023", "13月", "march on"])
def test_what_is_no_date_or_could_be_two_gives_none(text):
    assert periods(text, WEDNESDAY) == []
