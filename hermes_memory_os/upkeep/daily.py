"""Once a day: drops what has expired, and renews the daily backup. Facts, versions and turns are never touched."""

import os
import shutil
import time
from collections import Counter
from datetime import timedelta
from functools import partial
from pathlib import Path

from sqlalchemy import Connection, delete, func, select

from hermes_memory_os.base.profile import data_folder, make_data_folder
from hermes_memory_os.evidence.searching import TURNS
from hermes_memory_os.graph.searching import FACTS, FORMER_FACTS
from hermes_memory_os.graph.tables import changesets
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.runner import JobKind, Runner
from hermes_memory_os.search.feed import records
from hermes_memory_os.storage import backups, counters, jobs
from hermes_memory_os.storage.database import EVERYONE
from hermes_memory_os.storage.opening import database_url
from hermes_memory_os.storage.schema import namespaces, now
from hermes_memory_os.transfer import exporting
from hermes_memory_os.upkeep.settings import UpkeepSettings

STAMP = "upkeep"
DAY_SECONDS = 86400
KEPT_CONFIGS = 20
# Search records of removed texts. Dropping them makes every process load its index again, so a few are left.
MAX_TOMBSTONES = 1000


def schedule(core: Core) -> None:
    """Queue the job if a day has passed. Otherwise this costs a turn one ``stat``."""
    stamp = data_folder(core.home) / STAMP
    try:
        due = abs(time.time() - stamp.stat().st_mtime) >= DAY_SECONDS
    except FileNotFoundError:
        make_data_folder(core.home)
        stamp.touch()
        due = bool(database_url(core.config))
    if due:
        core.service(Runner).enqueue(JOB, STAMP, {})
        stamp.touch()


def run(core: Core) -> Counter[str]:
    """How many of each kind were removed."""
    settings, removed = core.config.section(UpkeepSettings), Counter[str]()
    names = core.database.read(lambda connection: connection.scalars(select(namespaces.c.namespace)).all(), EVERYONE)
    for name in names:
        removed.update(core.database.write(partial(_tidy, namespace=name, settings=settings), name))
    removed["jobs"] = core.database.write(jobs.drop_expired, EVERYONE)
    removed["files"] = _sweep(data_folder(core.home))
    core.indexes.renew_files([FACTS, FORMER_FACTS, TURNS], names, core.config.timezone)
    if settings.daily_backup:
        path = daily_backup(core)
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        exporting.export(core, path, None)
    return removed


def daily_backup(core: Core) -> Path:
    return data_folder(core.home) / (backups.LATEST if database_url(core.config) else backups.DAILY)


def drop_daily_backup(core: Core) -> None:
    """The next turn has a new one made."""
    folder = data_folder(core.home)
    for backup in (folder / backups.LATEST, folder / backups.DAILY):
        if backup.exists():
            backup.unlink(missing_ok=True)
            (folder / STAMP).touch()
            os.utime(folder / STAMP, (0, 0))


def _tidy(connection: Connection, namespace: str, settings: UpkeepSettings) -> dict[str, int]:
    own = changesets.c.namespace == namespace
    beyond = select(changesets.c.id).where(own).order_by(changesets.c.id.desc()).offset(settings.undo_changes).limit(1)
    old = changesets.c.created_at < now() - timedelta(days=settings.undo_days)
    expired = delete(changesets).where(own, old | (changesets.c.id <= (connection.scalar(beyond) or 0)))
    tombstones = (records.c.namespace == namespace) & records.c.removed
    if (dead := connection.scalar(select(func.count()).where(tombstones)) or 0) > MAX_TOMBSTONES:
        counters.advance(connection, namespace)
        connection.execute(delete(records).where(tombstones))
        counters.new_epoch(connection, namespace)
    return {"changesets": connection.execute(expired).rowcount, "search_records": dead if dead > MAX_TOMBSTONES else 0}


def _sweep(folder: Path) -> int:
    """Old copies of ``config.yaml``, and what a killed export or import left behind."""
    drafts = [path for pattern in ("scratch-*", ".*.zip.*", f"{backups.FOLDER}/.*") for path in folder.glob(pattern)]
    doomed = [path for path in drafts if time.time() - path.stat().st_mtime > DAY_SECONDS]
    doomed += sorted(folder.glob("config-backups/config-*.yaml"))[:-KEPT_CONFIGS]
    for path in doomed:
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
    return len(doomed)


def _job(core: Core, _: jobs.Job) -> None:
    run(core)


JOB = JobKind("upkeep", _job, slow=True, attempts=3)
