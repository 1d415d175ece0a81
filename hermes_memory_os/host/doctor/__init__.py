"""The checks of ``doctor`` that concern Hermes and the machine."""
