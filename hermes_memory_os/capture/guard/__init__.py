"""Checks each change to memory that a model makes, and holds back those that need the person."""
