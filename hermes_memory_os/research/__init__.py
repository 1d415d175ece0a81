"""``deep_research``: from a question to saved evidence whose quotations can be checked."""
