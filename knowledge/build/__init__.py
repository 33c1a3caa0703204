"""Builds a snapshot from its sources."""

from tailsieve.knowledge.build.pipeline import build_snapshot
from tailsieve.knowledge.build.recipe import Recipe, Resources
from tailsieve.knowledge.progress import Progress

__all__ = ["Progress", "Recipe", "Resources", "build_snapshot"]
