"""Tells whether any of many files has changed, without looking at each where the kernel can be asked instead."""

import ctypes
import os
import select
import sys
import time
import weakref
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

# A file's time moves in ticks, so a second change within one could leave its stamp as it was.
_TICK_NS = 20_000_000
# A user has only so many inotify instances, and looking at this many paths takes under a millisecond.
_FEW = 200
# On any other, such as NFS or a folder shared with a virtual machine, a file can change without this kernel knowing.
_LOCAL = frozenset({"ext2", "ext3", "ext4", "xfs", "btrfs", "zfs", "f2fs", "tmpfs"})
# From <sys/inotify.h>: MODIFY, ATTRIB, CLOSE_WRITE, MOVED_FROM, MOVED_TO, CREATE, DELETE, DELETE_SELF and MOVE_SELF.
_CHANGES = 0x2 | 0x4 | 0x8 | 0x40 | 0x80 | 0x100 | 0x200 | 0x400 | 0x800


class Stamp(NamedTuple):
    device: int
    inode: int
    modified_ns: int
    changed_ns: int
    size: int


def stamp_of(path: str) -> Stamp | None:
    try:
        status = os.stat(path)  # noqa: PTH116, as making a Path would double the cost
    except OSError:
        return None
    return Stamp(status.st_dev, status.st_ino, status.st_mtime_ns, status.st_ctime_ns, status.st_size)


def settled(stamp: Stamp | None) -> Stamp | None:
    """A stamp too fresh to trust is replaced by one that matches nothing."""
    return stamp._replace(size=-1) if stamp and abs(time.time_ns() - stamp.changed_ns) < _TICK_NS else stamp


class Watch:
    """Compares with the stamps that it was given. The kernel queues an event before the write returns, so none is late.

    Events are never read, which leaves them there for a forked process too: after a change, make a new one.
    """

    def __init__(self, stamps: Mapping[str, Stamp | None]) -> None:
        self._looked_at = dict(stamps)
        self._events = self._ask_kernel() if len(stamps) > _FEW else None

    def changed(self) -> bool:
        if self._events is not None:
            waiting = select.poll()
            waiting.register(self._events, select.POLLIN)
            if waiting.poll(0):
                return True
        return any(stamp_of(path) != stamp for path, stamp in self._looked_at.items())

    def _ask_kernel(self) -> int | None:
        """Whatever it does not take, as when the user's watches are used up, is still looked at."""
        if sys.platform != "linux" or not (devices := _local_devices()):
            return None
        libc = ctypes.CDLL(None)
        if (events := int(libc.inotify_init1(os.O_CLOEXEC))) < 0:
            return None
        weakref.finalize(self, os.close, events)
        for path, stamp in list(self._looked_at.items()):
            # A watch stays with the file, while a link may come to lead elsewhere.
            if not stamp or stamp.device not in devices or os.path.islink(path):  # noqa: PTH114
                continue
            # The second look finds a change that came before the watch.
            if libc.inotify_add_watch(events, os.fsencode(path), _CHANGES) >= 0 and stamp_of(path) == stamp:
                del self._looked_at[path]
        return events


def _local_devices() -> set[int]:
    import psutil

    with suppress(OSError):
        # A later mount hides an earlier one at the same place, or below it.
        kinds = {mount.mountpoint: mount.fstype for mount in psutil.disk_partitions(all=True)}
        places = [place for place, kind in kinds.items() if kind in _LOCAL and os.path.ismount(place)]
        return {stamp.device for place in places if (stamp := stamp_of(place))}
    return set()
