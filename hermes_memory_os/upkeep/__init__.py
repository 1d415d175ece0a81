"""Keeps the store in order: the daily clean-up and backup, and ``doctor``'s checks of the database."""
