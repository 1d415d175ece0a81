"""Teaches the scripted model anthropic_messages and codex_responses.

A request keeps its `body` as it was sent. Its `messages` are in the shape of chat completions, so that scripts and
assertions read alike in every mode.
"""

import json
import uuid

from hermes_memory_os.host.live.model import MODEL, Handler, Request

API_MODES = ("chat_completions", "anthropic_messages", "codex_responses")


def speak(hermes, api_mode):
    """Make this profile talk to its scripted model in `api_mode`."""
    hermes.model.RequestHandlerClass = AnyMode
    url = base_url(hermes.model.url, api_mode)
    # Hermes honours codex_responses only for a provider that has a name.
    provider = {"name": "scripted", "base_url": url, "api_key": "none", "api_mode": api_mode}
    hermes.configure(model={"provider": "custom:scripted", "base_url": url}, custom_providers=[provider])
    return hermes


def base_url(root, api_mode):
    return f"{root}/anthropic" if api_mode == "anthropic_messages" else f"{root}/v1"


def mode_of(request):
    return getattr(request, "api_mode", "chat_completions")


def _id(prefix):
    return f"{prefix}_{uuid.uuid4().hex[:16]}"


def _tool_call(call_id, name, arguments):
    return {"id": call_id, "type": "function", "function": {"name": name, "arguments": arguments}}


def _usage(request):
    return {"input_tokens": len(json.dumps(request.body, ensure_ascii=False)) // 4, "output_tokens": 10}


class _FlatTools(Request):
    @property
    def tool_names(self):
        return [tool.get("name", tool.get("type")) for tool in self.body.get("tools") or ()]


class MessagesRequest(_FlatTools):
    api_mode = "anthropic_messages"

    @property
    def messages(self):
        found = [{"role": "system", "content": self.body["system"]}] if self.body.get("system") else []
        for message in self.body.get("messages", ()):
            if isinstance(message["content"], str):
                found.append(message)
                continue
            calls, rest = [], []
            for block in message["content"]:
                if block["type"] == "tool_result":
                    found.append({"role": "tool", "tool_call_id": block["tool_use_id"], "content": block["content"]})
                elif block["type"] == "tool_use":
                    calls.append(_tool_call(block["id"], block["name"], json.dumps(block["input"])))
                else:
                    rest.append(block)
            if calls or rest:
                found.append({"role": message["role"], "content": rest} | ({"tool_calls": calls} if calls else {}))
        return found

    def answer(self, reply):
        """The whole response, and the events that stream it."""
        blocks = [{"type": "text", "text": reply.text}] if reply.text else []
        blocks += [{"type": "tool_use", "id": _id("toolu"), "name": name, "input": it} for name, it in reply.calls]
        stop = {"stop_reason": "tool_use" if reply.calls else "end_turn", "stop_sequence": None}
        head = {"id": _id("msg"), "type": "message", "role": "assistant", "model": MODEL, "usage": _usage(self)}
        events = [{"type": "message_start", "message": {**head, "content": []}}]
        for index, block in enumerate(blocks):
            if block["type"] == "text":
                empty, delta = {"text": ""}, {"type": "text_delta", "text": block["text"]}
            else:
                empty, delta = {"input": {}}, {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
            events += [
                {"type": "content_block_start", "index": index, "content_block": block | empty},
                {"type": "content_block_delta", "index": index, "delta": delta},
                {"type": "content_block_stop", "index": index},
            ]
        events += [{"type": "message_delta", "delta": stop, "usage": head["usage"]}, {"type": "message_stop"}]
        return {**head, **stop, "content": blocks}, events


class ResponsesRequest(_FlatTools):
    api_mode = "codex_responses"

    @property
    def messages(self):
        found = [{"role": "system", "content": self.body["instructions"]}] if self.body.get("instructions") else []
        items = self.body.get("input", ())
        for item in [{"role": "user", "content": items}] if isinstance(items, str) else items:
            if item.get("type") == "function_call":
                if not found or found[-1]["role"] != "assistant":
                    found.append({"role": "assistant", "content": ""})
                call = _tool_call(item["call_id"], item["name"], item["arguments"])
                found[-1].setdefault("tool_calls", []).append(call)
            elif item.get("type") == "function_call_output":
                found.append({"role": "tool", "tool_call_id": item["call_id"], "content": item["output"]})
            elif "role" in item:
                found.append({"role": item["role"], "content": item["content"]})
        return found

    def answer(self, reply):
        """The whole response, and the events that stream it."""
        part = {"type": "output_text", "text": reply.text, "annotations": []}
        items = [{"type": "message", "id": _id("msg"), "role": "assistant", "content": [part]}] if reply.text else []
        items += [
            {
                "type": "function_call",
                "id": _id("fc"),
                "call_id": _id("call"),
                "name": name,
                "arguments": json.dumps(it),
            }
            for name, it in reply.calls
        ]
        items = [{**item, "status": "completed"} for item in items]
        head = {"id": _id("resp"), "object": "response", "created_at": 0, "model": MODEL}
        usage = _usage(self)
        whole = {**head, "status": "completed", "output": items, "usage": usage | {"total_tokens": sum(usage.values())}}
        events = [{"type": "response.created", "response": {**head, "status": "in_progress", "output": []}}]
        for index, item in enumerate(items):
            events.append({"type": "response.output_item.added", "output_index": index, "item": item})
            if item["type"] == "message":
                place = {"item_id": item["id"], "output_index": index, "content_index": 0}
                events.append({"type": "response.output_text.delta", **place, "delta": reply.text})
            events.append({"type": "response.output_item.done", "output_index": index, "item": item})
        events.append({"type": "response.completed", "response": whole})
        return whole, [{**event, "sequence_number": number} for number, event in enumerate(events)]


_KINDS = {"/messages": MessagesRequest, "/responses": ResponsesRequest}


class AnyMode(Handler):
    """Answers in the mode that the path asks for."""

    endpoints = (*Handler.endpoints, *_KINDS)

    def read_request(self):
        request = super().read_request()
        kind = _KINDS.get("/" + request.path.partition("?")[0].rpartition("/")[2], Request)
        return kind(request.path, request.headers, request.body)

    def send_completion(self, request, reply):
        if mode_of(request) == "chat_completions":
            super().send_completion(request, reply)
            return
        whole, events = request.answer(reply)
        if request.body.get("stream"):
            lines = (f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
            self.send_body("".join(lines), "text/event-stream")
        else:
            self.send_json(whole)
