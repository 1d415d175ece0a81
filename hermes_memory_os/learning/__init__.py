"""The background pass: a model reads what was said, and code checks and saves what it takes from it."""
