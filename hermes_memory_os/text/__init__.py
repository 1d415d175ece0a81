"""Normalising, segmenting, decoding and quoting text, and finding secrets in it."""
