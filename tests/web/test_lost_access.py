import pytest

from hermes_memory_os import Scope
from hermes_memory_os.web import passes

ZHOU = Scope.direct("telegram", "2")
PAIRED = "pairing/telegram-approved.json"


@pytest.mark.parametrize("kind", ["link", "session"])
@pytest.mark.parametrize(
    ("file", "before", "still", "after"),
    [
        (".env", "TELEGRAM_ALLOWED_USERS=1,2,3", "TELEGRAM_ALLOWED_USERS=2", "TELEGRAM_ALLOWED_USERS=1,3"),
        (".env", "TELEGRAM_ALLOW_ALL_USERS=true", "TELEGRAM_ALLOWED_USERS=2", "TELEGRAM_ALLOWED_USERS=1"),
        (".env", "TELEGRAM_ALLOWED_USERS=@zhou", "TELEGRAM_ALLOWED_USERS=@zhou,@mei", "TELEGRAM_ALLOWED_USERS=@mei"),
        ("config.yaml", "telegram: {allow_from: [2]}", "telegram: {allow_from: [1, 2]}", "telegram: {allow_from: [1]}"),
        (PAIRED, '{"2": {}}', '{"1": {}, "2": {}}', '{"1": {}}'),
    ],
)
def test_who_loses_the_bot_loses_the_console(plain_home, kind, file, before, still, after):
    (path := plain_home / file).parent.mkdir(exist_ok=True)
    path.write_text(before)
    zhous, owners = (passes.issue(plain_home, kind, scope) for scope in (ZHOU, Scope.owner()))
    path.write_text(still)
    assert passes.holder(plain_home, kind, zhous) == ZHOU
    path.write_text(after)
    assert passes.holder(plain_home, kind, zhous) is None
    assert passes.holder(plain_home, kind, owners) == Scope.owner()
