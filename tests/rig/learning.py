"""What a scripted model answers the background pass."""

import json
import re

CUE = "You keep an assistant's long-term memory."


def add(quote, text, **more):
    return {"op": "add", "quote": quote, "text": text, "topic": "home", "kind": "identity", **more}


def replace(words, quote, text, **more):
    """`words` are of the fact, as the request shows it."""
    return add(quote, text, **more) | {"op": "replace", "fact": words}


def end(words, quote):
    return {"op": "end", "fact": words, "quote": quote}


def confirm(words, quote, **more):
    return {"op": "confirm", "fact": words, "quote": quote, **more}


def answer_to(request, operations):
    """With each fact's label in place of its words. One that the request does not show keeps them."""
    shown = re.findall(r"^(F\d+) (.*)$", request, re.MULTILINE)

    def labelled(operation):
        if "fact" not in operation:
            return operation
        return operation | {
            "fact": next((label for label, line in shown if operation["fact"] in line), operation["fact"])
        }

    return json.dumps(list(map(labelled, operations)), ensure_ascii=False)
