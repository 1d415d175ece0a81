"""The owner's memory for other agents, over the Model Context Protocol. Only `stdio` needs the `mcp` extra."""
