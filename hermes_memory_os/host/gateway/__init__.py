"""What happens to a gateway's message before it becomes a turn, and what we add to its platform adapters."""
