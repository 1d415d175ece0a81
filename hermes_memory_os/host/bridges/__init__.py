"""Each module here connects some of Hermes' public hooks to ours, in its ``register(ctx)``."""
