"""The known accounts and trusted rooms.

The store has the truth. Decisions read a copy in a file, so that they need no database.
"""

import json
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Protocol, TypeVar

from sqlalchemy import Connection, select

from hermes_memory_os.accounts.tables import accounts, trusted_rooms
from hermes_memory_os.base.config import Config
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.files import replacing
from hermes_memory_os.base.profile import FileStamp, data_folder, file_stamp, make_data_folder
from hermes_memory_os.storage.counters import upsert
from hermes_memory_os.storage.database import EVERYONE, Database

COPY = "people.json"
LOCK = "people.lock"
_LOCK_SECONDS = 60

T = TypeVar("T")


class Profile(Protocol):
    """The part of a `Core` that this package reads. The config and the database open only when they are used."""

    home: Path
    heard: set[str]

    @property
    def config(self) -> Config: ...

    @property
    def database(self) -> Database: ...


@dataclass(frozen=True)
class Account:
    namespace: str
    name: str = ""
    chat: str = ""


@dataclass(frozen=True)
class Roster:
    accounts: Mapping[str, Account] = field(default_factory=dict)
    trusted: tuple[str, ...] = ()  # rooms' namespaces
    damaged: bool = False

    def person(self, account: str) -> str:
        """The namespace of the account's person."""
        return self.accounts[account].namespace if account in self.accounts else unlinked(account)

    def accounts_of(self, namespace: str) -> list[str]:
        return sorted(name for name, account in self.accounts.items() if account.namespace == namespace)


def unlinked(account: str) -> str:
    """The namespace of an account that is linked to no other."""
    return f"user:{account}"


def current(home: Path) -> Roster:
    path = data_folder(home) / COPY
    stamp = file_stamp(path)
    return _read(path, stamp) if stamp else Roster()


@lru_cache(maxsize=16)
def _read(path: Path, _stamp: FileStamp) -> Roster:
    try:
        saved = json.loads(path.read_bytes())
        return Roster({name: Account(**row) for name, row in saved["accounts"].items()}, tuple(saved["trusted"]))
    except (ValueError, KeyError, TypeError, AttributeError):
        return Roster(damaged=True)  # nobody is linked or trusted until `refresh` writes it again


def refresh(profile: Profile) -> Roster:
    """Catch up with the store, which a gateway on another machine may have changed."""
    if profile.database.read(load, EVERYONE) != current(profile.home):
        change(profile, lambda _: None)
    return current(profile.home)


def change(profile: Profile, work: Callable[[Connection], T]) -> T:
    """A transaction, and then the copy. The lock keeps an older reading from replacing a newer one."""
    from filelock import FileLock, Timeout

    folder, database = make_data_folder(profile.home), profile.database
    try:
        with FileLock(folder / LOCK, timeout=_LOCK_SECONDS):
            result, roster = database.write(lambda connection: (work(connection), load(connection)), EVERYONE)
            if roster != current(profile.home):
                with replacing(folder / COPY) as file:
                    Path(file.name).chmod(0o644)  # root may write it for the gateway; our folder is private
                    file.write(json.dumps({"accounts": asdict(roster)["accounts"], "trusted": roster.trusted}).encode())
    except Timeout:
        raise MemoryOSError(
            "busy",
            "Another change to the list of people is still running. Try again.",
            "另一项人员更改尚未完成，请重试。",
        ) from None
    return result


def load(connection: Connection) -> Roster:
    known = {row.account: Account(row.namespace, row.name, row.chat) for row in connection.execute(select(accounts))}
    return Roster(known, tuple(sorted(connection.scalars(select(trusted_rooms.c.namespace)))))


def enrol(connection: Connection, account: str, **details: str) -> None:
    """Add the account if it is new. `details` are its `name` and `chat`; an empty one changes nothing."""
    details = {key: value for key, value in details.items() if value}
    row = {"account": account, "namespace": unlinked(account), "name": "", "chat": ""} | details
    statement = upsert(connection, accounts).values(row)
    connection.execute(
        statement.on_conflict_do_update(index_elements=["account"], set_={"account": account, **details})
    )
