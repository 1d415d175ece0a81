import pytest

from hermes_memory_os.host.gateway.telegram_commands import addressed_to, with_arguments_apart


@pytest.mark.parametrize(
    ("typed", "cleaned", "meant"),
    [
        ("/mem@our_bot list", "/memlist", "/mem list"),
        ("/MEM@Our_Bot\n add 豆豆\n练琴", "/MEMadd 豆豆\n练琴", "/MEM add 豆豆\n练琴"),
        ("/mem@our_bot\u3000search 琴", "/memsearch 琴", "/mem search 琴"),
        ("/mem@our_bot: why", "/memwhy", "/mem why"),
        ("/title@our_bot @zhou's trip", "/title@zhou's trip", "/title @zhou's trip"),
        ("/mem@our_bot list", "/mem list", "/mem list"),
        ("/mem@our_bot", "/mem", "/mem"),
        ("/mem@other_bot list", "/mem@other_bot list", "/mem@other_bot list"),
        ("@our_bot /memlist", "/memlist", "/memlist"),
        ("/mem@our_bot list", "[Lin] something else", "[Lin] something else"),
    ],
)
def test_a_command_is_parted_from_its_arguments(typed, cleaned, meant):
    assert with_arguments_apart(typed, cleaned) == meant


def test_only_our_commands_get_the_bots_name():
    assert addressed_to("b_bot", "`/mem undo`，或用/mem review查看") == "`/mem@b_bot undo`，或用/mem@b_bot review查看"
    others = "cat /dev/mem list; ls ~/mem add; mount /mem now; /memory list; /mem@b_bot list; /mem listing"
    assert addressed_to("b_bot", others) == others
