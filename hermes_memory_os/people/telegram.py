"""The settings of the two Telegram features, and the context window's memory."""

import json
import re
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field

from pydantic import BaseModel, ConfigDict, NonNegativeInt, ValidationError, field_validator

from hermes_memory_os.base.config import Config
from hermes_memory_os.base.language import untranslated
from hermes_memory_os.base.profile import bad_config
from hermes_memory_os.base.recent import Recent
from hermes_memory_os.people.admitted import entries, platform_setting
from hermes_memory_os.people.files import REFERENCE
from hermes_memory_os.text.quoting import clip, for_prompt

_HEADING = "[Recent visible group messages]"
_LINE_CHARS = 1000
_PLACES = 512


class TelegramSettings(BaseModel):
    """Under Hermes' own ``telegram:``, or as ``TELEGRAM_<KEY>``, where hermes-patches has them."""

    model_config = ConfigDict(frozen=True)

    history_backfill: bool = False
    history_backfill_limit: NonNegativeInt = 20
    context_cache_limit: NonNegativeInt = 100
    personal_workspace_chats: frozenset[str] = frozenset()
    auto_personal_workspace_chats: bool = False

    @field_validator("personal_workspace_chats", mode="before")
    @classmethod
    def _chat_ids(cls, given: object) -> set[str]:
        if isinstance(given, str) and given.lstrip().startswith(("[", "{")):
            given = json.loads(given)
        if isinstance(given, Mapping):
            given = [given] if "chat_id" in given else list(given)
        if isinstance(given, list):
            given = [item.get("chat_id") if isinstance(item, Mapping) else item for item in given]
        # An owner after the id is ignored: the person is whoever is alone in the group.
        chats = {entry.partition(":")[0].strip() for entry in entries(given)}
        for chat in chats:
            if not re.fullmatch(r"-\d+", chat):
                raise ValueError(f"{chat!r} is not a group's id, such as -100123")
        return chats

    def may_be_workspace(self, chat: str) -> bool:
        return self.auto_personal_workspace_chats or chat in self.personal_workspace_chats


def telegram_settings(config: Config) -> TelegramSettings:
    given, names = {}, {}
    for key in TelegramSettings.model_fields:
        if (value := platform_setting(config, "telegram", key)) is not None:
            given[key], names[key] = value, ("config.yaml", f"telegram.{key}")
        elif value := config.variable(variable := f"TELEGRAM_{key.upper()}").strip():
            given[key], names[key] = value, (".env", variable)
    try:
        return TelegramSettings.model_validate(given)
    except ValidationError as error:
        problem = error.errors()[0]
        file, name = names[str(problem["loc"][0])]
        cause = untranslated(f"{name}: {problem['msg'].removeprefix('Value error, ')}")
        raise bad_config(config.home / file, cause) from None


@dataclass
class _Place:
    lines: deque[str] = field(default_factory=deque)
    count: int = 0  # of all lines so far
    read: dict[str, int] = field(default_factory=dict)  # the count when each conversation last took its lines


class Window:
    """What was said in each chat and topic without the bot. It is never written anywhere."""

    def __init__(self) -> None:
        self._places: Recent[_Place] = Recent(_PLACES)

    def add(self, place: str, sender: str, text: str, *, keep: int) -> None:
        recent = self._places.get_or_make(place, _Place)
        line = for_prompt(f"[{re.sub(r'[][]', '', sender)}] {clip(text, _LINE_CHARS)}")
        # Hermes would open a bystander's `@file:` with the rights of whoever mentions the bot.
        recent.lines = deque([*recent.lines, REFERENCE.sub("＠", line)], maxlen=keep)
        recent.count += 1

    def take(self, place: str, conversation: str, *, limit: int) -> str:
        """The latest lines that this conversation has not had; "" if there are none."""
        recent = self._places.get(place) or _Place()
        new = min(recent.count - recent.read.get(conversation, 0), limit, len(recent.lines))
        recent.read[conversation] = recent.count
        return "\n".join([_HEADING, *list(recent.lines)[-new:]]) if new else ""
