"""Which of the wraps for custom providers go in. This runs while Hermes starts."""

from functools import cache

from hermes_memory_os.base.profile import config_or_empty, root_of
from hermes_memory_os.host import hermes
from hermes_memory_os.providers.entries import entries, unnamed_entry


@cache
def has_providers() -> bool:
    """In any profile, since a gateway serves them all unless it is told not to."""
    root = root_of(home := hermes.home())
    configs = map(config_or_empty, (home, root, *root.glob("profiles/*/")))
    return any(entries(config) or unnamed_entry(config) for config in configs)


def has_providers_until_0_20() -> bool:
    """For the faults that last until Hermes 0.20."""
    return has_providers() and not hermes.at_least(0, 21)
