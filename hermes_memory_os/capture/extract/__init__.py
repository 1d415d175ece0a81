"""Finds what is worth keeping in a person's words, without a model."""
