"""Normalising, segmenting and quoting text, and finding secrets in it."""
