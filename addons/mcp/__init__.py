"""This plugin is only the list of packages in its plugin.yaml."""


def register(ctx: object) -> None:
    """Hermes reports a plugin that has no such function."""
