"""Ranking by BM25 over in-memory indexes, which are caches of the database."""
