"""Tries the privacy wraps and the Telegram adapter on the installed Hermes, for ``doctor``."""

import json
import tempfile
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path

from hermes_memory_os.accounts.access import namespace_of
from hermes_memory_os.base.scope import OWNER, Scope
from hermes_memory_os.host import guards, hermes, identity
from hermes_memory_os.host.platforms.destinations import chats_of
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.people import jobs
from hermes_memory_os.people.health import Probes

_TELEGRAM = ("gateway.platforms.telegram", "plugins.platforms.telegram.adapter")  # the first until Hermes 0.17


class HermesProbes:
    def __init__(self, core: Core) -> None:
        self._core = core

    def conversations_found(self, scope: Scope, speakers: list[str]) -> list[str] | None:
        with hermes.serving(self._core), tempfile.TemporaryDirectory() as folder, identity.acting_as(scope):
            if not _is_up("session_search"):
                return None
            with closing(hermes.resolve("hermes_state", "SessionDB")(Path(folder) / "state.db")) as store:
                for speaker in speakers:
                    store.create_session(session_id=speaker, source=scope.platform, user_id=speaker)
                    store.append_message(speaker, "user", "probe")
                answer = hermes.resolve("tools.session_search_tool", "session_search")(query="probe", db=store)
        return [hit["session_id"] for hit in json.loads(answer).get("results", ())]

    def notes_file(self, scope: Scope) -> Path | None:
        with hermes.serving(self._core), identity.acting_as(scope):
            if not _is_up("memory_files"):
                return None
            return Path(hermes.resolve("tools.memory_tool", "MemoryStore")()._path_for("memory"))

    def jobs_for_others(self) -> dict[str, list[str]]:
        core, found = self._core, {}
        with hermes.serving(core):
            for job in hermes.resolve("cron.jobs", "list_jobs")():
                if job.get("no_agent") or namespace_of(core, jobs.creator_of(core, job)) != OWNER:
                    continue
                chats = chats_of(core, job)
                if namespace_of(core, jobs.scope_of_job(core, job, chats)) != OWNER:
                    found[str(job.get("name") or job["id"])] = sorted(chats)
        return found

    def missing_in_telegram(self) -> list[str]:
        from hermes_memory_os.host.gateway.telegram_groups import missing_from

        with hermes.serving(self._core):
            module = next((name for name in _TELEGRAM if find_spec(name)), None)
            return missing_from(hermes.resolve(module, "TelegramAdapter")) if module else ["TelegramAdapter"]


def _is_up(wrap: str) -> bool:
    hermes.resolve("hermes_cli.plugins", "discover_plugins")()  # another plugin may change the target
    return guards.is_up(wrap)


ADAPTERS = {Probes: HermesProbes}
