"""``jobs``: the work that follows turns, such as recording them."""

from argparse import Namespace
from dataclasses import asdict

from hermes_memory_os.cli.shell import Report, Shell
from hermes_memory_os.dispatch import gather
from hermes_memory_os.kernel.runner import Runner
from hermes_memory_os.storage import jobs
from hermes_memory_os.storage.database import EVERYONE


def run_jobs(shell: Shell, arguments: Namespace) -> Report:
    failures = []
    if arguments.run:
        shell.core.database.write(jobs.retry_now, EVERYONE)
        failures = shell.core.service(Runner).drain(gather("job_kinds"))
    backlog = shell.core.database.read(jobs.backlog, EVERYONE)
    lines = [
        shell.say(
            f"{kind.kind}: {kind.waiting} waiting, {kind.failed} failed",
            f"{kind.kind}：{kind.waiting} 个待处理，{kind.failed} 个失败",
        )
        + (f"\n  {kind.error}" if kind.error else "")
        for kind in backlog
    ]
    text = lines or shell.say("No job is waiting.", "没有待处理的任务。")
    return Report({"jobs": [asdict(kind) for kind in backlog]}, text, ok=not failures)
