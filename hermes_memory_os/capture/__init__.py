"""What gets into memory and on whose word: the write pipeline, the guard on tools, review, and forgetting."""
