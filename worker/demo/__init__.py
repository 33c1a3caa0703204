"""The demo: sample candidates, their trip through the worker, and a summary for a person."""
