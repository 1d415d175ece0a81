"""Copies Hindsight's banks into the evidence, through its REST API. The banks stay as they are."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any
from urllib.parse import quote

import httpx

from hermes_memory_os.base.config import Config
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Words
from hermes_memory_os.base.policy_file import read_policy
from hermes_memory_os.base.profile import lookup
from hermes_memory_os.base.scope import OWNER, SHARED
from hermes_memory_os.evidence.store import Row
from hermes_memory_os.graph.versions import Draft
from hermes_memory_os.storage.archive import Progress
from hermes_memory_os.storage.schema import now
from hermes_memory_os.text.secrets import mask_secrets
from hermes_memory_os.transfer.batch import Batch, Unsure, storable
from hermes_memory_os.transfer.overlay.graph import UNSORTED
from hermes_memory_os.transfer.overlay.owners import Owners
from hermes_memory_os.transfer.overlay.provider import hindsight_provider

PAGE = 500
_PLACEHOLDERS = {"platform": "(?P<platform>[a-z_]+)", "user": "(?P<user>.+)"}


def configured_url(config: Config) -> str:
    """Where Hermes' provider or the overlay's policy says that Hindsight is; "" if neither does."""
    policy = read_policy(config.home).data
    written = (lookup(policy, section, "hindsight_api") for section in policy)
    provider = hindsight_provider(config)
    return str(provider.url or next(filter(None, written), "") or provider.default_url)


def read(batch: Batch, config: Config, url: str, owners: Owners, progress: Progress) -> None:
    provider = hindsight_provider(config)
    common = {"hindsight", "hermes", provider.bank}
    templates = provider.bank_template, "hindsight-{user}", _in_the_terminal(provider.bank_template)
    patterns = list(map(_pattern, templates))
    headers = {"Authorization": f"Bearer {provider.key}"} if provider.key else {}
    try:
        with httpx.Client(base_url=f"{url.rstrip('/')}/v1/default", headers=headers, timeout=60) as client:
            for bank in [str(bank["bank_id"]) for bank, _ in _pages(client, "/banks", "banks")]:
                found = next(filter(None, (pattern.fullmatch(bank) for pattern in patterns)), None)
                if not (found or bank in common or owners.is_chosen(bank)):
                    batch.skipped[Words("Hindsight banks of other programs", "其他程序的 Hindsight 记忆库")] += 1
                    continue
                named = found.groupdict("") if found else {}
                user = _id_behind(named.get("user", ""), owners)
                namespace = owners.of_id(bank, user, named.get("platform", "") if user else "")
                units = _pages(client, f"/banks/{quote(bank, safe='')}/memories/list", "items")
                for done, (unit, total) in enumerate(units, 1):
                    _add(batch, namespace, unit)
                    progress(bank, done, total)
    except (httpx.HTTPError, httpx.InvalidURL, ValueError, KeyError, TypeError) as error:
        status = f"HTTP {error.response.status_code}" if isinstance(error, httpx.HTTPStatusError) else ""
        where, cause = mask_secrets(url), status or mask_secrets(f"{type(error).__name__}: {error}")
        raise MemoryOSError(
            "overlay_unavailable",
            f"Cannot read Hindsight at {where} ({cause}). Nothing was imported. Start it, or give `--hindsight none`.",
            f"无法读取 {where} 的 Hindsight（{cause}）。未导入任何内容。请启动它，或使用 `--hindsight none`。",
        ) from error


def _add(batch: Batch, namespace: str | None, unit: dict[str, Any]) -> None:
    text, name = mask_secrets(storable(str(unit.get("text") or ""))), storable(str(unit["id"]))
    if not text or unit.get("state") == "invalidated":
        batch.skipped[
            Words("Hindsight memories that are empty or were invalidated", "为空或已作废的 Hindsight 记忆")
        ] += 1
    elif namespace is None or namespace == SHARED:
        batch.unsure.append(Unsure(OWNER, UNSORTED, Draft(text), f"hindsight:{name}", unnamed=True))
    else:
        time = now()
        with suppress(ValueError):
            time = datetime.fromisoformat(str(unit.get("mentioned_at") or unit.get("date")))
        time = time if time.tzinfo else time.replace(tzinfo=UTC)
        # Hindsight's wording, so it does not count as the person's own. Each stands alone, with no neighbours.
        batch.turns[namespace].append(
            Row(f"hindsight:{name}", f"import:{name}", "assistant", "Hindsight", OWNER, text, time)
        )


def _pages(client: httpx.Client, path: str, key: str) -> Iterator[tuple[dict[str, Any], int]]:
    """Each item, and how many there are. An older server lists all banks at once and gives no total."""
    offset = 0
    while True:
        page = client.get(path, params={"limit": PAGE, "offset": offset}).raise_for_status().json()
        items, total = page[key], page.get("total", 0)
        yield from ((item, total) for item in items)
        offset += len(items)
        if not items or offset >= total:
            return


def _pattern(template: str) -> re.Pattern[str]:
    parts, unused = re.split(r"\{(\w+)\}", template), dict(_PLACEHOLDERS)
    return re.compile(
        "".join(unused.pop(part, ".*?") if place % 2 else re.escape(part) for place, part in enumerate(parts))
    )


def _in_the_terminal(template: str) -> str:
    """There is no user there, and Hermes drops that part. Empty if what is left would fit every bank's name."""
    left = re.sub(r"([-_])\1+", r"\1", template.replace("{user}", "").replace("{platform}", "cli")).strip("-_")
    return left if re.sub(r"\{\w+\}|[-_]", "", left) else ""


def _id_behind(written: str, owners: Owners) -> str:
    """In a bank's name Hermes turns the punctuation of an id into dashes, as in ``o9x-im-wechat``."""
    alike = [known for known in owners.known_ids() if re.sub(r"[^\w-]+", "-", known).strip("-_") == written]
    if len(alike) > 1:
        return ""  # it may be either person's
    return alike[0] if alike else written
