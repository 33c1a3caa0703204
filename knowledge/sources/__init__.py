"""Readers for the files and packages that knowledge comes from."""
