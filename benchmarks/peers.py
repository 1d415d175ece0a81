"""Two other local memories, each as a function from a question to the ids of its ten best records.

They need the packages that comparison.py names. Both get each text with its speaker, and run without a model.
"""

import os
from collections.abc import Callable
from pathlib import Path

from sets import Part, whole_text

Search = Callable[[str], list[str]]

WITHOUT_MODELS = {"MNEMOSYNE_NO_EMBEDDINGS": "1", "MNEMOSYNE_LLM_ENABLED": "false"}  # or it downloads both


def holographic(part: Part, folder: Path) -> Search:
    os.environ["HERMES_HOME"] = str(folder)
    from plugins.memory.holographic.retrieval import FactRetriever
    from plugins.memory.holographic.store import MemoryStore

    store = MemoryStore(folder / f"holographic-{part.name}.db")
    # It sums all of a category's vectors anew after each fact, for probes that `search` does not use.
    store._rebuild_bank = lambda category: None
    ids = {store.add_fact(whole_text(turn)): turn.id for turn in part.turns if turn.text.strip()}
    retriever = FactRetriever(store)
    return lambda text: [ids[fact["fact_id"]] for fact in retriever.search(text, limit=10)]


def mnemosyne(part: Part, folder: Path) -> Search:
    os.environ.update(WITHOUT_MODELS, HERMES_HOME=str(folder), MNEMOSYNE_DATA_DIR=str(folder))
    from mnemosyne.core.beam import BeamMemory

    memory = BeamMemory(db_path=folder / f"mnemosyne-{part.name}.db")
    ids = {memory.remember(whole_text(turn)): turn.id for turn in part.turns if turn.text.strip()}
    return lambda text: [ids.get(found["id"], "") for found in memory.recall(text, top_k=10)]


PEERS = {"holographic": holographic, "mnemosyne": mnemosyne}
