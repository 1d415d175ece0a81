"""Errors that several operations on the graph have in common."""

from hermes_memory_os.base.errors import MemoryOSError


def not_found(uri: object) -> MemoryOSError:
    return MemoryOSError(
        "not_found",
        f"There is nothing at {uri}; nothing was changed. Find the right URI with a search.",
        f"{uri} 不存在，未做任何更改。请先搜索正确的 URI。",
    )


class UriTaken(MemoryOSError):
    def __init__(self, uri: object) -> None:
        super().__init__(
            "uri_taken",
            f"{uri} already exists; nothing was changed. To replace its text, call memory_graph_update; "
            "to keep both, choose another name.",
            f"{uri} 已存在，未做任何更改。要替换其内容，请调用 memory_graph_update；要两者都保留，请换一个名字。",
        )
        self.args = (uri,)
        self.uri = uri


def of_a_room(uri: object) -> MemoryOSError:
    return MemoryOSError(
        "forbidden",
        f"{uri} is a group's fact, and only its current text can be read here; nothing was changed. To change it or "
        "see its history, the user must ask in that group.",
        f"{uri} 是群里的事实，在这里只能读取当前内容，未做任何更改。要更改它或查看历史，请到那个群里提出。",
    )


def owner_only(what: str) -> MemoryOSError:
    return MemoryOSError(
        "forbidden",
        f"Only the owner can {what}; nothing was changed. This chat's own memory is open to you without `shared`.",
        "只有所有者可以这样操作共享记忆，未做任何更改。",
    )
