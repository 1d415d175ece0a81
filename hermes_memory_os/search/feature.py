from hermes_memory_os.base.config import Section
from hermes_memory_os.hookspecs import hookimpl
from hermes_memory_os.search import feed
from hermes_memory_os.search.settings import SearchSettings
from hermes_memory_os.storage.claims import Claim


@hookimpl
def settings() -> list[type[Section]]:
    return [SearchSettings]


@hookimpl
def claims() -> list[Claim]:
    return [Claim(tables=[feed.records, feed.vectors])]
