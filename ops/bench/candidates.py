"""Streams of real candidates."""

import random
import string
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from ops.accuracy import labels_of
from tailsieve.knowledge.sources.counts import read_counts
from tailsieve.knowledge.sources.tables import read_labels
from tailsieve.knowledge.store import Snapshot
from tailsieve.knowledge.tables.terms import GLOSSARY, read_tables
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


def drawn_from(snapshot: str, count: int) -> list[Candidate]:
    """Half are edges from all over the snapshot. The rest pair one edge's entity with another's class."""
    opened, rng = Snapshot.open(snapshot), np.random.default_rng(0)
    names, edges = GLOSSARY.require(opened), read_tables(opened).edges
    places = rng.integers(len(edges.ids), size=count, dtype=np.uint32)
    entities, classes = np.searchsorted(edges.start, places, side="right") - 1, edges.ids[places]
    classes[::2] = rng.permutation(classes[::2])
    return [
        Candidate(names.name(entity), "isA", names.name(name))
        for entity, name in zip(entities.tolist(), classes.tolist(), strict=True)
    ]


def with_sentences(
    data: Path, names: Sequence[str] = ("sentences-crowd", "sentences-google")
) -> list[Candidate]:
    return [row.candidate for name in names for row in read_labels(labels_of(data, name))]


def langchain_documents(data: Path, copies: int) -> list[dict[str, Any]]:
    """`text-gold`, as LangChain would write it: a document for each text, with typed nodes.

    No two copies have the same text, which would be read only once.
    """
    documents: dict[str | None, dict[str, Any]] = {}
    for each in with_sentences(data, ["text-gold"]):
        source: dict[str, Any] = {
            "id": None,
            "metadata": {},
            "page_content": each.sentence,
            "type": "Document",
        }
        document = documents.setdefault(each.sentence, {"nodes": [], "relationships": [], "source": source})
        ends = [
            {"id": name.replace("_", " "), "type": "Place", "properties": {}}
            for name in (each.subject, each.object)
        ]
        document["nodes"] += [end for end in ends if end not in document["nodes"]]
        document["relationships"].append(
            {"source": ends[0], "target": ends[1], "type": each.relation, "properties": {}}
        )
    return [
        each | {"source": each["source"] | {"page_content": f"{text}{' ' * copy}"}}
        for copy in range(copies)
        for text, each in documents.items()
    ]


def encoded(candidates: list[Candidate]) -> list[bytes]:
    return list(map(msgspec.json.encode, candidates))
