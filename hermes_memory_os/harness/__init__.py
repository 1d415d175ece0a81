"""What keeps a long run on course: budgets for tool output and goals, and what outlives a compaction."""
