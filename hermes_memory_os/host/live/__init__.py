"""Runs real Hermes against a scripted model on loopback, for ``doctor --live`` and the tests."""
