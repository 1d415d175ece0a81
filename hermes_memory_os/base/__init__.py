"""Values and small functions that everything uses. They know nothing of memory, and most load with every ``hermes``."""
