"""When each account was in which room."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"

SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
NAME = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
MOMENT = sa.DateTime(timezone=True)


def upgrade() -> None:
    op.create_table(
        "stays",
        sa.Column("id", SERIAL, primary_key=True),
        sa.Column("namespace", NAME, nullable=False),
        sa.Column("account", NAME, nullable=False),
        sa.Column("title", sa.Text, nullable=False),
        sa.Column("since", MOMENT, nullable=False),
        sa.Column("until", MOMENT, nullable=False),
        sa.Column("left_at", MOMENT),
        sa.Index("stays_by_account", "account"),
        sa.Index("stays_by_namespace", "namespace"),
        sqlite_autoincrement=True,
    )
    # An imported conversation credits every turn to whoever began it, so its turns do not show who was there.
    op.execute("""
        INSERT INTO stays (namespace, account, title, since, until)
        SELECT namespace, author, '', min(said_at), max(said_at) FROM turns
        WHERE namespace > 'room:' AND namespace < 'room;' AND author NOT IN ('', 'owner')
          AND turn_id NOT LIKE 'import:%'
        GROUP BY namespace, author ORDER BY namespace, author
    """)
