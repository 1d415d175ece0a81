"""``/mem``: finds the command for a line, and holds those for facts, proposals and forgetting."""
