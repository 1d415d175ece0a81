"""``import overlay``: the database, files and settings of ``hermes-patches``. All of them are only read."""
