from hermes_memory_os.text.remembering import LONGEST_CHARS, remembered


def test_a_short_text_is_analysed_once_and_a_caller_may_change_the_answer():
    analysed, long = [], "x" * (LONGEST_CHARS + 1)
    words = remembered(lambda text: analysed.append(text) or text.split())
    words("a b").append("c")
    assert [words("a b"), words(long), words(long)] == [["a", "b"], [long], [long]]
    assert analysed == ["a b", long, long]
