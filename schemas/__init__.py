"""Event types and their codecs."""
