"""The arrays that say what a term is not."""

from enum import IntEnum
from typing import NamedTuple

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.store import Arrays
from tailsieve.knowledge.tables.vectors import Vectors


class Nature(IntEnum):
    """The columns of a term's nature, each from 0 to 1."""

    PROPER = 0  # The sources know it as a name.
    REGION = 1  # It names a region by which the curated lists place their entities.
    RIGID = 2  # The largest share of a class's members that one category holds.
    COMPLETE = 3  # The share of a class's members in one source that a curated source lists too.
    NAMED = 4  # The share of names among a class's members.
    NAMEABLE = 5  # The same, among the members of its categories.
    INHERITED = 6  # The share of compounds that stay in a class if their head noun is in it.
    TESTED = 7  # How far its categories rest on members that curated sources did not give it.


class Exclusions(NamedTuple):
    """A category is one of the few dozen broadest classes."""

    natures: Array
    categories: Vectors  # How surely an entity is in each, in any of its senses.
    expected: Vectors  # The categories of a class's members. Sums to 1.
    regions: Vectors  # All the regions that hold a listed entity, as nouns and as adjectives.


EXCLUSIONS = Arrays("exclusions", 1, Exclusions)
