"""Against a real Hindsight server, so not in the default run. ``docs/hindsight.md`` says how to start one.

HINDSIGHT_URL=http://127.0.0.1:8888 scripts/test tests/hindsight/real_server.py
"""

import os

import httpx

from hermes_memory_os import MemoryOS, Scope, Turn
from hermes_memory_os.base.language import Language
from hermes_memory_os.dispatch import gather
from hermes_memory_os.evidence import forgetting
from hermes_memory_os.evidence.hindsight import sync
from hermes_memory_os.evidence.hindsight.client import client_of
from hermes_memory_os.kernel.runner import Runner
from hermes_memory_os.recall.health import check_hindsight
from hermes_memory_os.storage import claims, jobs
from hermes_memory_os.storage.database import EVERYONE
from hermes_memory_os.storage.erasure import Erasure
from tests.rig.waiting import be_patient

MOLAR, INVOICE = "My molar has been aching for days", "The invoice is due in March"
TOOTH = "My tooth has been hurting"


def test_retain_recall_isolation_forgetting_and_erasure(plain_home, configure, monkeypatch):
    url = os.environ["HINDSIGHT_URL"]
    configure(hindsight={"url": url})
    be_patient(monkeypatch)
    monkeypatch.setattr(Runner, "wake", lambda *_: None)

    def get(path):
        return httpx.get(f"{url}/v1/default/banks{path}", timeout=120, trust_env=False).text

    with MemoryOS.open(plain_home) as system:
        core = system._core

        def write(work):
            result = core.database.write(work, EVERYONE)
            assert core.service(Runner).drain([sync.SYNC]) == []
            return result

        owner, lin = system.memory(Scope.owner()), system.memory(Scope.direct("telegram", "1"))
        owner.record([Turn("1", "a", "", MOLAR), Turn("2", "b", "", INVOICE)])
        lin.record([Turn("1", "a", "Lin", "The regatta is on Sunday")])
        write(jobs.retry_now)
        banks = {name: write(lambda c, name=name: sync.bank_of(c, name)) for name in ("owner", "user:telegram:1")}
        assert all(bank in get("") for bank in banks.values()) and len(set(banks.values())) == 2

        best = owner.search_evidence("toothache")[0]
        assert (best.text, best.source) == (MOLAR, "hindsight")
        score = client_of(core).recall(banks["owner"], TOOTH)[0].score  # it depends on the server's model
        configure(hindsight={"url": url, "min_score": score * 1.02})
        assert owner.context_for(TOOTH) == ""
        configure(hindsight={"url": url, "min_score": score * 0.98})
        assert MOLAR in owner.context_for(TOOTH)
        assert owner.context_for("Write a quicksort") == lin.context_for(TOOTH) == ""
        assert check_hindsight(core, Language.EN).state == "verified"

        assert "molar" in get(f"/{banks['owner']}/memories/list")
        forgetting.erase(core.database, "owner", Erasure(("owner",), ("molar",)))
        assert core.service(Runner).drain([sync.SYNC]) == []
        left = get(f"/{banks['owner']}/memories/list")
        assert "molar" not in left and "invoice" in left
        for name in banks:
            write(lambda connection, name=name: claims.erase(connection, gather("claims"), name))
        assert not any(bank in get("") for bank in banks.values())
