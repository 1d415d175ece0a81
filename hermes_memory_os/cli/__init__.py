"""The ``hermes-memory-os`` command, also reachable as ``hermes memory-os``."""
