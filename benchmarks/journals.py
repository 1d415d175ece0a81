"""What SQLite's journals cost: the log with SQLite's own checkpoints, the log with ours, and the rollback journal.

    python -m benchmarks.journals [--writes 2000]

The three stores take turns, so that the machine's load hits them alike.
"""

import argparse
import statistics
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

from hermes_memory_os import MemoryOS, Scope
from hermes_memory_os.storage import journal

OURS, THEIRS, ROLLBACK = "log, our checkpoints", "log, SQLite's checkpoints", "rollback journal"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--writes", type=int, default=2000)
    writes = parser.parse_args().writes
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        systems = {}
        for number, name in enumerate((THEIRS, OURS, ROLLBACK)):
            with patch.object(journal, "is_on_local_disk", return_value=name != ROLLBACK):
                systems[name] = stack.enter_context(MemoryOS.open(folder / str(number)))
        # One thread keeps to one connection. At 900 pages SQLite comes before our checkpoint.
        systems[THEIRS]._core.database.read(
            lambda link: link.exec_driver_sql("PRAGMA wal_autocheckpoint = 900").all(), ()
        )
        times: dict[tuple[str, str], list[float]] = {(name, act): [] for act in ("write", "search") for name in systems}
        for number in range(writes):
            for name, system in systems.items():
                memory, began = system.memory(Scope.owner()), time.perf_counter()
                memory.create(f"shelf{number % 50}", f"the kettle k{number} is in box b{number % 97}")
                written = time.perf_counter()
                assert memory.search(f"k{number}")
                times[name, "write"].append(written - began)
                times[name, "search"].append(time.perf_counter() - written)
    for (name, act), taken in times.items():
        mean = statistics.mean(taken)
        print(f"{act:7} {name:26} {1000 * mean:6.2f} ms  {mean / statistics.mean(times[THEIRS, act]):.2f} times")


if __name__ == "__main__":
    main()
