"""Readers of a user's graph. Each gives statements as RDF would have them, whatever its format."""
