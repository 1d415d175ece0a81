"""The models that a benchmark of the background pass can ask: a live endpoint, or answers that were recorded."""

import json
import re
from collections.abc import Callable
from pathlib import Path

import httpx

from hermes_memory_os.kernel.ports import Completion, ModelRequest

_SHOWN_FACT = re.compile(r"^(F\d+) \([^)]*\) (.*)$", re.MULTILINE)
_NEW_MESSAGE = re.compile(r"^New, (.*)$", re.MULTILINE)


def facts_shown(request: ModelRequest) -> dict[str, str]:
    return dict(_SHOWN_FACT.findall(request.text))


class Endpoint:
    """Any OpenAI-compatible server. With `record`, each answer is added to that file, for `Recorded`."""

    def __init__(self, url: str, model: str, key: str, record: Path | None, in_real_time: Callable) -> None:
        self._url, self._model, self._record, self._in_real_time = url.rstrip("/"), model, record, in_real_time
        self._headers = {"Authorization": f"Bearer {key}"} if key else {}

    def complete(self, request: ModelRequest) -> Completion:
        messages = [{"role": "system", "content": request.instructions}, {"role": "user", "content": request.text}]
        body = {"model": self._model, "messages": messages}
        try:
            with self._in_real_time():  # or the server's certificate may not be valid yet
                response = httpx.post(f"{self._url}/chat/completions", json=body, headers=self._headers, timeout=1800)
            answer = response.raise_for_status().json()
            text = answer["choices"][0]["message"]["content"] or ""
        except (httpx.HTTPError, ValueError, LookupError) as error:
            raise SystemExit(f"{self._url} gave no answer: {error}") from None
        if self._record:
            named = {label: fact for label, fact in facts_shown(request).items() if f'"{label}"' in text}
            line = {"messages": _NEW_MESSAGE.findall(request.text), "facts": named, "answer": text}
            with self._record.open("a", encoding="utf-8") as file:
                print(json.dumps(line, ensure_ascii=False), file=file)
        return Completion(text, self._model, (answer.get("usage") or {}).get("total_tokens", 0))


class Recorded:
    """An answer is found by its messages. Its facts are found by their text, since the labels differ between runs."""

    def __init__(self, path: Path) -> None:
        self._lines = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
        self.unanswered = 0

    def complete(self, request: ModelRequest) -> Completion:
        asked = set(_NEW_MESSAGE.findall(request.text))
        line = max(self._lines, key=lambda line: len(asked.intersection(line["messages"])))
        if asked.isdisjoint(line["messages"]):
            self.unanswered += 1
            return Completion("[]", "recorded")
        labels = {text: label for label, text in facts_shown(request).items()}
        answer = re.sub(
            r'"(F\d+)"', lambda found: json.dumps(labels.get(line["facts"].get(found[1]), "F0")), line["answer"]
        )
        return Completion(answer, "recorded")
