"""Where a path in a tool call leads."""

import sys
from pathlib import Path

from hermes_memory_os.host import hermes
from hermes_memory_os.host.turn import turn_with_id
from hermes_memory_os.people.files import Paths

_FILE_TOOLS = "tools.file_tools"
_FROM_CONTAINER = "tools.credential_files", "from_agent_visible_cache_path"


class HermesPaths:
    def resolve(self, text: str, turn: str) -> Path:
        if _FILE_TOOLS not in sys.modules:  # no Hermes runs here, so the call is only being asked about
            return Path(text).expanduser().absolute()
        if hermes.has(*_FROM_CONTAINER):  # since Hermes 0.18; in a container, uploads have another path
            text = hermes.resolve(*_FROM_CONTAINER)(text)
        running = turn_with_id(turn)
        task_id = running.task_id if running else "default"
        return Path(hermes.resolve(_FILE_TOOLS, "_resolve_path_for_task")(text, task_id))


ADAPTERS = {Paths: lambda _core: HermesPaths()}
