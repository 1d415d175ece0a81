import pytest

from hermes_memory_os.base.language import Language
from hermes_memory_os.providers.catalog import read_catalog
from hermes_memory_os.providers.matching import read_switch


def headers(catalog, present=None):
    return catalog.providers[0].headers.added_to(present or {})


def test_extra_headers_win_over_default_headers_in_any_case(catalog):
    entry = {"default_headers": {"X-A": "1", "X-B": "2"}, "extra_headers": {"x-b": "3"}}
    assert headers(catalog(entry)) == {"X-A": "1", "x-b": "3"}


@pytest.mark.parametrize("betas", ["b, c", ["b", "c"], ["b,c", "a"]])
def test_betas_join_those_already_there_once_each(catalog, betas):
    assert headers(catalog({"anthropic_beta": betas}), {"Anthropic-Beta": "a"}) == {"anthropic-beta": "a,b,c"}


def test_a_variable_comes_from_dotenv_then_from_the_profiles_own_process(catalog, plain_home, monkeypatch):
    monkeypatch.setenv("RELAY_TOKEN", "exported")
    assert headers(catalog({"default_headers": {"X-A": "Bearer ${RELAY_TOKEN}"}})) == {"X-A": "Bearer exported"}
    assert "RELAY_TOKEN" in str(read_catalog(plain_home, inherit=False).providers[0].headers)
    (plain_home / ".env").write_text("RELAY_TOKEN=saved\n")
    assert headers(read_catalog(plain_home)) == {"X-A": "Bearer saved"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_dotenv_is_read_as_windows_saves_it(catalog, plain_home, encoding):
    (plain_home / ".env").write_bytes('RELAY_TOKEN="a b"\r\n# 注释\r\n'.encode(encoding))
    assert headers(catalog({"default_headers": {"X-A": "${RELAY_TOKEN}"}})) == {"X-A": "a b"}


@pytest.mark.parametrize(
    ("entry", "key", "cause"),
    [
        ({"default_headers": {"X-A": "hush\r\nX-B: 1"}}, "default_headers.X-A", "line break"),
        ({"default_headers": {"X-A": "${TWO_LINES}"}}, "default_headers.X-A", "line break"),
        ({"extra_headers": {"X-A": 7}}, "extra_headers.X-A", "not text"),
        ({"extra_headers": {"X-A": True}}, "extra_headers.X-A", "not text"),
        ({"extra_headers": {"X-A": ["hush"]}}, "extra_headers.X-A", "not text"),
        ({"extra_headers": {"X-A": None}}, "extra_headers.X-A", "no value"),
        ({"extra_headers": {"X-A": "hush ${NOT_SET}"}}, "extra_headers.X-A", "${NOT_SET}, which is not set"),
        ({"extra_headers": {"X-A": "hush，"}}, "extra_headers.X-A", "ASCII"),
        ({"extra_headers": {"X-A:hush": None}}, "extra_headers.X-A", "not a header name"),
        ({"extra_headers": {"Content-Length": "1"}}, "extra_headers.Content-Length", "HTTP client"),
        ({"default_headers": "X-A: hush"}, "default_headers", "`Name: value`"),
        ({"anthropic_beta": [1]}, "anthropic_beta", "not text"),
        ({"max_tokens": "8k"}, "max_tokens", "whole number"),
        ({"max_output_tokens": 0}, "max_output_tokens", "whole number"),
        ({"base_url": "relay.example/v1"}, "base_url", "http"),
    ],
)
def test_a_mistake_names_the_provider_and_the_key_but_no_value(catalog, monkeypatch, entry, key, cause):
    monkeypatch.setenv("TWO_LINES", "hush\nhush")
    broken, sound = catalog(entry, {"name": "sound"}).providers
    (problem,) = broken.problems
    assert f"Provider 'relay': {key} " in str(problem)
    assert cause in str(problem)
    assert f"提供方 'relay'：{key} " in problem.in_language(Language("zh"))
    assert "hush" not in str(problem)
    assert sound.problems == ()


def test_printing_a_catalog_shows_no_secret(catalog):
    shown = repr(catalog({"api_key": "hush", "default_headers": {"X-A": "hush"}}, model={"api_key": "hush"}))
    assert "relay" in shown
    assert "hush" not in shown


@pytest.mark.parametrize(
    ("url", "key", "names"),
    [
        ("https://else.example/v1", "a-key", ["relay", "custom"]),
        ("https://else.example/v1", "none", ["relay"]),
        ("https://relay.example/v1/", "a-key", ["relay"]),
    ],
)
def test_the_model_section_is_a_provider_if_it_has_a_key_and_a_url_of_its_own(catalog, url, key, names):
    found = catalog({}, model={"provider": "custom", "base_url": url, "api_key": key})
    assert [provider.name for provider in found.providers] == names


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (("custom:relay", ""), ("own", "custom:relay")),
        (("custom:relay:qwen3:8b", ""), ("qwen3:8b", "custom:relay")),
        (("Custom:My Relay", ""), ("listed", "custom:My-Relay")),
        (("", "custom:relay"), ("own", "custom:relay")),
        (("given", "custom:relay"), ("given", "custom:relay")),
        (("qwen3:8b", ""), ("qwen3:8b", "")),
    ],
)
def test_what_a_switch_means(catalog, typed, meant):
    known = catalog({"model": "own", "models": ["not this"]}, {"name": "My Relay", "models": {"listed": {}}})
    assert read_switch(known, *typed) == meant


def test_the_users_own_limit_comes_from_the_variable_then_from_the_model_section(catalog, plain_home, monkeypatch):
    monkeypatch.delenv("HERMES_MAX_TOKENS", raising=False)
    assert catalog({}).main_limit is None
    assert catalog({}, model={"max_tokens": 9000}).main_limit == 9000
    monkeypatch.setenv("HERMES_MAX_TOKENS", "500")
    assert read_catalog(plain_home).main_limit == 500
    assert read_catalog(plain_home, inherit=False).main_limit == 9000
