# Written from pyproject.toml by scripts/generate.py.
name: memory-os-audit
version: 0.2.0
description: Has Hermes install and keep the packages of memory-os's `audit` extra.
license: MIT
python_dependencies:
- ast-grep-py>=0.39
