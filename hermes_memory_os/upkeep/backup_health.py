"""What ``doctor`` exercises of backups."""

import tempfile
import time
from contextlib import closing
from pathlib import Path

from hermes_memory_os.base.language import Language, Words
from hermes_memory_os.base.profile import make_data_folder
from hermes_memory_os.graph.health import PROBE_FACT, outcome, probe
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.health import Health
from hermes_memory_os.storage import backups, rows
from hermes_memory_os.storage.archive import Archive
from hermes_memory_os.transfer import exporting
from hermes_memory_os.upkeep.daily import DAY_SECONDS


def check_backup(core: Core, language: Language) -> Health:
    with (
        probe(core) as scope,
        tempfile.TemporaryDirectory(prefix="scratch-", dir=make_data_folder(core.home)) as folder,
    ):
        exporting.export(core, Path(folder, "probe.zip"), core.access(scope).namespace)
        versions = next(table for table in core.database.read(rows.reflect, ()) if table.name == "versions")
        with closing(Archive(Path(folder, "probe.zip"))) as written:
            read_back = [row["content"] for row in written.rows(versions)] == [PROBE_FACT]
    if newest := next(iter(backups.listed(core.home)), None):
        days = int((time.time() - newest.stat().st_mtime) / DAY_SECONDS)
        state = Words(f"the newest backup is {days} days old ({newest})", f"最近的备份是 {days} 天前的（{newest}）")
    else:
        state = Words("there is no backup yet", "还没有备份")
    return outcome(
        read_back, language, Words(f"exported a fact and read it back; {state.en}", f"导出并读回一条事实；{state.zh}")
    )
