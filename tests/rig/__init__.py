"""Drives real, unmodified Hermes against loopback servers, and records what its model is sent."""
