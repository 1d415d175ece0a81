"""Labels for the facts that were saved without them. Their text is never touched."""

from collections.abc import Sequence

from sqlalchemy import Connection, or_

from hermes_memory_os.base.scope import Access
from hermes_memory_os.graph import browsing, kept_secrets, tables, versions
from hermes_memory_os.graph.change import Change
from hermes_memory_os.graph.versions import Version
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.learning import asking, labels, prompts, saving
from hermes_memory_os.learning.figures import Figures
from hermes_memory_os.learning.reading import FACT_CHARS

FACTS_A_CALL = 20


def unlabelled(connection: Connection, namespace: str) -> list[Version]:
    """Standing rules need none, since every turn has them."""
    column = tables.versions.c
    query = versions.CURRENT.where(column.namespace == namespace, or_(column.kind == "", column.occasions == ""))
    rules = set(browsing.rules(connection, [namespace]))
    return [
        fact for fact in versions.fetch(connection, query.order_by(column.id)) if not fact.expired and fact not in rules
    ]


def label(core: Core, namespace: str, facts: Sequence[Version]) -> int:
    """In one call. Returns how many got a label."""
    shown = {f"F{number}": fact for number, fact in enumerate(facts, 1)}
    texts = {name: kept_secrets.masked(fact.uri, fact.draft).content for name, fact in shown.items()}
    request = prompts.about_facts(shown, texts, core.config.timezone)
    given = {}
    for operation in asking.ask(core, namespace, prompts.LABEL, request, None, asked=True):
        if fact := shown.get(operation.fact):
            said_on = fact.stated_at.astimezone(core.config.timezone).date()
            given[fact.id] = labels.labels_of(operation, Figures(fact.content[:FACT_CHARS], said_on), said_on)

    def save(connection: Connection) -> tuple[int, int]:
        change = Change(connection, namespace, Access(namespace=namespace, author=""))
        still_current = [
            fact for fact in versions.by_id(connection, [namespace], list(given)).values() if not fact.retired_at
        ]
        drafts = {fact: labels.filled_in(fact.draft, given[fact.id]) for fact in still_current}
        for fact, draft in drafts.items():
            saving.relabel(change, fact, draft)
        return sum(draft != fact.draft for fact, draft in drafts.items()), change.counter

    count, counter = core.database.write(save, namespace)
    saving.after_changes(core, namespace, counter)
    return count
