"""One small call to a provider, through the client that Hermes builds for it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Language
from hermes_memory_os.host.hermes import resolve
from hermes_memory_os.providers.catalog import Provider
from hermes_memory_os.providers.headers import Headers
from hermes_memory_os.text.secrets import MASK, mask_secrets

_QUESTION = "Reply with the word OK."
_TOKENS = 64
_SECONDS = 60
_SHORTEST_SECRET = 4


@dataclass
class TrialCall:
    provider: str
    model: str
    api_mode: str
    url: str = ""
    headers: list[str] = field(default_factory=list)  # names only
    missing: list[str] = field(default_factory=list)  # configured, and not sent
    status: int | None = None
    answer: str = ""
    error: str = ""


def call(home: Path, provider: Provider, model: str, language: Language) -> TrialCall:
    if not isinstance(provider.headers, Headers):
        raise provider.headers
    resolve("hermes_cli.env_loader", "load_hermes_dotenv")(hermes_home=home)
    resolve("hermes_cli.plugins", "discover_plugins")()
    runtime = resolve("hermes_cli.runtime_provider", "resolve_runtime_provider")(requested=provider.pool)
    build = resolve("agent.auxiliary_client", "resolve_provider_client")
    client, _ = build(provider.pool, model, api_mode=runtime["api_mode"])
    if client is None:
        raise MemoryOSError(
            "no_client",
            f"Hermes builds no client for provider '{provider.name}'. Nothing was sent. Run `hermes doctor`.",
            f"Hermes 无法为提供方 '{provider.name}' 创建客户端，没有发送任何请求。请运行 `hermes doctor`。",
        )
    outcome = TrialCall(provider.name, model, runtime["api_mode"])
    sdk = getattr(client, "_real_client", client)
    sdk.max_retries = 0
    if sdk.api_key:
        sdk.api_key = runtime["api_key"]  # a chat takes its key from the pool
    _watch(sdk._client, outcome)
    failures = tuple(resolve(name, "APIError") for name in {"openai", type(sdk).__module__.partition(".")[0]})
    # Only where the API insists, as with Hermes' own side tasks: some models refuse the field.
    limit = {"max_tokens": _TOKENS} if outcome.api_mode == "anthropic_messages" else {}
    try:
        messages = [{"role": "user", "content": _QUESTION}]
        response = client.chat.completions.create(model=model, messages=messages, timeout=_SECONDS, **limit)
        outcome.answer = response.choices[0].message.content or ""
    except failures as error:
        outcome.error = f"{error} ({error.__cause__})" if error.__cause__ else str(error)
    except (AttributeError, LookupError, TypeError, ValueError, RuntimeError, TimeoutError) as error:
        # A web page with status 200 surfaces as one of these, from wherever it is first read as an answer.
        mode, kind = outcome.api_mode, type(error).__name__
        outcome.error = language.pick(
            f"the response is not a {mode} answer ({kind})", f"响应不是 {mode} 的回答（{kind}）"
        )

    sent = {name.lower() for name in outcome.headers}
    outcome.missing = [name for name in provider.headers.added_to({}) if sent and name.lower() not in sent]
    hidden = {*provider.keys, *provider.headers.values.values()}
    outcome.answer, outcome.error = (_without(hidden, text)[:1000] for text in (outcome.answer, outcome.error))
    return outcome


def _watch(http: Any, outcome: TrialCall) -> None:
    """Listens below every wrap, so that the names are those that were written to the connection."""

    def trace(event: str, details: dict[str, Any]) -> None:
        if event.endswith("send_request_headers.started") and details["request"].method != b"CONNECT":
            outcome.headers = sorted({name.decode() for name, _ in details["request"].headers}, key=str.lower)

    def on_request(request: Any) -> None:
        outcome.url = str(request.url.copy_with(query=None, userinfo=b""))
        request.extensions["trace"] = trace

    def on_response(response: Any) -> None:
        outcome.status = response.status_code

    http.event_hooks["request"].append(on_request)
    http.event_hooks["response"].append(on_response)


def _without(secrets: set[str], text: str) -> str:
    """A relay may quote the request in its error."""
    for secret in sorted(secrets, key=len, reverse=True):
        if len(secret) >= _SHORTEST_SECRET:
            text = text.replace(secret, MASK)
    return mask_secrets(text)
