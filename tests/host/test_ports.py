import pytest

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.ports import ModelRequest, Models


def test_without_hermes_a_model_call_says_how_to_run_it(plain_home):
    with pytest.raises(MemoryOSError, match="hermes memory-os") as raised:
        Core(plain_home).port(Models).complete(ModelRequest(instructions="", text="hello", seconds=30))
    assert raised.value.code == "needs_hermes"


def test_a_provided_adapter_serves_only_its_own_core(plain_home):
    core, other, adapter = Core(plain_home), Core(plain_home), object()
    core.provide(Models, adapter)
    assert core.port(Models) is adapter
    assert other.port(Models) is not adapter
