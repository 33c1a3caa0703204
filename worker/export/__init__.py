"""Accepted facts, into the user's store."""
