import logging

import pytest

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.host.gateway import admission


@pytest.mark.parametrize(("code", "level"), [("forbidden", logging.INFO), ("store_unavailable", logging.WARNING)])
def test_any_error_refuses_a_message_but_only_a_failure_is_a_warning(monkeypatch, caplog, code, level):
    error, replies = MemoryOSError(code, "No.", "不行。"), []

    def check(event, gateway):
        raise error

    monkeypatch.setattr(admission, "_check_message", check)
    monkeypatch.setattr(admission, "_reply", lambda event, gateway, refusal: replies.append(refusal))
    with caplog.at_level(logging.INFO, "hermes_memory_os"):
        assert admission.refuse_if_barred(None, None) is error
    assert (replies, [record.levelno for record in caplog.records]) == ([error], [level])
