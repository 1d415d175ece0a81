"""Summaries from before this plugin, and ours, in Hermes' own compressor."""

import json

PROGRAM = """
import json
from hermes_cli.plugins import discover_plugins
discover_plugins()
from agent.context_compressor import LEGACY_SUMMARY_PREFIX, SUMMARY_PREFIX, ContextCompressor as Compressor
starts = (SUMMARY_PREFIX, LEGACY_SUMMARY_PREFIX, "[CONTEXT COMPACTION]")
texts = [*(f"{start}\\nThe gist." for start in starts), Compressor._with_summary_prefix("The gist."), "The gist."]
found = [[Compressor._is_context_summary_content(text), Compressor._strip_summary_prefix(text)] for text in texts]
print(json.dumps([texts[3], found]))
"""


def test_older_summaries_are_still_recognised_and_ours_is_without_the_plugin(hermes):
    ours, found = json.loads(hermes.run("python", "-c", PROGRAM).stdout)
    assert "still bind" in ours
    assert "do not redo them" in ours
    assert found == [[True, "The gist."]] * 4 + [[False, "The gist."]]
    alone = (
        f"from agent.context_compressor import ContextCompressor as C; print(C._is_context_summary_content({ours!r}))"
    )
    assert hermes.run("python", "-c", alone).stdout.strip() == "True"
