"""An extension that tells the model when the bins go out, and keeps it from editing the shared ledger."""

from hermes_memory_os import Verdict, hookimpl


@hookimpl
def turn_context(prompt):
    if "bins" in prompt.said.lower():
        return "The bins go out on Tuesday evening."
    return None


@hookimpl
def check_tool_call(call):
    if call.name in ("write_file", "patch") and str(call.arguments.get("path", "")).endswith("ledger.csv"):
        return Verdict("block", "The ledger is edited by hand. Say what should change instead.")
    return None
