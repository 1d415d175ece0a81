"""Whose memory a caller reaches: the roster of accounts and rooms, and the rights that follow from it."""
