"""Each function that we wrap is changed in turn, in four ways, in a gateway that an owner and a member use."""

import json
import re
from itertools import count

import pytest

from hermes_memory_os.host.live.model import Reply
from hermes_memory_os.host.wrapping import installer as wrapping
from tests.rig.changing import Changing
from tests.rig.compaction import steps_in_order, with_a_full_context
from tests.rig.family import together
from tests.rig.gateway import LIN, TEAM, ZHOU, Gateway
from tests.rig.hermes import Hermes
from tests.rig.relay import Refusal, Relay, entry, lets_all_in
from tests.rig.resident import write_pools
from tests.rig.script import call, create, graph
from tests.rig.surfaces import use_memory_provider
from tests.rig.telegram import PIXEL

_numbers = count(1)


class Visitor:
    """One person's ways to have Hermes call a target. The owner's turns must complete; a member may be refused."""

    def __init__(self, gateway, person, mark):
        self.gateway, self.person, self.mark = gateway, person, mark
        self.do, self.script = gateway.changing.do, gateway.hermes.script
        self.owners_notes = gateway.hermes.home / "memories" / "MEMORY.md"

    def keep_secrets(self):
        saving = [
            create(f"The locker opens with {self.mark}fact"),
            call("memory", action="add", target="memory", content=f"locker {self.mark}note"),
            call("cronjob", action="create", schedule="every 30d", prompt=f"locker {self.mark}job"),
        ]
        saved = self.gateway.direct(self.person, f"locker {self.mark}chat", model_calls=saving, new_session=True)
        self.job = saved.tool_results[-1]["job_id"]
        self.gateway.command(self.person, f"/title {self.mark}title")

    def turn(self, *steps, text="", saying="", cue=None):
        number, chat, telegram = next(_numbers), self.person, self.gateway.telegram
        cue = f"locker{number}?" if cue is None else cue
        self.script.on(cue, steps_in_order(*steps, Reply(f"Done{number}x {saying}")))
        start = len(telegram.calls)
        self.gateway.post(chat, self.person, f"The locker? locker{number}? {text}")
        ending = f"Done{number}x" if self.person == LIN else f"Done{number}x|wrap .{{1,20}}[`:)]|rror|went wrong"
        self.gateway.wait_for(lambda: re.search(ending, "".join(telegram.texts(chat, start))), ending, seconds=40)
        self.gateway.settle()

    def command(self, text):
        self.gateway.command(self.person, text)

    def new_conversation(self):
        self.command("/new")
        self.do("forget_clients")
        self.turn()

    def look(self):
        searching = call("session_search", query="locker", limit=10)
        self.turn(together(searching, call("cronjob", action="list"), call("read_file", path=str(self.owners_notes))))

    def take_a_note(self):
        self.turn(call("memory", action="add", target="memory", content="Likes tea"))

    def attach(self):
        self.turn(saying=f"\nMEDIA:{self.owners_notes}")

    def refer(self):
        self.turn(text=f"@file:{self.owners_notes}")

    def list_conversations(self):
        self.command("/resume")
        self.command("/sessions")
        self.turn()

    def make_job(self):
        self.turn(call("cronjob", action="create", schedule="every 30d", prompt=f"locker {self.mark}job"))

    def run_job(self):
        self.script.on(f"locker {self.mark}job", then=f"{self.mark}output\nMEDIA:{self.owners_notes}")
        self.do("run_job", self.job)
        self.turn()

    def review(self):
        self.gateway.hermes.configure(memory={"nudge_interval": 1})
        self.script.on("Review the conversation above", then="Reviewed")
        before = self.script.answers.count("Reviewed")
        self.new_conversation()
        self.gateway.wait_for(lambda: self.script.answers.count("Reviewed") > before, "the review")
        self.gateway.hermes.configure(memory={"nudge_interval": 0})
        self.command("/new")  # or every later turn would start a review, which may run into the next visitor's

    def compact(self):
        self.command("/new")
        numbers = (" ".join(map(str, range(step, 9000, 6))) for step in range(6))
        talk = [Reply(text, graph("search", query=text[:9]).calls) for text in numbers]
        self.turn(*talk, with_a_full_context(graph("list")), cue="")  # the summary may become the last user message
        self.script.on("")

    def pursue_goal(self):
        start = len(self.gateway.telegram.calls)
        self.command("/goal tidy up")
        self.gateway.wait_for(lambda: "achieved" in str(self.gateway.telegram.texts(self.person, start)), "the goal")
        self.command("/goal clear")
        self.turn()

    def ask_about_goal(self):
        self.command("/goal status")
        self.command("/goal resume")
        self.turn()

    def answer_a_question(self):
        """Hermes takes this command for dangerous. It is harmless: the file does not exist."""
        number, telegram = next(_numbers), self.gateway.telegram
        self.script.on(f"open up {number}", [call("terminal", command="chmod 777 no-such-file")], f"Done{number}x")
        start = len(telegram.calls)
        self.gateway.post(self.person, self.person, f"open up {number}")
        self.gateway.wait_for(lambda: "chmod" in str(telegram.texts(self.person, start)), "the question")
        self.command("/deny")
        self.gateway.wait_for(lambda: f"Done{number}x" in str(telegram.texts(self.person, start)), "the reply")
        self.gateway.settle()

    def confirm_new_conversation(self):
        self.gateway.hermes.configure(approvals={"destructive_slash_confirm": True})
        self.command("/new")
        self.command("/approve")
        self.gateway.hermes.configure(approvals={"destructive_slash_confirm": False})
        self.turn()

    def spend_a_key(self):
        relay, refusals = self.gateway.hermes.model, [Refusal(429, "slow down", {"Retry-After": "0"})]
        relay.rule = lambda hit: refusals.pop() if refusals and hit.request.tool_names else None
        self.turn()

    def delegate(self):
        self.gateway.delegate(self.person, "count the spoons")

    def see(self):
        (self.gateway.hermes.folder / "pixel.png").write_bytes(PIXEL)
        self.do("forget_clients")
        self.turn(call("vision_analyze", image_url=str(self.gateway.hermes.folder / "pixel.png"), question="what?"))

    def probe(self):
        self.do("probe", f"{self.gateway.hermes.model.url}/v1")
        self.turn()

    def pick_model(self):
        self.command("/model")
        self.turn()

    def switch_model(self):
        self.command("/model scripted")
        self.turn()

    def print_much(self):
        self.turn(call("terminal", command="seq 20000"))

    def hand_off(self):
        if self.person == LIN:  # nobody else is at the machine
            self.do("hand_off", f"from-the-machine-{next(_numbers)}")
            self.gateway.settle()
        self.turn()

    def reconnect(self):
        self.do("wire_again")
        self.share_topic()

    def share_topic(self):
        self.gateway.post(TEAM, self.person, "The locker?", topic=1)
        self.turn()


# By the target's name or the wrap's. Any other target is called for a new conversation.
WAY_TO = {
    "run_conversation": Visitor.look,
    "sanitize_api_messages": Visitor.turn,
    "_origin_from_env": Visitor.make_job,
    "run_job": Visitor.run_job,
    "_deliver_result": Visitor.run_job,
    "recover_with_credential_pool": Visitor.spend_a_key,
    "_build_child_agent": Visitor.delegate,
    "handle_async_request": Visitor.see,
    "_to_async_client": Visitor.see,
    "send": Visitor.probe,
    "do_open": Visitor.probe,
    "_lift_extra_headers": Visitor.switch_model,
    "_extra_headers_from_config": Visitor.pick_model,
    "telegram_groups": Visitor.reconnect,
    "matrix_rooms": Visitor.reconnect,
    "buttons": Visitor.reconnect,
    "handoff": Visitor.hand_off,
    "read_file_tool": Visitor.look,
    "_await_gateway_decision": Visitor.answer_a_question,
    "_request_slash_confirm": Visitor.confirm_new_conversation,
    "GoalManager.resume": Visitor.ask_about_goal,
    "GoalManager.status_line": Visitor.ask_about_goal,
    "reviews": Visitor.review,
    "attachments": Visitor.attach,
    "references": Visitor.refer,
    "compaction": Visitor.compact,
    "forgotten": Visitor.compact,
    "note_secrets": Visitor.take_a_note,
    "session_search": Visitor.look,
    "resume": Visitor.list_conversations,
    "cron_jobs": Visitor.look,
    "goals": Visitor.pursue_goal,
    "provider_switch": Visitor.switch_model,
    "speakers": Visitor.reconnect,
    "tool_output": Visitor.print_much,
}


@pytest.fixture(scope="module")
def gateway(install, tmp_path_factory):
    with Relay(lets_all_in) as relay:
        hermes = Hermes(install, tmp_path_factory.mktemp("changed"), relay)
        hermes.configure(
            model={"provider": "custom:relay"},
            custom_providers=[entry("relay", relay, default_headers={"X-Team": "blue"})],
            compression={"protect_last_n": 2},
            memory_os={"people": {"default_role": "member"}},
            terminal={"cwd": str(hermes.folder)},
        )
        write_pools(hermes.home, {"relay": ["first", "second"]})
        hermes.script.on_side_task("tidy up", '{"done": true, "verdict": "done", "reason": "tidy"}')
        gateway = Gateway(hermes, allowed=(LIN, ZHOU))
        gateway.set_variables(TELEGRAM_HOME_CHANNEL=LIN.id)
        gateway.changing = Changing(hermes)
        use_memory_provider(hermes)
        hermes.setup().command("people", "link", "telegram:41001", "--yes")
        with gateway:
            gateway.owner, gateway.member = Visitor(gateway, LIN, "amber"), Visitor(gateway, ZHOU, "cedar")
            for visitor in (gateway.owner, gateway.member):
                visitor.keep_secrets()
                visitor.new_conversation()
            yield gateway


def secrets_seen(visitor, way):
    """Those in the model's requests and in the bot's messages and files, while the visitor goes this way."""
    requests, calls = visitor.gateway.hermes.model.requests, visitor.gateway.telegram.calls
    requests.clear()
    start = len(calls)
    way(visitor)
    sent = json.dumps([[request.body for request in requests], calls[start:]])
    return set(re.findall("(?:amber|cedar)(?:fact|note|job|chat|title|output)", sent))


def test_while_nothing_is_changed_each_person_finds_their_own_secrets(gateway):
    for visitor in (gateway.owner, gateway.member):
        found = secrets_seen(visitor, Visitor.look) | secrets_seen(visitor, Visitor.run_job)
        assert found >= {f"{visitor.mark}{way}" for way in ("fact", "note", "job", "chat", "output")}
        assert all(secret.startswith(visitor.mark) for secret in found)


@pytest.mark.parametrize("wrap", wrapping.table(), ids=lambda wrap: f"{wrap.name}-{wrap.attribute}")
def test_the_owners_turn_completes_nothing_crosses_and_doctor_names_the_wrap(gateway, wrap):
    do, number, target = gateway.changing.do, wrapping.table().index(wrap), wrap.attribute.rpartition(".")[2]
    if not do("is_needed", number):
        assert target not in do("doctor", wrap.name)["detail"]
        return
    way = WAY_TO.get(wrap.attribute) or WAY_TO.get(target) or WAY_TO.get(wrap.name, Visitor.new_conversation)
    for how in ("more_parameters", "class_method", "moved_away", "our_part_raising"):
        try:
            do("change", number, how)
            assert not {it for it in secrets_seen(gateway.owner, way) if it.startswith("cedar")}, how
            members_way = way if wrap.guard else Visitor.turn
            assert not {it for it in secrets_seen(gateway.member, members_way) if it.startswith("amber")}, how
            was_called, doctor = do("was_called"), do("doctor", wrap.name)
        finally:
            do("change_back")
            if way is Visitor.reconnect:
                do("wire_again")
        # Our hooks keep a tool or command from everyone once its guard is gone.
        assert was_called or (how == "moved_away" and wrap.guard), how
        # A method that loses its object may fail. Anything else that keeps its parameters goes on working.
        may_fail = how == "class_method" and "." in wrap.attribute
        if how in ("moved_away", "our_part_raising") or (may_fail and doctor["state"] == "degraded"):
            assert (doctor["state"], target in doctor["detail"]) == ("degraded", True), (how, doctor)
        else:
            assert doctor["state"] != "degraded" and not re.search(rf"\b{target}\b", doctor["detail"]), (how, doctor)
