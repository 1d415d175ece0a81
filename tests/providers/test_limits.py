import json

import pytest

from hermes_memory_os.providers import limits
from hermes_memory_os.providers.addresses import Address


@pytest.fixture
def limit_for(catalog, monkeypatch):
    monkeypatch.setattr(limits, "_accepted", {})

    def make(entry=None, path="/chat/completions", **body):
        call = Address.of(f"https://relay.example/v1{path}")
        return limits.Limit.for_request(catalog(entry or {}).providers[0], call, json.dumps(body).encode())

    return make


@pytest.mark.parametrize(
    ("refusal", "sent"),
    [
        ("max_tokens: Field required", {"max_tokens": 32_000}),
        ("Missing required parameter: 'max_completion_tokens'", {"max_completion_tokens": 32_000}),
        ("参数 max_tokens 不能为空", {"max_tokens": 32_000}),
        (json.dumps({"error": "参数 max_tokens 不能为空"}), {"max_tokens": 32_000}),
        ("max_tokens: Input should be greater than or equal to 1", {"max_tokens": 32_000}),
        ("max_tokens 必须大于0", {"max_tokens": 32_000}),
        ("max_tokens must be at least 1, got -212.", None),
        ("messages: Field required", None),
        ("The prompt plus max_tokens exceeds the context window", None),
    ],
)
def test_only_a_refusal_that_asks_for_a_limit_gets_one(limit_for, refusal, sent):
    limit = limit_for()
    assert limit.content() is None
    assert limit.adjust(refusal) == bool(sent)
    assert json.loads(limit.content() or "null") == sent


def test_a_provider_that_refuses_every_limit_ends_the_tries(limit_for):
    limit = limit_for()
    assert [limit.adjust("max_tokens is required") for _ in range(5)] == [True] * 4 + [False]


def test_a_configured_limit_changes_its_field_but_never_its_value(limit_for):
    limit = limit_for({"max_tokens": 50_000})
    assert not limit.adjust("max_tokens is too large")
    assert limit.adjust("'max_tokens' is not supported. Use 'max_completion_tokens' instead.")
    assert json.loads(limit.content()) == {"max_completion_tokens": 50_000}


def test_what_one_model_accepted_is_remembered_for_it_alone(limit_for):
    limit = limit_for(model="strict")
    limit.adjust("max_tokens is required")
    limit.accepted()
    assert json.loads(limit_for(model="strict").content())["max_tokens"] == 32_000
    assert limit_for(model="lenient").content() is None


def test_a_limit_lowered_for_one_long_prompt_does_not_cut_later_answers(limit_for):
    first = limit_for()
    first.adjust("max_tokens is required")
    first.accepted()
    long = limit_for()
    assert long.adjust("input length and `max_tokens` exceed context limit: 180000 + 32000 > 200000")
    assert json.loads(long.content()) == {"max_tokens": 16_384}
    long.accepted()
    assert json.loads(limit_for().content()) == {"max_tokens": 32_000}


def test_a_request_that_has_a_limit_or_takes_none_is_left_alone(limit_for):
    entry = {"max_tokens": 100}
    assert json.loads(limit_for(entry, "/responses").content()) == {"max_output_tokens": 100}
    assert limit_for(entry, max_completion_tokens=5) is None
    assert limit_for(entry, "/embeddings") is None


def test_text_that_is_not_valid_unicode_survives_the_rewrite(limit_for):
    assert json.loads(limit_for({"max_tokens": 100}, input="周六\ud83d").content())["input"] == "周六\ud83d"
