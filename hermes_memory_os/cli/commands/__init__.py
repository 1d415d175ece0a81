"""Each module here adds subcommands in its ``register(commands)``, and imports the product only when one runs."""
