"""The settings of Hermes' own Hindsight provider, found where Hermes finds them."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hermes_memory_os.base.config import Config
from hermes_memory_os.base.decoding import read_text
from hermes_memory_os.base.profile import lookup
from hermes_memory_os.transfer.sources.fields import not_json

_CLOUD_URL = "https://api.hindsight.vectorize.io"
_LOCAL_URL = "http://localhost:8888"


@dataclass(frozen=True)
class HindsightProvider:
    url: str
    default_url: str  # where Hermes goes if no setting names an address
    key: str
    bank: str
    bank_template: str


def hindsight_provider(config: Config) -> HindsightProvider:
    """The shared file and the default addresses count only in a profile that has the provider on."""
    is_on = str(lookup(config.hermes, "memory", "provider")).strip().lower() == "hindsight"
    files = [config.home / "hindsight" / "config.json", *([Path.home() / ".hindsight" / "config.json"] * is_on)]
    if file := next(filter(Path.is_file, files), None):
        settings = _read(file)
    else:
        settings = {"mode": config.variable("HINDSIGHT_MODE"), "bank_id": config.variable("HINDSIGHT_BANK_ID")}
    key = str(settings.get("apiKey") or settings.get("api_key") or config.variable("HINDSIGHT_API_KEY"))
    # The server of the mode `local_embedded` has no fixed port.
    defaults = {"cloud": _CLOUD_URL if key else "", "local_external": _LOCAL_URL} if is_on else {}
    return HindsightProvider(
        url=str(settings.get("api_url") or config.variable("HINDSIGHT_API_URL")),
        default_url=defaults.get(str(settings.get("mode") or "cloud"), ""),
        key=key,
        bank=str(settings.get("bank_id") or lookup(settings, "banks", "hermes", "bankId") or "hermes"),
        bank_template=str(settings.get("bank_id_template") or ""),
    )


def _read(file: Path) -> dict[str, Any]:
    try:
        settings = json.loads(read_text(file))
    except json.JSONDecodeError as error:
        raise not_json(file, error.lineno, error) from None
    return settings if isinstance(settings, dict) else {}
