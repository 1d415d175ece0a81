"""Moving in and out: imports, exports, backups, the move between databases, and daily upkeep."""
