"""Notices an overlay install from its settings and files. It opens no database."""

from urllib.parse import quote

from hermes_memory_os.base.config import Config

_VARIABLES = ("MEMORY_GRAPH_DB_URL", "MEMORY_GRAPH_DB_PASSWORD")
_FILES = ("memory_write_config.yaml", "disclosure_rules.yaml", "memory_graph_users.json", "memory_graph")


def signs(config: Config) -> list[str]:
    """The names of what gives it away; none if there is no overlay."""
    found = [name for name in _VARIABLES if config.variable(name)]
    found += [name for name in _FILES if (config.home / name).exists()]
    return found + (["memory_graph in config.yaml"] if "memory_graph" in config.hermes else [])


def database_url(config: Config) -> str:
    """The URL that the overlay itself would use; "" if its settings name none."""
    url, password = map(config.variable, _VARIABLES)
    return url or (password and f"postgresql://mg_app:{quote(password, safe='')}@127.0.0.1/hindsight")
