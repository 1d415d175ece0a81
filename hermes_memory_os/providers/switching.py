"""What ``/model`` means when it names a custom provider."""

from hermes_memory_os.providers.catalog import Catalog


def read_switch(catalog: Catalog, model: str, provider: str) -> tuple[str, str]:
    """The model and provider to switch to, for ``custom:<name>``, ``custom:<name>:<model>`` or a provider alone."""
    model = model.strip()
    if not provider and model.lower().startswith("custom:"):
        whole = model[len("custom:") :]
        name, _, rest = (whole, "", "") if catalog.named(whole) else whole.partition(":")
        # An unknown name goes to Hermes as a provider too, which says so rather than save it as a model.
        model, provider = rest.strip(), f"custom:{name.strip().replace(' ', '-')}"
    if not model and (target := catalog.named(provider)):
        model = target.model
    return model, provider
