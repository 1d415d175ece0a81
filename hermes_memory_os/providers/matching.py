"""Which provider a call or ``/model`` is for. Several can share a URL, so the name and the API key count too."""

from collections.abc import Sequence

from hermes_memory_os.providers.addresses import Address
from hermes_memory_os.providers.catalog import Catalog, Provider


def provider_of_call(
    catalog: Catalog, call: Address, key: str, *, named: str = "", likely: Sequence[str] = ()
) -> Provider | None:
    """`named` is what the caller says that it uses. `likely` only settles a tie."""
    serving = [
        (len(at.path.removesuffix("/v1")), it) for it in catalog.providers if (at := it.address) and at.serves(call)
    ]
    deepest = max((depth for depth, _ in serving), default=0)
    exact = [provider for depth, provider in serving if depth == deepest]
    near = [it for it in catalog.providers if it.address and it.address.may_serve(call)]
    if (provider := catalog.named(named)) and provider in exact + near:
        return provider
    # Away from its own URL a provider has to be recognised by its key, unless none is to be expected.
    owners = [it for it in exact if key in it.keys] or [it for it in near if key in it.keys]
    if owners:
        return _likeliest(catalog, owners, likely)
    if exact:  # a stranger's key means another provider, but Hermes probes without any
        return _likeliest(catalog, [it for it in exact if not key or not it.keys], likely)
    return _likeliest(catalog, [it for it in near if not key and (call.is_probe or not it.keys)], likely)


def provider_at(
    catalog: Catalog, base: Address, key: str, *, named: str = "", likely: Sequence[str] = ()
) -> Provider | None:
    """The provider of a client that has this base URL."""
    endpoint = "/v1/messages" if base.path.endswith("/anthropic") else "/models"
    return provider_of_call(catalog, Address(base.origin, base.path + endpoint), key, named=named, likely=likely)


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


def _likeliest(catalog: Catalog, providers: Sequence[Provider], likely: Sequence[str]) -> Provider | None:
    hinted = (catalog.named(name) for name in (*likely, catalog.configured))
    return next((provider for provider in (*hinted, *providers) if provider in providers), None)
