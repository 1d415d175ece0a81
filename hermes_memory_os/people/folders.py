"""Each namespace's own folder inside ours. The file tools open it for that namespace and for nobody else."""

import hashlib
import re
from pathlib import Path

from hermes_memory_os.profile import data_folder, make_data_folder
from hermes_memory_os.scope import OWNER, holder_of

FILES = "files"


def folder_of(home: Path, namespace: str) -> Path:
    """Only names the folder. A cron job has that of the chat that created it."""
    holder = holder_of(namespace)
    # The hash keeps apart ids that differ only in case, or in characters that a file name cannot hold.
    name = f"{re.sub(r'[^a-z0-9]+', '-', holder.lower())[:48]}-{hashlib.sha256(holder.encode()).hexdigest()[:16]}"
    return data_folder(home) / FILES / (OWNER if holder == OWNER else name)


def make_folder(home: Path, namespace: str, kind: str) -> Path:
    """Where one feature keeps a namespace's files. They are erased and merged with the namespace."""
    make_data_folder(home)
    folder = folder_of(home, namespace) / kind
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder
