"""What each subcommand does. ``cli/arguments.py`` names these modules, and one is imported only when it is to run."""
