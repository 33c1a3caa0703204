"""Builds a snapshot from its sources."""

from tailsieve.knowledge.build.pipeline import build_snapshot
from tailsieve.knowledge.build.recipe import Means, Recipe
from tailsieve.knowledge.progress import Progress

__all__ = ["Means", "Progress", "Recipe", "build_snapshot"]
