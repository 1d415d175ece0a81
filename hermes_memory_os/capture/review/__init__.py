"""Proposals, what a person decides about them, and why memory holds a fact."""
