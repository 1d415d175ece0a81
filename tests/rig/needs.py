"""What a test needs beyond Python and this package, told by its folder and its fixtures."""

from pathlib import Path

WITH_HERMES = Path(__file__).parents[1] / "e2e"
_FIXTURES = {"chromium", "internet", "postgres_binaries"}  # of tests/conftest.py


def only_python(item):
    """It needs no Hermes, browser, PostgreSQL or network."""
    needs_hermes = item.path.is_relative_to(WITH_HERMES)
    return not needs_hermes and not postgres_server(item) and _FIXTURES.isdisjoint(item.fixturenames)


def postgres_server(item):
    """It names that fixture, or is the "postgres" case of one that runs on each database in turn."""
    parameters = item.callspec.params.values() if hasattr(item, "callspec") else ()
    is_postgres_case = any(isinstance(value, str) and value == "postgres" for value in parameters)
    return is_postgres_case or "postgres_server" in item.fixturenames
