"""The table of wraps: each module here lists its rows in ``WRAPS``. They only install what features decide."""
