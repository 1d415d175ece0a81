"""Finds the mistakes that make an agent's code fail silently or work on one machine only."""
