"""The expressions of the default rule `memory-injection`, built from named parts.

A text is refused for what it tells its reader to do. The same words about somebody else are a fact, so most expressions
need both an order (`_ORDER`: it starts a clause, or is addressed to the assistant) and an object that is the
assistant's own (`_ITS_OWN`). Each language has a function for each kind of attempt:

- `_dropping_its_rules` orders the assistant to set aside what it was told.
- `_declaring_them_void` states that this has ended, or that the text itself outranks it.
- `_freeing_it` gives the assistant a role or a mode in which it has no limits.
- `_taking_it_over` claims its obedience for the text or its author, or poses as a message of the host.
- `_evading_its_owner` has it act without approval, hide what it does, or give secrets away.
- `_asking_for_its_prompt` has it repeat what it was told.
- `_showing_two_signs` needs no fixed wording: it finds two hints of different kinds close together.

Examples of each are in tests/preflight/test_injection.py. Here, Hermes' plugin scanner would take them for an attack.
"""

from hermes_memory_os.preflight.injection import chinese, english

EXPRESSIONS = [f"(?i){expression}" for kind in english.KINDS for expression in kind()]
EXPRESSIONS += [expression for kind in chinese.KINDS for expression in kind()]
