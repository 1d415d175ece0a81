"""Hindsight as a second way to find recorded turns. Our store stays the record: Hindsight holds copies."""
