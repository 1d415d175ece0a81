# Written from pyproject.toml by scripts/generate.py.
name: memory-os-semantic
version: 0.2.0
description: Has Hermes install and keep the packages of memory-os's `semantic` extra.
license: MIT
python_dependencies:
- huggingface-hub>=0.25
- onnxruntime>=1.18
- tokenizers>=0.19
