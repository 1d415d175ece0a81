"""``setup``, ``uninstall`` and the first run, and what they need to know about a Hermes installation."""
