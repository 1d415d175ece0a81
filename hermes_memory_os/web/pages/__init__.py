"""The routes. Each module has a ``router``, which is private unless the module says ``OPEN = True``."""
