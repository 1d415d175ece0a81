"""Erasing for good: a text or a fact with all its copies, or a whole person or room."""
