from hermes_memory_os.base.scope import Scope
from hermes_memory_os.hookspecs import hookimpl
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.turns import Prompt
from hermes_memory_os.kernel.writes import Held, Write
from hermes_memory_os.mcp_server import guard


@hookimpl
def before_write(core: Core, scope: Scope, write: Write, prompt: Prompt | None) -> Write | Held | None:
    return guard.judge(core, scope, write, prompt.project if prompt else "") if scope.client else None
