"""Whose memory a caller reaches: accounts, links, rooms and roles, and what of Hermes' own data each may see."""
