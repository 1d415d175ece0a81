"""Puts right what release 0.1.0 imported: it dropped the properties of notes, and made all tags triggers."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from sqlalchemy import Connection, select, update

from hermes_memory_os.base.language import Words
from hermes_memory_os.base.scope import OWNER, Access
from hermes_memory_os.graph import kept_secrets, tables, versions
from hermes_memory_os.graph.change import Change, load_states
from hermes_memory_os.graph.versions import Draft
from hermes_memory_os.kernel.writes import Origin
from hermes_memory_os.storage.receipts import Receipts
from hermes_memory_os.transfer.batch import Batch, SourceFact
from hermes_memory_os.transfer.planning import Texts, node_id_of


def put_right(
    connection: Connection, batch: Batch, namespace: str, undone: set[str], receipts: Receipts, *, dry_run: bool
) -> int | None:
    """Call it before the plan is made. Returns the namespace's counter, if it wrote anything."""
    notes = (fact for fact in batch.facts if fact.namespace == namespace and (fact.tags or fact.without_properties))
    ids = {fact: node_id_of(fact, undone) for fact in notes}
    ids |= _found_by_text(connection, namespace, [fact for fact in ids if not fact.key])
    _recognise(connection, namespace, ids, receipts)
    if not (tags := _tags_in_glossary(connection, namespace, ids)):
        return None
    en = f"Facts whose tags were glossary keywords, and are now only searched: {len(tags)}"
    batch.notes.append(Words(en, f"有 {len(tags)} 条事实的标签原是词汇表关键词，现在只用于搜索"))
    return None if dry_run else _move_tags(connection, namespace, tags, batch.label)


def _found_by_text(connection: Connection, namespace: str, facts: Sequence[SourceFact]) -> dict[SourceFact, str]:
    """A line of JSON has no key that would give its node."""
    if not facts:
        return {}
    nodes = {text: node_id for node_id, texts in Texts(connection, namespace).of_node.items() for text in texts}
    return {fact: nodes[fact.draft.content] for fact in facts if fact.draft.content in nodes}


def _recognise(connection: Connection, namespace: str, ids: Mapping[SourceFact, str], receipts: Receipts) -> None:
    """A note that only gains its properties has not changed at its source.

    So if it was corrected or forgotten here, it is given the text that the store knows, and stays as it is.
    """
    notes = {fact: node_id for fact, node_id in ids.items() if fact.without_properties}
    if not notes:
        return
    texts = Texts(connection, namespace)
    current = versions.current(connection, [namespace], [node for node in notes.values() if node in texts.imported])
    for fact, node_id in notes.items():
        masked = kept_secrets.masked(str(fact.uri), Draft(fact.without_properties)).content
        for text in dict.fromkeys((masked, fact.without_properties)):
            as_before = replace(fact, draft=replace(fact.draft, content=text))
            if version := current.get(node_id):
                if version.content == text:  # it keeps its pin, and the labels that it has learned
                    keywords = _joined(version.keywords, fact.draft.keywords)
                    fact.draft = replace(version.draft, content=fact.draft.content, keywords=keywords)
            elif texts.hold(as_before) or text in texts.of_node.get(node_id, ()) or _is_erased(text, texts, receipts):
                fact.draft = as_before.draft


def _is_erased(text: str, texts: Texts, receipts: Receipts) -> bool:
    return text not in texts.ever and receipts.has("text", text)


def _tags_in_glossary(connection: Connection, namespace: str, ids: Mapping[SourceFact, str]) -> dict[str, set[str]]:
    """By node, the note's tags that an import made its keywords. Those that somebody added here are not among them."""
    tagged = {node_id: fact for fact, node_id in ids.items() if fact.tags}
    current = versions.current(connection, [namespace], list(tagged))
    suspects = {}
    for node_id, state in load_states(connection, list(current)).items():
        fact = tagged[node_id]
        if words := set(state.keywords).intersection(fact.tags).difference(fact.keywords):
            suspects[node_id] = words
    added_by = _last_added_by(connection, namespace) if suspects else {}
    found = {}
    for node_id, words in suspects.items():
        # Old changes are pruned. A tag that is a label already was moved before, so its keyword is somebody's own.
        labels = current[node_id].keywords.splitlines()
        actions = {word: added_by.get((node_id, word), "" if word in labels else "import") for word in words}
        if imported := {word for word, action in actions.items() if action == "import"}:
            found[node_id] = imported
    return found


def _last_added_by(connection: Connection, namespace: str) -> dict[tuple[str, str], str]:
    """The action that last gave each node each of its keywords."""
    changes = tables.changesets.c
    query = select(changes.action, changes.before, changes.after).order_by(changes.id)
    query = query.where(changes.namespace == namespace, changes.action.in_(("import", "glossary_add")))
    return {
        (node_id, word): action
        for action, before, after in connection.execute(query)
        for node_id, state in after["nodes"].items()
        for word in state["keywords"]
        if word not in before["nodes"][node_id]["keywords"]
    }


def _move_tags(connection: Connection, namespace: str, tags: Mapping[str, set[str]], label: str) -> int:
    """From the glossary to the label that is only searched, as a change of its own. Returns the namespace's counter."""
    change = Change(connection, namespace, Access(namespace=namespace, author=OWNER), Origin(via="import"))
    states = change.touch(list(tags))
    change.set_keywords({node: sorted({*state.keywords} - tags[node]) for node, state in states.items()})
    current = versions.current(connection, [namespace], list(tags))
    for node_id, version in current.items():
        keywords = _joined(version.keywords, *sorted(tags[node_id]))
        connection.execute(update(tables.versions).filter_by(id=version.id).values(keywords=keywords))
    change.record("import", min(version.uri for version in current.values()), label)
    return change.counter


def _joined(*labels: str) -> str:
    return "\n".join(dict.fromkeys(line for label in labels for line in label.splitlines()))
