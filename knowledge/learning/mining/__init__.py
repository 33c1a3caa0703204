"""Finds isA pairs, attributes and descriptions in text."""
