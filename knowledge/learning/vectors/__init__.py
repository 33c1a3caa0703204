"""Derives the vectors of entities and classes from the merged graph."""
