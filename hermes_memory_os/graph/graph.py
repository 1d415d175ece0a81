"""The graph as one caller may use it. This is where rights are checked."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime, tzinfo
from functools import cached_property, partial
from typing import TypeVar, TypeVarTuple

from sqlalchemy import Connection

from hermes_memory_os import dispatch
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Words
from hermes_memory_os.base.scope import SHARED, Scope
from hermes_memory_os.graph import kept_secrets, rooms, searching, versions
from hermes_memory_os.graph.browsing import Entry
from hermes_memory_os.graph.change import Change
from hermes_memory_os.graph.refusals import not_found, of_a_room, owner_only
from hermes_memory_os.graph.tree import Tree
from hermes_memory_os.graph.versions import Version
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.known_secrets import KnownSecrets
from hermes_memory_os.kernel.uri import Uri
from hermes_memory_os.kernel.writes import Origin
from hermes_memory_os.people.stays import Stay, name_of_room, stays_of

T = TypeVar("T")
Ts = TypeVarTuple("Ts")


class Graph:
    def __init__(self, core: Core, scope: Scope) -> None:
        self.core = core
        self.scope = scope
        self.access = core.access(scope)

    @property
    def zone(self) -> tzinfo | None:
        return self.core.config.timezone

    @property
    def writable(self) -> tuple[str, ...]:
        """Where the caller may also see what was replaced or deleted."""
        return self.access.readable if self.access.writes_shared else (self.access.namespace,)

    @cached_property
    def stays(self) -> tuple[Stay, ...]:
        return stays_of(self.core, self.scope)

    def room_name(self, namespace: str) -> str:
        """What to mark a record of this namespace with. Empty unless it is one of the rooms of `stays`."""
        return "" if namespace in self.access.readable else name_of_room(self.stays, namespace)

    def may_recall(self, facts: Sequence[Version]) -> list[Version]:
        """Those of the readable namespaces, and the current facts of a room that are within a stay."""
        others = [fact for fact in facts if fact.namespace not in self.access.readable]
        of_stays = set(self.read_with_rooms(lambda c, _: rooms.within(c, self.stays, others))) if others else set()
        return [fact for fact in facts if fact.namespace in self.access.readable or fact in of_stays]

    def target(self, shared: bool) -> str:
        """The namespace that a write goes to."""
        if shared and not self.access.writes_shared:
            raise owner_only("change shared memory")
        return SHARED if shared else self.access.namespace

    def read(self, work: Callable[[Connection, Sequence[str], *Ts], T], *arguments: *Ts) -> T:
        """Run `work` with a connection, the namespaces that the caller may read, and `arguments`."""
        namespaces = self.access.readable
        return self.core.database.read(lambda connection: work(connection, namespaces, *arguments), namespaces)

    def read_with_rooms(self, work: Callable[[Connection, Sequence[str], *Ts], T], *arguments: *Ts) -> T:
        """`read`, with the whole of the rooms of `stays`. Show only the facts that pass `may_recall`."""
        namespaces = tuple(dict.fromkeys([*self.access.readable, *(stay.namespace for stay in self.stays)]))
        return self.core.database.read(lambda connection: work(connection, namespaces, *arguments), namespaces)

    def change(self, edit: Callable[[Change], T], *, shared: bool = False, origin: Origin | None = None) -> T:
        namespace, origin = self.target(shared), origin or Origin.of(self.scope)

        def transact(connection: Connection) -> tuple[T, Change]:
            change = Change(connection, namespace, self.access, origin)
            return edit(change), change

        result, change = self.core.database.write(transact, (namespace, *self.access.readable))
        self.core.indexes.analyse(searching.FACTS, namespace, change.counter)
        if change.recorded is not None:
            dispatch.graph_changed(self.core, namespace)
        return result

    def change_at(self, uri: Uri, edit: Callable[[Change], T], *, shared: bool, origin: Origin | None = None) -> T:
        """`change` an existing fact, and explain a miss where the URI is one that the caller reads elsewhere."""
        self.access.check_write(str(uri))
        try:
            return self.change(edit, shared=shared, origin=origin)
        except MemoryOSError as error:
            if error.code != "not_found" or shared:
                raise
            if not self.find(uri, shared=True):
                if self.find_in_rooms(uri):
                    raise of_a_room(uri) from None
                raise
        if not self.access.writes_shared:
            raise owner_only(f"change {uri}, which is shared")
        raise MemoryOSError(
            "is_shared",
            f"{uri} is shared; nothing was changed. Repeat the call with shared=true.",
            f"{uri} 是共享的事实，未做任何更改。请加上 shared=true 再调用一次。",
            for_person=Words(
                "That fact is in shared memory, so change it there. Nothing was changed.",
                "这条事实在共享记忆里，请到那里更改。未做任何更改。",
            ),
        )

    def find(self, uri: Uri, *, shared: bool = False) -> Entry | None:
        """The caller's own fact, else the shared one, else a folder."""

        def look(connection: Connection, namespaces: Sequence[str]) -> Entry | None:
            folder = None
            for namespace in _only_shared(namespaces) if shared else namespaces:
                name, place = Tree(connection, namespace).locate(uri)
                if place and place.node_id:
                    version = versions.current(connection, [namespace], [place.node_id])[place.node_id]
                    return Entry(namespace, name, version)
                if place and folder is None:
                    folder = Entry(namespace, name, None)
            return folder

        return self.read(look)

    def find_in_rooms(self, uri: Uri) -> Entry | None:
        """The fact at the URI within a stay. If several rooms have one, the latest."""

        def look(connection: Connection, namespaces: Sequence[str]) -> list[Version]:
            places = [Tree(connection, stay.namespace).locate(uri)[1] for stay in self.stays]
            node_ids = [place.node_id for place in places if place and place.node_id]
            return list(versions.current(connection, namespaces, node_ids).values())

        facts = self.may_recall(self.read_with_rooms(look)) if self.stays else []
        latest = max(facts, key=lambda fact: fact.stated_at, default=None)
        return Entry(latest.namespace, Uri.stored(latest.uri), latest) if latest else None

    def history(self, uri: Uri, *, shared: bool = False) -> list[Version]:
        """Every version saved at the URI, newest first, also after a delete."""
        entry = self.find(uri, shared=shared)
        if entry and entry.version:
            if entry.namespace not in self.writable:
                raise owner_only("read earlier versions of a shared fact")
            uri, namespaces = Uri.stored(entry.version.uri), [entry.namespace]
        else:
            namespaces = _only_shared(self.writable) if shared else list(self.writable)
        for namespace in namespaces:
            if found := self.core.database.read(partial(versions.ever_at, namespace=namespace, uri=uri), namespace):
                return found
        raise not_found(uri)

    def as_of(self, uri: Uri, moment: datetime, *, shared: bool = False) -> Version:
        for version in self.history(uri, shared=shared):
            if version.was_current_at(moment):
                return version
        raise MemoryOSError(
            "not_found",
            f"{uri} held nothing at that time. Read its history to see the dates.",
            f"{uri} 在那个时间没有内容。可查看它的历史记录。",
        )

    def search(self, query: str, limit: int, domain: str = "", *, with_rooms: bool = False) -> list[searching.FactHit]:
        stays = self.stays if with_rooms else ()
        return searching.find(self.core, self.access.readable, query, limit, domain, stays=stays)

    def for_model(self, version: Version) -> Version:
        """With its secrets masked, unless a person saved them on purpose. Call it before the text is cut short."""
        if not kept_secrets.secrets_of(version.uri, version.draft):
            return version
        if kept := self.read_with_rooms(lambda connection, _: kept_secrets.kept_in(connection, version)):
            self.core.service(KnownSecrets).note(self.access.namespace, kept)
            return version
        draft = kept_secrets.masked(version.uri, version.draft)
        return replace(version, content=draft.content, disclosure=draft.disclosure)


def _only_shared(namespaces: Sequence[str]) -> list[str]:
    return [namespace for namespace in namespaces if namespace == SHARED]
