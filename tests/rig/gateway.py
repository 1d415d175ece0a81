"""`hermes gateway run` against the fake Bot API."""

import subprocess
import time
from contextlib import ExitStack, suppress
from itertools import count

import psutil

from tests.rig.script import Exchange, call
from tests.rig.telegram import BOT, TOKEN, Group, Person, Telegram

LIN = Person(41001, "Lin")
ZHOU = Person(41002, "Zhou")
MEI = Person(41003, "Mei")
FAMILY = Group(-1001, "Family")
TEAM = Group(-1002, "Team", forum=True)

_turns = count(1)
# What Hermes says first to a message that comes just before it has freed the conversation.
_STILL_BUSY = ("⚡ Interrupting current task", "gateway.busy.ack")


class Gateway:
    """Making one configures the profile; the `with` block runs the gateway."""

    def __init__(self, hermes, allowed=(LIN, ZHOU, MEI)):
        self.hermes = hermes
        self.telegram = Telegram()
        urls = {"base_url": f"{self.telegram.url}/bot", "base_file_url": f"{self.telegram.url}/file/bot"}
        hermes.configure(
            platforms={"telegram": {"enabled": True, "extra": urls}},
            approvals={"destructive_slash_confirm": False},
            display={"tool_progress": "off"},
        )
        # Hermes decides on a proxy by Telegram's real host name, whatever the base URL is.
        for name in ("no_proxy", "NO_PROXY"):
            hermes.environment[name] += ",api.telegram.org"
        variables = {
            "TELEGRAM_BOT_TOKEN": TOKEN,
            "TELEGRAM_ALLOWED_USERS": ",".join(str(person.id) for person in allowed),
            "HERMES_TELEGRAM_DISABLE_FALLBACK_IPS": 1,
            "HERMES_TELEGRAM_TEXT_BATCH_DELAY_SECONDS": 0.08,
        }
        self.set_variables(**variables)

    def set_variables(self, **variables):
        with (self.hermes.home / ".env").open("a") as dotenv:
            dotenv.writelines(f"{name}={value}\n" for name, value in variables.items())

    def __enter__(self):
        with ExitStack() as stack:
            stack.enter_context(self.telegram)
            stack.callback(self.stop)
            self.start()
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_):
        self._stack.close()

    def start(self):
        self.telegram.polled.clear()
        starts = self._starts()
        with (self.hermes.folder / "gateway.out").open("a") as output:
            self.process = subprocess.Popen(
                [self.hermes.install.program("hermes"), "gateway", "run"],
                env=self.hermes.environment,
                cwd=self.hermes.folder,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        self.wait_for(self.telegram.polled.is_set, "the gateway to poll")
        if not self.hermes.install.at_least("0.21.0"):  # which can lose a message that comes while it is starting
            self.wait_for(lambda: self._starts() > starts, "the gateway to finish starting")

    def _starts(self):
        return self.hermes.whole_log("gateway").count("Press Ctrl+C to stop")

    def stop(self):
        self.process.terminate()
        try:
            self.process.wait(20)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()

    def wait_for(self, condition, what, seconds=120):
        deadline = time.monotonic() + seconds
        while not (value := condition()):
            if time.monotonic() > deadline or self.process.poll() is not None:
                output = (self.hermes.folder / "gateway.out").read_text()[-3000:]
                raise AssertionError(f"Waited in vain for {what}.\n{output}\n{self.telegram.calls[-5:]}")
            time.sleep(0.02)
        return value

    def direct(self, person, text, **options):
        return self.group(person, person, text, **options)

    def group(self, chat, sender, text, *, model_calls=(), new_session=False, topic=None, saying="", **fields):
        """One turn. `fields` are added to Telegram's message; with a `photo`, the text is its caption.
        The model ends its reply with `saying`."""
        if new_session:
            self.command(sender, "/new", chat=chat, topic=topic)
        end = f"Done{next(_turns)}x"
        self.hermes.script.on(text, model_calls, then=f"{end} {saying}".strip())
        requests, calls = len(self.hermes.model.requests), len(self.telegram.calls)
        crashes, failures = self._crashes(), len(self.hermes.script.failures)

        def replied():
            assert self._crashes() == crashes, f"The turn crashed.\n{self.hermes.log('errors')}"
            assert not self.hermes.script.failures[failures:], "A step of the script raised."
            return any(end in sent for sent in self.telegram.texts(chat, calls))

        self.post(chat, sender, text, topic=topic, **fields)
        self.wait_for(replied, f"a reply to {text!r}")
        self.settle()
        return Exchange(self.hermes.model.requests[requests:], "\n".join(self.telegram.texts(chat, calls)))

    def _crashes(self):
        return self.hermes.whole_log("errors").count("Agent error in session")

    def delegate(self, person, goal, *, after_report=()):
        """A new conversation in which the model hands `goal` to a subagent, with all that follows. From 0.18 the
        subagent's report starts a turn of its own, which would swallow a message that is sent meanwhile."""
        end = f"Reported{next(_turns)}x"
        self.hermes.script.on("[ASYNC DELEGATION", after_report, then=end)
        requests, calls = len(self.hermes.model.requests), len(self.telegram.calls)
        self.direct(person, "Send a helper", model_calls=[call("delegate_task", goal=goal)], new_session=True)
        if self.hermes.install.at_least("0.18.0"):
            self.wait_for(lambda: any(end in sent for sent in self.telegram.texts(person, calls)), "the report's turn")
            self.settle()
        return Exchange(self.hermes.model.requests[requests:], "\n".join(self.telegram.texts(person, calls)))

    def command(self, sender, text, *, chat=None, topic=None):
        """Send a slash command, and return the reply."""
        chat, calls = chat or sender, len(self.telegram.calls)
        entities = [{"type": "bot_command", "offset": 0, "length": len(text.split()[0])}]
        self.post(chat, sender, text, topic=topic, entities=entities)

        def replies():
            return [sent for sent in self.telegram.texts(chat, calls) if not sent.startswith(_STILL_BUSY)]

        self.wait_for(replies, f"a reply to {text!r}")
        self.settle()
        return "\n".join(replies())

    def documents(self, start):
        """The contents of the files that the bot has sent since `telegram.calls[start]`."""
        return "\n".join(str(asked) for method, asked in self.telegram.calls[start:] if method == "sendDocument")

    def post(self, chat, sender, text, *, topic=None, mention=False, **fields):
        """Send without waiting."""
        if mention:
            text = f"@{BOT['username']} {text}"
            fields["entities"] = [{"type": "mention", "offset": 0, "length": len(BOT["username"]) + 1}]
        if topic:
            fields |= {"message_thread_id": topic, "is_topic_message": True}
        return self.telegram.post(chat, sender, **{"caption" if "photo" in fields else "text": text}, **fields)

    def settle(self):
        """Hermes frees a conversation just after its reply, and makes a title on another thread."""
        activity = None
        while activity != (activity := (len(self.hermes.model.requests), len(self.telegram.calls))):
            time.sleep(0.2)
            if self._is_working():
                self.wait_for(lambda: not self._is_working(), "an idle gateway")
                activity = None

    def _is_working(self):
        """On a busy machine, a quiet gateway may only be waiting for a core or the disk."""
        for thread in psutil.Process(self.process.pid).threads():
            with suppress(psutil.NoSuchProcess):
                if psutil.Process(thread.id).status() in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP):
                    return True
        return False
