# Written from pyproject.toml by scripts/generate.py.
name: memory-os-mcp
version: 0.2.0
description: Has Hermes install and keep the packages of memory-os's `mcp` extra.
license: MIT
python_dependencies:
- anyio>=4.5
- mcp>=1.26,<3
