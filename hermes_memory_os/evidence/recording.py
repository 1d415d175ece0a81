"""Turns what was said into rows: from a finished turn, through a job, or from a caller of the public interface."""

from collections.abc import Collection, Iterable, Sequence
from datetime import UTC, datetime, tzinfo

from sqlalchemy import Connection

from hermes_memory_os import dispatch
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Words
from hermes_memory_os.base.scope import Scope
from hermes_memory_os.evidence import store
from hermes_memory_os.evidence.hindsight import sync
from hermes_memory_os.evidence.hindsight.client import is_on
from hermes_memory_os.evidence.searching import TURNS
from hermes_memory_os.evidence.settings import EvidenceSettings
from hermes_memory_os.evidence.store import Row
from hermes_memory_os.evidence.tables import RECORD_JOB
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.known_secrets import KnownSecrets
from hermes_memory_os.kernel.runner import JobKind, Runner
from hermes_memory_os.kernel.turns import FinishedTurn, Turn
from hermes_memory_os.people import stays
from hermes_memory_os.search.windows import Span
from hermes_memory_os.semantic.searching import embed_later
from hermes_memory_os.storage import jobs
from hermes_memory_os.storage.schema import now
from hermes_memory_os.text.normalise import tidy, unstorable
from hermes_memory_os.text.quoting import clip
from hermes_memory_os.text.secrets import mask_secrets

MAX_TEXT_CHARS = 100_000
_MAX_NAME_CHARS = 300
# Of a pasted log or a long answer, the start is kept. Hermes' own transcript has the rest.
_CHAT_CHARS = 8000


def record(core: Core, scope: Scope, turns: Iterable[Turn], *, copied: bool = True) -> None:
    """`copied` is whether Hindsight, where it is on, gets them too."""
    copied = copied and is_on(core)
    access = core.access(scope)
    if not isinstance(turns, Iterable):
        raise _bad(Words("`turns` must be a list of Turn", "`turns` 应是 Turn 的列表"))
    zone = core.config.timezone
    if rows := [_checked(turn, f"turns[{place}]", access.author, zone) for place, turn in enumerate(turns)]:
        _save(core, access.namespace, rows, copied, room=stays.room_spoken_in(scope))
        if copied:
            core.service(Runner).wake([sync.SYNC])


def enqueue(core: Core, scope: Scope, turn: FinishedTurn) -> None:
    """A turn in which no person said anything leaves no evidence, and neither does its reply."""
    prompt = turn.prompt
    if scope.run != "turn" or scope.audience == "nobody" or not prompt.said:
        return
    limits = dispatch.ask("limit_recording", core=core, scope=scope, turn=turn)
    if "skip" in limits or not core.config.section(EvidenceSettings).enabled:
        return
    access = core.access(scope)
    core.service(KnownSecrets).hear(access.namespace, prompt)
    known = core.service(KnownSecrets).of(access.namespace)
    payload = {
        "session": prompt.conversation,
        "turn_id": prompt.turn_id,
        "speaker": recordable(prompt.speaker),
        "author": access.author,
        "time": prompt.time.isoformat(),
        "said": recordable(prompt.said, known),
        "reply": recordable(turn.reply, known),
        "outside": "outside" in limits,
        "project": recordable(prompt.project),
    }
    core.service(Runner).enqueue(RECORD, access.namespace, payload)


def _record_job(core: Core, job: jobs.Job) -> None:
    turn = job.payload
    time = datetime.fromisoformat(turn["time"])
    said = Row(turn["session"], turn["turn_id"], "person", turn["speaker"], turn["author"], turn["said"], time)
    rows = [said._replace(project=turn.get("project", ""))]
    if turn["reply"]:
        rows.append(rows[0]._replace(role="assistant", speaker="", text=turn["reply"], outside=turn["outside"]))
    _save(core, job.namespace, rows, is_on(core), job)


def _save(
    core: Core, namespace: str, rows: Sequence[Row], copied: bool, job: jobs.Job | None = None, *, room: str = ""
) -> None:
    """The rows show their author to have been in `room`. For Hermes' turns `people` notes that, recorded or not."""

    def save(connection: Connection) -> int | None:
        if job and not jobs.finish(connection, job):
            return None
        if copied:
            sync.queue_retain(connection, namespace, (row.name for row in rows))
        counter = store.put(connection, namespace, rows)
        if room:
            stays.note_turns(connection, room, rows[0].author, (Span(row.said_at, row.said_at) for row in rows))
        return counter

    if (counter := core.database.write(save, (namespace, room or namespace))) is not None:
        core.indexes.analyse(TURNS, namespace, counter, core.config.timezone)
        embed_later(core, TURNS, [namespace])


RECORD = JobKind(RECORD_JOB, _record_job)


def recordable(text: str, known: Collection[str] = ()) -> str:
    """Masked before it is cut, so that no secret is left half there and unrecognised."""
    valid = text[:MAX_TEXT_CHARS].replace("\x00", " ").encode(errors="replace").decode()
    return clip(mask_secrets(tidy(valid), known), _CHAT_CHARS)


def _checked(turn: Turn, where: str, author: str, zone: tzinfo | None) -> Row:
    if not isinstance(turn, Turn):
        raise _bad(Words(f"{where} is a {type(turn).__name__}, not a Turn", f"{where} 不是 Turn"))
    for name in ("id", "session", "speaker", "text", "project"):
        field, value = f"{where}.{name}", getattr(turn, name)
        longest = MAX_TEXT_CHARS if name == "text" else _MAX_NAME_CHARS
        if not isinstance(value, str) or len(value) > longest:
            cause = Words(
                f"{field} must be text of at most {longest} characters", f"{field} 应是最多 {longest} 个字符的文本"
            )
            raise _bad(cause)
        if flaw := unstorable(value):
            raise _bad(Words(f"{field} holds {flaw}", f"{field} 含有无法保存的字符"))
    if not turn.id:
        raise _bad(Words(f"{where}.id is empty", f"{where}.id 为空"))
    if turn.role not in ("person", "assistant"):
        raise _bad(Words(f"{where}.role must be person or assistant", f"{where}.role 应是 person 或 assistant"))
    time = turn.time if turn.time is not None else now()
    if not isinstance(time, datetime) or not 1971 <= time.year <= 2999:
        raise _bad(
            Words(f"{where}.time must be a datetime from 1971 to 2999", f"{where}.time 应是 1971 至 2999 年的 datetime")
        )
    time = (time if time.tzinfo else time.replace(tzinfo=zone)).astimezone(UTC)
    text = mask_secrets(tidy(turn.text))
    return Row(turn.session, turn.id, turn.role, turn.speaker.strip(), author, text, time, project=turn.project.strip())


def _bad(cause: Words) -> MemoryOSError:
    return MemoryOSError(
        "bad_argument",
        f"{cause.en}. Nothing was recorded; correct it and try again.",
        f"{cause.zh}。未记录任何内容，请修正后重试。",
    )
