import json
import os
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hermes_memory_os import Scope
from hermes_memory_os.base.language import Language
from hermes_memory_os.dispatch import gather
from hermes_memory_os.harness import results
from hermes_memory_os.harness.settings import OutputSettings
from hermes_memory_os.kernel.core import Core

LIN, LIMITS = Scope.direct("telegram", "1"), OutputSettings()


def save(home, text, limits=LIMITS):
    preview = results.save(Core(home), LIN, text, limits)
    return preview, Path(re.search("saved to: (.+)", preview)[1])


@settings(max_examples=40)
@given(
    st.lists(st.sampled_from(["word ", "汉字。", "x" * 700, "\\n", "\n", '{"a": 1},']), min_size=1), st.integers(1, 400)
)
def test_paging_as_the_preview_says_gives_the_whole_text(plain_home, parts, repeats):
    text = "".join(parts) * repeats
    preview, path = save(plain_home, text)
    limit, offset, read = int(re.search(r"limit=(\d+)", preview)[1]), 1, []
    while True:
        page = results.read(Core(plain_home), LIN, path, offset, limit)
        assert len(page["content"]) <= LIMITS.result_chars
        read += [line.partition("|")[2] for line in page["content"].split("\n")]
        offset += limit
        if not page["truncated"]:
            break
    assert max(map(len, read)) <= 1000
    assert "".join(read) == text.replace("\n", "")


def test_the_limits_are_exact_and_a_short_result_is_never_saved():
    over = [
        results.is_over_budget(size, spent, LIMITS)
        for size, spent in ((50_000, 150_000), (50_001, 0), (9000, 191_001), (2000, 10**6))
    ]
    assert over == [False, True, True, False]


def test_a_result_is_private_shows_its_exit_code_and_stays_text(plain_home):
    preview, path = save(plain_home, json.dumps({"output": "x" * 60_000, "exit_code": 2}))
    assert "exit_code: 2" in preview
    assert path.stat().st_mode & 0o077 == 0
    assert results.read(Core(plain_home), Scope.direct("telegram", "2"), path, 1, 1) is None
    assert save(plain_home, "a\x00b\ud800")[1].read_text() == "a\\x00b\\ud800\n"


@pytest.mark.parametrize(
    ("limits", "age_days"), [(LIMITS, 8), (OutputSettings(keep_days=0.5), 1), (OutputSettings(keep_mb=0.1), 1)]
)
def test_old_results_go_and_the_newest_stays(plain_home, limits, age_days):
    _, old = save(plain_home, "x" * 80_000, limits)
    then = old.stat().st_mtime - age_days * 86_400
    os.utime(old, (then, then))
    _, new = save(plain_home, "y" * 200_000, limits)
    assert (old.exists(), new.exists()) == (False, True)
    assert "Run the tool again" in results.read(Core(plain_home), LIN, old, 1, 1)["error"]


def test_doctors_checks_pass_and_leave_no_file(plain_home):
    checks = {check.name: check for check in gather("health_checks", core=Core(plain_home))}
    assert {checks[name].run(Language.ZH).state for name in ("tool_output", "compaction", "goals")} == {"verified"}
    assert not list(plain_home.glob("memory-os/files/*"))
