"""Who speaks, who can read the answer, and what kind of run this is."""

import re
from dataclasses import dataclass
from typing import Literal

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Words

OWNER = "owner"
SHARED = "shared"
# The platforms that Hermes names for a person at the machine. Since Hermes 0.20 a single query is `oneshot`.
LOCAL_SURFACES = frozenset({"cli", "oneshot", "tui", "desktop", "acp"})

Audience = Literal["owner", "direct", "room", "nobody"]
# Only in a `turn` did a person write the prompt. Hermes or a model wrote the others.
Run = Literal["turn", "subagent", "review", "background", "cron", "kanban"]

# A platform holds no colon, so "<platform>:<id>" can be read in only one way.
_PLATFORM = re.compile(r"[a-z0-9][a-z0-9_.-]{0,39}")
_MAX_ID_CHARS = 200
_BY_CLIENT = "mcp:"


@dataclass(frozen=True, kw_only=True)
class Scope:
    """The caller of a store operation. Build one with `owner`, `direct` or `room`."""

    audience: Audience
    platform: str = ""
    speaker: str = ""
    chat: str = ""  # of a direct chat too, where the gateway names it
    run: Run = "turn"
    job: str = ""  # the cron job that this run, or the run that started it, belongs to
    by_owner: bool = False  # the owner's job in a room, where they may have no account to be its speaker
    read_by_others: bool = False  # the owner's job, which has their memory and delivers to one of `people.own_rooms`
    client: str = ""  # the name of another agent, which uses the owner's memory over MCP

    @classmethod
    def owner(cls) -> "Scope":
        """The person at the machine."""
        return cls(audience="owner")

    @classmethod
    def direct(cls, platform: str, user_id: str) -> "Scope":
        """One person, in a chat that only they read."""
        platform, speaker = _platform(platform), _identifier(Words("user id", "用户标识"), user_id)
        # Hermes gives every sender's address in lower case.
        return cls(audience="direct", platform=platform, speaker=speaker.lower() if platform == "email" else speaker)

    @classmethod
    def room(cls, platform: str, chat_id: str, speaker: str = "") -> "Scope":
        """A chat that several people read. The speaker is credited, but their own memory stays out of it."""
        return cls(
            audience="room",
            platform=_platform(platform),
            chat=_identifier(Words("chat id", "聊天标识"), chat_id),
            speaker=_identifier(Words("speaker", "发言人"), speaker) if speaker else "",
        )

    @property
    def account(self) -> str:
        """The speaker as ``<platform>:<user id>``, or "" if no account is known."""
        return f"{self.platform}:{self.speaker}" if self.speaker else ""

    @property
    def in_workspace(self) -> bool:
        """A Telegram group that only the speaker reads. Its id is negative, which no direct chat's is."""
        return self.audience == "direct" and self.platform == "telegram" and self.chat.startswith("-")


NOBODY = Scope(audience="nobody")


@dataclass(frozen=True, kw_only=True)
class Access:
    """What a scope may do in the store."""

    namespace: str
    author: str
    reads_shared: bool = False
    writes_shared: bool = False
    job: str = ""

    @property
    def readable(self) -> tuple[str, ...]:
        """The caller's own namespace comes first. A cron job also reads that of the chat that created it."""
        own = (self.namespace, holder_of(self.namespace)) if self.job else (self.namespace,)
        return (*own, SHARED) if self.reads_shared else own

    def check_write(self, uri: str) -> None:
        """Nobody watches a cron job, so it may change only its own notes."""
        notes = f"cron://{self.job}"
        if self.job and uri != notes and not uri.startswith(f"{notes}/"):
            raise MemoryOSError(
                "outside_job",
                f"A cron job saves only under {notes}, so {uri} was not changed. Save it there for this job's later "
                "runs, or put it in your reply for the person to keep.",
                f"定时任务只能保存到 {notes} 之下，因此没有更改 {uri}。",
            )


def client_author(client: str) -> str:
    """The author of what an MCP client changes."""
    return _BY_CLIENT + client


def client_of(author: str) -> str:
    """The name of the MCP client that this author is; "" for any other."""
    return author.removeprefix(_BY_CLIENT) if author.startswith(_BY_CLIENT) else ""


def job_namespace(job: str, holder: str) -> str:
    """Where a cron job keeps its notes. The name holds its creator's, so that the notes move and go with theirs."""
    return f"cron:{job.replace(':', '-')}:{holder}"


def holder_of(namespace: str) -> str:
    """The person's or room's namespace that this one is, or belongs to."""
    return namespace.split(":", 2)[-1] if namespace.startswith("cron:") else namespace


def _platform(name: str) -> str:
    platform = str(name).strip().lower()
    if not _PLATFORM.fullmatch(platform):
        raise MemoryOSError(
            "bad_scope",
            f"{name!r} is not a platform. Use a name such as 'telegram'.",
            f"{name!r} 不是平台名。请使用 'telegram' 这样的名称。",
        )
    return platform


def _identifier(what: Words, value: object) -> str:
    text = str(value).strip() if isinstance(value, str | int) else ""
    if not text or len(text) > _MAX_ID_CHARS or not text.isprintable():
        raise MemoryOSError(
            "bad_scope",
            f"The {what.en} must be 1 to {_MAX_ID_CHARS} printable characters: {value!r}.",
            f"{what.zh}必须是 1 到 {_MAX_ID_CHARS} 个可打印字符：{value!r}。",
        )
    return text
