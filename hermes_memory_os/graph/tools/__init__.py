"""The 14 tools of the ``memory_graph`` toolset. Their docstrings go to the model on every request: keep them short."""
