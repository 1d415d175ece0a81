"""A model call with the user's providers, keys and fallbacks, as Hermes makes one for a title or a summary."""

from hermes_memory_os.base.boundary import attempt_within
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.host import hermes
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.ports import Completion, ModelRequest, Models

# Not `ctx.llm`, which exists only in a running Hermes and refuses a choice of model.
_CLIENT = "agent.auxiliary_client"


class HermesModels:
    def __init__(self, core: Core) -> None:
        self._core = core

    def complete(self, request: ModelRequest) -> Completion:
        outcome = attempt_within(request.seconds, "a model call", lambda: self._call(request))
        if isinstance(outcome, Completion):
            return outcome
        name = "/".join(filter(None, (request.provider, request.model))) or "main"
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
        with hermes.serving(self._core):
            response = hermes.resolve(_CLIENT, "call_llm")(
                provider=request.provider or None,
                model=request.model or None,
                base_url=request.base_url or None,
                api_key=request.api_key or None,
                messages=[
                    {"role": "system", "content": request.instructions},
                    {"role": "user", "content": request.text},
                ],
                max_tokens=request.max_tokens,
                temperature=request.temperature,
                # Later than our own deadline, so that a slow model is always reported as slow.
                timeout=request.seconds + 1,
            )
            text = hermes.resolve(_CLIENT, "extract_content_or_reasoning")(response)
        return Completion(text, str(getattr(response, "model", "") or request.model))


ADAPTERS = {Models: HermesModels}
