"""How soon the command refuses each input that is over a limit, under a cap of 1.5 GB. For Linux.

python -m benchmarks.oversized
"""

import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Iterator
from pathlib import Path

from tests.rig.oversized import YAML

CAP = 1_500_000_000
COMMAND = [sys.executable, "-c", "import sys; from hermes_memory_os.cli.main import main; sys.exit(main())"]


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        (home := Path(scratch, "home")).mkdir()
        run(home, "add", "core://kettle", "The kettle is blue")
        for name, arguments in cases(Path(scratch), home):
            began, before = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
            done = run(home, *arguments)
            taken, after = time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN)
            cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
            said = (done.stderr or done.stdout).replace(scratch, "").strip().partition("\n")[0]
            print(f"{name:22} {taken:4.1f} s ({cpu:.1f} s of CPU)  exit {done.returncode}  {said[:170]}", flush=True)


def run(home: Path, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [*COMMAND, *arguments],
        env=os.environ | {"HERMES_HOME": str(home)},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP)),
        capture_output=True,
        text=True,
        check=False,
    )


def cases(folder: Path, home: Path) -> Iterator[tuple[str, list[str | Path]]]:
    yield "no such file", ["import", folder / "absent.md"]  # what it takes to start
    note, skill = folder / "note.md", home / "skills" / "odd" / "SKILL.md"
    skill.parent.mkdir(parents=True)
    readers: dict[Path, list[str | Path]] = {
        note: ["import", note],
        skill: ["skills", "lint"],
        home / "config.yaml": ["tree"],
        home / "memory_policy.yaml": ["gate", "test"],
    }
    for file, arguments in readers.items():
        for kind in ("aliases", "brackets"):
            file.write_text(f"---\n{YAML[kind]}\n---\ntext" if file.suffix == ".md" else YAML[kind])
            yield f"{file.stem}, {kind}", arguments
        os.truncate(file, 600_000_000)
        yield f"{file.stem}, 600 MB", arguments
        file.unlink()

    (vault := folder / "vault").mkdir()
    for number in range(100_001):
        (vault / f"{number}.md").touch()
    yield "100,001 notes", ["import", vault]
    shutil.rmtree(vault)

    run(home, "export", export := folder / "export.zip")
    with (
        zipfile.ZipFile(export, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as zipped,
        zipped.open("files/files/owner/zeros", "w") as member,
    ):
        for _ in range(1000):
            member.write(bytes(1_000_000))
    yield "zip of 1,000 MB", ["import", export]
    yield "the same, restored", ["restore", export, "--yes"]


if __name__ == "__main__":
    main()
