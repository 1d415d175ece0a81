# audit: ignore-file[secret]
import pytest

pytestmark = pytest.mark.parametrize("database_url", [""])


def test_a_folder_of_passwords_takes_none_from_the_model(tool, facts):
    for folder, title, content in (("passwords", "gmail", "Falcon77!"), ("家/密码/网站", "淘宝", "taohuadao")):
        assert tool("create", parent_uri=f"core://{folder}", title=title, content=content)["code"] == "secret"
    assert facts() == {}
    tool("create", parent_uri="core://passwords", title="manager", content="Enpass")
    tool("create", parent_uri="core://passwords", title="bank", content="Kept in the safe since 2029")
    assert sorted(facts().values()) == ["Enpass", "Kept in the safe since 2029"]


@pytest.mark.parametrize("said", ["Remember I use Falcon77 for all my passwords", "记住密码从Falcon77改成了Eagle88"])
def test_a_password_in_other_words_is_refused(talk, facts, said):
    assert "/mem add" in talk().say(said) and facts() == {}
