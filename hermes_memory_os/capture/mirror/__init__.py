"""Keeps the graph and Hermes' ``MEMORY.md`` and ``USER.md`` one memory: each follows the other's changes."""
