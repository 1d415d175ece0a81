"""Stands in for the next release, which has one more revision."""

import shutil
from contextlib import contextmanager

import pytest

from hermes_memory_os.storage import migrate


@contextmanager
def next_release(folder):
    """Yields a function that adds a revision with the given SQL statements."""

    def add(*statements):
        scripts = shutil.copytree(migrate.scripts_folder(), folder / "scripts")
        head = f"from alembic import op\nrevision, down_revision = '9000', '{migrate.revisions()[-1]}'\n"
        body = "".join(f"    op.execute({statement!r})\n" for statement in statements)
        (scripts / "versions" / "9000_next.py").write_text(f"{head}def upgrade():\n{body}")
        patch.setattr(migrate, "scripts_folder", lambda: scripts)
        migrate.revisions.cache_clear()

    with pytest.MonkeyPatch.context() as patch:
        yield add
    migrate.revisions.cache_clear()
