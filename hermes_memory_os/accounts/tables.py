from sqlalchemy import Column, Index, Table, Text

from hermes_memory_os.storage.schema import Moment, Name, Serial, metadata

# Everyone who has written or was linked. Accounts with one namespace are one person.
accounts = Table(
    "accounts",
    metadata,
    Column("account", Name, primary_key=True),
    Column("namespace", Name, nullable=False),
    Column("name", Text, nullable=False),  # for display only: anyone can take any name
    Column("chat", Text, nullable=False),  # the id of their direct chat, once they have used it
)

trusted_rooms = Table("trusted_rooms", metadata, Column("namespace", Name, primary_key=True))

# Codes that were given out, and wrong guesses. Both count against a person's limit until they are swept.
link_attempts = Table(
    "link_attempts",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("namespace", Name, nullable=False),
    Column("made_at", Moment, nullable=False),
    Column("digest", Name),  # of a code that can still be used
)

# When an account was in a room, whose namespace the row has.
stays = Table(
    "stays",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("namespace", Name, nullable=False),
    Column("account", Name, nullable=False),
    Column("title", Text, nullable=False),  # of the room, for display only
    Column("since", Moment, nullable=False),  # their first message
    Column("until", Moment, nullable=False),  # when they were last seen there
    Column("left_at", Moment),  # when it became known that they had left
    Index("stays_by_account", "account"),
    Index("stays_by_namespace", "namespace"),
    sqlite_autoincrement=True,
)

# Whose turns each of Hermes' sessions holds.
conversations = Table(
    "conversations",
    metadata,
    Column("session", Name, primary_key=True),
    Column("namespace", Name, primary_key=True),
    Index("conversations_by_namespace", "namespace"),
)
