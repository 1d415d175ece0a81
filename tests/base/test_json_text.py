import pytest

from hermes_memory_os.base.json_text import leading_json, leading_object


@pytest.mark.parametrize("result", ['{"id": 1}', '{"id": 1}\n\n[Note: the third call in a row]', {"id": 1}])
def test_an_object_is_read_whatever_follows_it(result):
    assert leading_object(result) == {"id": 1}


@pytest.mark.parametrize("result", ['{"id": 1', "[1]", "done", "", None, '{"a":' * 100_000], ids=range(6))
def test_any_other_result_holds_no_object(result):
    assert leading_object(result) == {}


def test_a_value_is_read_from_the_middle_of_a_models_answer():
    answer = 'Here it is: ["two\nlines"]. Anything else?'
    assert leading_json(answer, answer.index("[")) == ["two\nlines"]
    assert leading_json(answer) is None
