"""Hermes' conversations as data: its message lists, its ``state.db``, and our marks on what was forgotten there."""
