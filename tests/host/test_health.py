from collections import Counter

import pytest

from hermes_memory_os.base.boundary import unexpected
from hermes_memory_os.base.errors import DOCTOR
from hermes_memory_os.base.language import Language
from hermes_memory_os.dispatch import gather
from hermes_memory_os.host.doctor import hermes_checks
from hermes_memory_os.host.doctor.run_check import as_health
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.storage.failures import unavailable


def checks_of(home):
    return [*gather("health_checks", core=Core(home)), *hermes_checks.checks(Core(home))]


def test_no_check_hides_another_by_sharing_its_name(plain_home):
    assert Counter(check.name for check in checks_of(plain_home)).most_common(1)[0][1] == 1


def test_a_hermes_without_the_approval_prompt_is_reported(plain_home):
    """No Hermes is installed beside these tests."""
    result = next(check for check in checks_of(plain_home) if check.name == "approval").run(Language.EN)
    assert result.state == "degraded"
    assert "_get_approval_callback" in result.detail


@pytest.mark.parametrize("language", Language)
@pytest.mark.parametrize("error", [unexpected("a check", KeyError()), unavailable("memory.db", OSError("disk full"))])
def test_doctor_does_not_advise_to_run_doctor(error, language):
    said, shown = error.in_language(language), as_health(error, language).detail
    assert str(DOCTOR) in said
    assert str(DOCTOR) not in shown and shown and said.startswith(shown)
