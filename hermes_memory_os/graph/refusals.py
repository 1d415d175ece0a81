"""Errors that several operations on the graph have in common."""

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Words

GONE = Words(
    "That is not there. It may have been deleted. Nothing was changed.", "这条内容不存在，可能已被删除。未做任何更改。"
)


def not_found(uri: object) -> MemoryOSError:
    return MemoryOSError(
        "not_found",
        f"There is nothing at {uri}; nothing was changed. Find the right URI with a search.",
        f"{uri} 不存在，未做任何更改。请先搜索正确的 URI。",
        for_person=GONE,
    )


class UriTaken(MemoryOSError):
    def __init__(self, uri: object) -> None:
        super().__init__(
            "uri_taken",
            f"{uri} already exists; nothing was changed. To replace its text, call memory_graph_update; "
            "to keep both, choose another name.",
            f"{uri} 已存在，未做任何更改。要替换其内容，请调用 memory_graph_update；要两者都保留，请换一个名字。",
            for_person=Words(
                f"{uri} already exists, so nothing was saved. Edit that fact, or choose another name.",
                f"{uri} 已存在，因此没有保存。请编辑那条事实，或换一个名字。",
            ),
        )
        self.args = (uri,)
        self.uri = uri


def of_a_room(uri: object) -> MemoryOSError:
    return MemoryOSError(
        "forbidden",
        f"{uri} is a group's fact, and only its current text can be read here; nothing was changed. To change it or "
        "see its history, the user must ask in that group.",
        f"{uri} 是群里的事实，在这里只能读取当前内容，未做任何更改。要更改它或查看历史，请到那个群里提出。",
        for_person=Words(
            "This is a group's fact. It can be changed, and its history seen, only in that group.",
            "这是群里的事实，只能在那个群里更改或查看历史。",
        ),
    )


def owner_only(what: str) -> MemoryOSError:
    return MemoryOSError(
        "forbidden",
        f"Only the owner can {what}; nothing was changed. This chat's own memory is open to you without `shared`.",
        "只有所有者可以这样操作共享记忆，未做任何更改。",
        for_person=Words(
            "Only the owner can do that with shared memory. Nothing was changed.",
            "只有所有者可以这样操作共享记忆。未做任何更改。",
        ),
    )
