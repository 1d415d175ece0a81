"""The chat in docs/first-steps.md, typed into a real gateway."""

import re

from tests.rig.gateway import LIN, Gateway
from tests.rig.installs import ROOT


def steps():
    """Each line that the page has the reader type, with the reply that it shows."""
    page = (ROOT / "docs/first-steps.md").read_text(encoding="utf-8")
    chat = "".join(re.findall(r"```chat\n(.*?)```", page, re.DOTALL))
    return [step.strip().split("\n", 1) for step in re.split(r"^> ", chat, flags=re.MULTILINE)[1:]]


def fits(shown, reply):
    """`…` stands for any text, and line breaks do not count."""
    pattern = ".*".join(re.escape(" ".join(part.split())) for part in shown.split("…"))
    return re.fullmatch(pattern, " ".join(reply.split()))


def test_the_first_steps_go_as_the_page_shows(stock):
    gateway = Gateway(stock, allowed=[LIN])
    stock.setup()
    turns = {}
    with gateway:
        for typed, shown in steps():
            if typed.startswith("/"):
                reply = gateway.command(LIN, typed)
            else:
                turns[typed] = gateway.direct(LIN, typed)
                reply = turns[typed].reply
            assert fits(shown, reply), f"> {typed}\n{reply}"
    assert "Leo has piano on Thursdays" in turns["When is Leo's piano lesson?"].block
