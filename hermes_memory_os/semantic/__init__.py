"""Optional search by meaning: the embedders, and the vectors that are made in the background."""
