"""The gate: rules that are checked before each tool call."""
