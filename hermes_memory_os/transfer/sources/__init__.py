"""Readers of other programs' memories. Each only reads, and adds what it finds to a `Batch`."""
