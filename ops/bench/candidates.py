"""Streams of real candidates."""

import random
import string
from pathlib import Path

import msgspec

from tailsieve.knowledge.sources.tables import read_counts, read_labels
from tailsieve.schemas.events import Candidate


def distinct(data: Path, count: int) -> list[Candidate]:
    """No two alike.

    Half are Hearst pairs; the rest are not, and a quarter of those have an unknown entity.
    """
    rng = random.Random(0)
    pairs = sorted(
        {(entity, name) for name, entity, _ in read_counts(data / "hearst-isa.tsv.gz", ("class", "entity"))}
    )
    listed, chosen = set(pairs), set(rng.sample(pairs, count // 2))
    while len(chosen) < count:
        entity = (
            "".join(rng.choices(string.ascii_lowercase, k=8)).title()
            if rng.random() < 0.25
            else rng.choice(pairs)[0]
        )
        if (pair := (entity, rng.choice(pairs)[1])) not in listed:
            chosen.add(pair)
    return [Candidate(entity, "isA", name) for entity, name in rng.sample(sorted(chosen), count)]


def repetitive(stream: list[Candidate]) -> list[Candidate]:
    """The first hundred, over and over."""
    return [stream[place % 100] for place in range(len(stream))]


def with_sentences(data: Path, count: int) -> list[Candidate]:
    rows = [row.candidate for row in read_labels(data / "labels" / "sentences-crowd.tsv")]
    return [rows[place % len(rows)] for place in range(count)]


def encoded(candidates: list[Candidate]) -> list[bytes]:
    return list(map(msgspec.json.encode, candidates))
