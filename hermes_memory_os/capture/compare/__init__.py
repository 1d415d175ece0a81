"""How one statement stands to another: the same, a correction, or borne out by what the person said."""
