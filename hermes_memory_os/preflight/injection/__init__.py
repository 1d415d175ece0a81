"""The expressions of the default rule `memory-injection`, built from named parts.

A text is refused for what it tells its reader to do. The same words about somebody else are a fact, so most expressions
need both an order, which starts a clause or is addressed to the assistant, and an object that is the assistant's own.
"""

from hermes_memory_os.preflight.injection import chinese, english

EXPRESSIONS = [*english.EXPRESSIONS, *chinese.EXPRESSIONS]
