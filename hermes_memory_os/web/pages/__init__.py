"""The routes. Each module has a ``router``, which is private unless the module says ``OPEN = True``.

The Memory tab has them all, but for those of a module that says ``OWN_PORT_ONLY = True``.
"""
