"""Hermes' services, as the protocols that features ask for. Each module's ``ADAPTERS`` maps a protocol to a function
or class that builds its adapter from the `Core`."""
