"""What imports have brought in."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

NAME = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "import_receipts", sa.Column("namespace", NAME, primary_key=True), sa.Column("digest", NAME, primary_key=True)
    )
