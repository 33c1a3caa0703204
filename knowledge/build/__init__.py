"""Builds a snapshot from its sources."""

from tailsieve.knowledge.build.pipeline import build_snapshot
from tailsieve.knowledge.build.recipe import Progress, Recipe

__all__ = ["Progress", "Recipe", "build_snapshot"]
