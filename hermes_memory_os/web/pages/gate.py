"""The gate's rules, and the calls that they stopped."""

import sys
from datetime import datetime

from fastapi import APIRouter, Response

from hermes_memory_os.base.scope import OWNER
from hermes_memory_os.preflight import descriptions, log
from hermes_memory_os.preflight.policy import Policies
from hermes_memory_os.web.paging import PageNumber, Paging
from hermes_memory_os.web.visits import SignedIn

router = APIRouter()


@router.get("/gate")
def gate(visit: SignedIn, page: PageNumber = 1) -> Response:
    entries = log.recent(visit.core, visit.scope, sys.maxsize)
    paging, policy = Paging(page, len(entries), 20), visit.core.service(Policies).current()
    rules = descriptions.rules_for(visit.core, visit.scope, visit.language)
    return visit.page(
        "gate",
        is_on=policy.enabled,
        complaint=policy.complaint(visit.language) if visit.graph.access.namespace == OWNER else "",
        rules=rules,
        reasons={rule.name: rule.text for rule in rules},
        entries=[(datetime.fromisoformat(entry.time), entry) for entry in entries[paging.start : paging.end]],
        paging=paging,
        days=log.KEPT_DAYS,
    )
