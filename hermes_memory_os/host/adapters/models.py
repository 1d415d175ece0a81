"""A model call with the user's providers, keys and fallbacks, as Hermes makes one for a title or a summary."""

from typing import Any

from hermes_memory_os.base.boundary import attempt_within
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.host import hermes
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.ports import Completion, ModelRequest, Models, Route

# Not `ctx.llm`, which exists only in a running Hermes and refuses a choice of model.
_CLIENT = "agent.auxiliary_client"


class HermesModels:
    def __init__(self, core: Core) -> None:
        self._core = core

    def complete(self, request: ModelRequest) -> Completion:
        outcome = attempt_within(request.seconds, "a model call", lambda: self._call(request))
        if isinstance(outcome, Completion):
            return outcome
        asked = request.route or request
        name = "/".join(filter(None, (asked.provider, asked.model))) or "main"
        if outcome.code == "timed_out":
            raise MemoryOSError(
                "model_timed_out",
                f"The model ({name}) did not answer within {request.seconds:.3g} s.",
                f"模型（{name}）在 {request.seconds:.3g} 秒内没有响应。",
            )
        if outcome.code == "internal_error":
            raise MemoryOSError(
                "model_failed",
                f"The call to the model ({name}) failed; Hermes' errors.log has the cause. Check `hermes model`.",
                f"调用模型（{name}）失败，原因见 Hermes 的 errors.log。请用 `hermes model` 检查。",
            )
        raise outcome

    def _call(self, request: ModelRequest) -> Completion:
        messages = [{"role": "system", "content": request.instructions}, {"role": "user", "content": request.text}]
        timeout = request.seconds + 1  # later than our own deadline, so that a slow model is always reported as slow
        with hermes.serving(self._core):
            if request.route:
                client, model = _client_on(request.route)
                response = client.chat.completions.create(model=model, messages=messages, timeout=timeout)
            else:
                response = hermes.resolve(_CLIENT, "call_llm")(
                    provider=request.provider or None,
                    model=request.model or None,
                    base_url=request.base_url or None,
                    api_key=request.api_key or None,
                    messages=messages,
                    max_tokens=request.max_tokens,
                    temperature=request.temperature,
                    timeout=timeout,
                )
            text = hermes.resolve(_CLIENT, "extract_content_or_reasoning")(response)
        tokens = getattr(getattr(response, "usage", None), "total_tokens", 0)
        return Completion(text, str(getattr(response, "model", "") or request.model), int(tokens or 0))


def _client_on(route: Route) -> tuple[Any, str]:
    """Not through `call_llm`, which turns to another provider when this one is down."""
    from hermes_memory_os.host.model_route import site_of

    client, model = hermes.resolve(_CLIENT, "resolve_provider_client")(route.provider, route.model or None)
    site = site_of(getattr(client, "base_url", ""))
    if client is None or (route.site and site and site != route.site):
        raise MemoryOSError(
            "model_failed",
            f"The provider {route.provider} is no longer set up as it was, so nothing was sent. Check `hermes model`, "
            "or name one under memory_os.capture.provider.",
            f"服务商 {route.provider} 的配置已与当时不同，因此没有发送任何内容。请用 `hermes model` 检查，"
            "或在 memory_os.capture.provider 中指定一个。",
        )
    return client, model


ADAPTERS = {Models: HermesModels}
