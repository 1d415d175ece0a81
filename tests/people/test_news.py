from hermes_memory_os import Scope
from hermes_memory_os.base.language import Language
from hermes_memory_os.kernel import notices
from hermes_memory_os.kernel.turns import Prompt
from hermes_memory_os.people import mode, news

ZHOU = Scope.direct("telegram", "2")


def told(core, scope, conversation):
    news.tell(core, scope, Prompt("hello", conversation=conversation))
    return "\n".join(notices.take(conversation, Language.EN))


def test_only_the_owner_hears_of_a_newcomer_and_of_a_job_and_only_once(core):
    mode.hear(core, ZHOU)
    news.note_job(core.home, "digest", ["telegram:-5"])
    welcome = told(core, ZHOU, "news of zhou")
    assert "a memory of its own" in welcome and "team mode" not in welcome and "digest" not in welcome
    first = told(core, Scope.owner(), "first news")
    assert "`telegram:2` has written" in first and "digest → telegram:-5" in first
    news.note_job(core.home, "digest", ["telegram:-5"])
    assert told(core, Scope.owner(), "second news") == ""
