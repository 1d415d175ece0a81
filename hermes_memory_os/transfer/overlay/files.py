"""The overlay's pending proposals and per-user notes."""

import hashlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hermes_memory_os.base.config import Config
from hermes_memory_os.base.decoding import read_text
from hermes_memory_os.base.language import Words
from hermes_memory_os.base.profile import lookup
from hermes_memory_os.base.scope import OWNER, SHARED
from hermes_memory_os.graph.versions import Draft
from hermes_memory_os.kernel.uri import DEFAULT_DOMAIN, Uri
from hermes_memory_os.text.secrets import mask_secrets
from hermes_memory_os.transfer.batch import Batch, Unsure, nearest_uri, storable
from hermes_memory_os.transfer.overlay.graph import UNSORTED
from hermes_memory_os.transfer.overlay.owners import Owners
from hermes_memory_os.transfer.sources import hermes_files
from hermes_memory_os.transfer.sources.fields import bad_line, not_json

# For each person, the entries of MEMORY.md and USER.md by the file's name.
Notes = list[tuple[str, str, list[str]]]


def read_proposals(batch: Batch, config: Config, owners: Owners) -> None:
    """A person's stay theirs to decide."""
    queue = config.home / "logs" / "memory_review_queue"
    current = config.variable("MEMORY_OS_REVIEW_JSONL") or queue / "review_proposals.current.jsonl"
    # Decisions were written to the second file, so it has the last word.
    latest = dict(
        pair for file in (queue / "review_proposals.jsonl", Path(current).expanduser()) for pair in _lines(file)
    )
    for name, proposal in latest.items():
        text = storable(str(lookup(proposal, "candidate", "content") or ""))
        if str(proposal.get("status") or "pending").lower() != "pending" or not text:
            batch.skipped[Words("proposals that were decided, or are empty", "已处理或为空的提议")] += 1
            continue
        written = lookup(proposal, "changeset", "namespace") or lookup(
            proposal, "candidate", "namespace_security_scope"
        )
        namespace = owners.of_namespace(str(written)) if written else None
        # Approving must not put it into shared memory.
        namespace = OWNER if namespace in (None, SHARED) else namespace
        path = str(
            lookup(proposal, "changeset", "target_path_uri") or lookup(proposal, "candidate", "target_path") or ""
        )
        quote = mask_secrets(storable(str(lookup(proposal, "candidate", "evidence_quote") or "")))
        doubt = Unsure(str(namespace), _target(path), Draft(text), f"overlay:{name}", unnamed=not path, quote=quote)
        batch.unsure.append(doubt)


def read_notes(batch: Batch, home: Path, owners: Owners) -> Notes:
    """``memories/<id>/`` may be a link to ``memories/user_<name>/``, which then needs no second reading."""
    folders = sorted((path for path in (home / "memories").glob("*") if path.is_dir()), key=lambda path: path.name)
    linked = {folder.resolve() for folder in folders if folder.is_symlink()}
    notes: Notes = []
    for folder in folders:
        if not folder.is_symlink() and folder.resolve() in linked:
            continue
        if (folder / "memory_policy.yaml").exists():
            batch.skipped[
                Words("policies for one user (there is one policy for all)", "针对单个用户的策略（现在只有一份策略）")
            ] += 1
        for file in hermes_files.files_in(folder):
            namespace = owners.of_id(f"memories/{folder.name}", _id_behind(home, folder.name))
            if namespace in (None, SHARED):
                for text in hermes_files.entries(file):
                    key = f"overlay:{hashlib.sha256(f'{folder.name} {text}'.encode()).hexdigest()[:16]}"
                    batch.unsure.append(Unsure(OWNER, hermes_files.parent_for(file), Draft(text), key, unnamed=True))
            elif namespace:
                batch.facts += hermes_files.facts(file, namespace)
                notes.append((namespace, f"{file.stem.upper()}.md", hermes_files.entries(file)))
    return notes


def _id_behind(home: Path, folder: str) -> str:
    """``user_<id>``, or ``user_<name>`` with its ids in ``user_mapping.json``."""
    name = folder.removeprefix("user_")
    if name != folder and (file := home / "user_mapping.json").is_file():
        try:
            ids = lookup(json.loads(read_text(file)), f"_user_{name}_chat_ids")
        except json.JSONDecodeError as error:
            raise not_json(file, error.lineno, error) from None
        return str(ids[0]) if isinstance(ids, list) and ids else name
    return name


def _target(path: str) -> Uri:
    domain, separator, rest = path.partition("://")
    return UNSORTED if not path else nearest_uri(domain, rest) if separator else nearest_uri(DEFAULT_DOMAIN, path)


def _lines(file: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    for number, line in enumerate(read_text(file).split("\n") if file.is_file() else (), 1):
        if not line.strip():
            continue
        try:
            proposal = json.loads(line)
            yield storable(str(proposal["proposal_id"])), proposal
        except (ValueError, KeyError, TypeError):
            raise bad_line(file, number, Words("it is not a proposal in JSON", "不是 JSON 格式的提议")) from None
