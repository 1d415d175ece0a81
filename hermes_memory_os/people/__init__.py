"""Whose memory a caller reaches."""
