"""A triple against the user's own graph."""
