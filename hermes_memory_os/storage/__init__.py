"""Transactions on SQLite and PostgreSQL. Store code is plain functions over a SQLAlchemy ``Connection``."""
