"""The build's time and memory as its input grows tenfold, as rows of Markdown."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

import duckdb
import msgspec
import psutil

from tailsieve.knowledge import Validator
from tailsieve.knowledge.sources.corpus import read_documents

PAIRS, ENTITIES, CLASSES = 85_101_174, 12_501_527, 5_376_526  # The public Probase.
# The first rows give every entity and class a pair. The rest are log-uniform, which is Zipf's law with an
# exponent of 1, shifted so that few pairs repeat. Two names in three have two words. The salt is added,
# since DuckDB's `hash(i, salt)` gives draws that differ only by a constant XOR.
_GRAPH = """
CREATE MACRO zipf(n, i, salt) AS
    floor(200 * pow(n / 200 + 1, hash(8 * i + salt) / 2 ** 64) - 200)::BIGINT;
CREATE MACRO spelt(id, letter) AS
    CASE WHEN id % 3 = 0 THEN letter || id ELSE 'm' || id || ' ' || letter || (3 * zipf(20000, id, 7)) END;
COPY (SELECT spelt(CASE WHEN i < {classes} THEN i ELSE zipf({classes}, i, 1) END, 'c'),
             spelt(CASE WHEN i < {entities} THEN (i * 7919 + 13) % {entities}
                        ELSE zipf({entities}, i, 2) END, 'e'),
             1 + zipf(5, i, 3) * zipf(9, i, 4)
      FROM range({pairs}) rows(i)) TO '{path}' (HEADER false, DELIMITER '\t');
"""


# All three columns are skewed, and each relation has objects of its own. A tenth of the rows are types.
_TRIPLES = """
CREATE MACRO zipf(n, shift, i, salt) AS
    floor(shift * pow(n / shift + 1, hash(8 * i + salt) / 2 ** 64) - shift)::BIGINT;
COPY (SELECT 'e' || subject AS subject,
             CASE WHEN i < {nodes} THEN 'type' ELSE 'r' || relation END AS relation,
             CASE WHEN i < {nodes} THEN 'c' || zipf(5000, 3, i, 4)
                  ELSE 'e' || (zipf({nodes}, 20, i, 3) + 7919 * relation) % {nodes} END AS object
      FROM (SELECT i, CASE WHEN i < {nodes} THEN i ELSE zipf({nodes}, 20000, i, 1) END AS subject,
                   zipf({relations}, 3, i, 2) AS relation FROM range({edges}) rows(i)))
TO '{path}' (DELIMITER '\t');
"""
EDGES, RELATIONS = 20_000_000, 1000


def _resident(process: psutil.Process) -> int:
    total = 0
    for each in (process, *process.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += each.memory_info().rss
    return total


def _build(store: Path, *sources: str | Path) -> tuple[float, float]:
    """Wall seconds, and the peak resident GB with mapped files.

    The peak is that of the largest process, or of all together as sampled, whichever is higher.
    """
    began = time.monotonic()
    process = subprocess.Popen(
        [sys.executable, "-m", "tailsieve.worker.cli", "build", "--out", store, "--activate", *sources],
        stdout=sys.stderr,
    )
    together, tree = 0, psutil.Process(process.pid)
    while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
        together = max(together, _resident(tree))
        time.sleep(0.25)
    _, status, usage = ended
    if status:
        raise RuntimeError("The build failed")
    return time.monotonic() - began, max(together, usage.ru_maxrss * 1024) / 1e9


def graph(folder: Path, shares: list[float], memory_limit: str) -> Iterator[str]:
    yield "| Share of Probase | Pairs | Entities | Classes | Seconds | Peak GB | Snapshot GB |"
    yield "|---:|---:|---:|---:|---:|---:|---:|"
    for share in shares:
        path, store = folder / "graph.tsv", folder / f"graph-{share:g}"
        sizes = {
            "pairs": round(PAIRS * share),
            "entities": round(ENTITIES * share),
            "classes": round(CLASSES * share),
        }
        duckdb.connect().execute(
            "SET enable_progress_bar = false;" + _GRAPH.format(path=str(path).replace("'", "''"), **sizes)
        )
        seconds, peak = _build(store, "--isa", path, "--memory-limit", memory_limit)
        with path.open() as file:
            name, entity, _ = file.readline().split("\t")
        path.unlink()
        validator = Validator.open(store)
        if validator.judge([(entity, "isA", name)])[0].evidence.isa is None:
            raise RuntimeError("The snapshot does not know its own first pair")
        counts, size = (
            validator.snapshot.manifest.counts,
            (validator.snapshot.folder / "knowledge.lmdb").stat().st_size,
        )
        found = " | ".join(f"{counts[kind]:,}" for kind in ("edges", "entities", "classes"))
        yield f"| {share:g} | {found} | {seconds:.0f} | {peak:.1f} | {size / 1e9:.1f} |"


def triples(folder: Path, shares: list[float], memory_limit: str) -> Iterator[str]:
    yield "| Edges | Nodes | Relations | Seconds | Peak GB | Snapshot GB |"
    yield "|---:|---:|---:|---:|---:|---:|"
    for share in shares:
        path, store, edges = folder / "triples.tsv", folder / f"triples-{share:g}", round(EDGES * share)
        sizes = {"edges": edges, "nodes": edges // 10, "relations": RELATIONS}
        duckdb.connect().execute(
            "SET enable_progress_bar = false;" + _TRIPLES.format(path=str(path).replace("'", "''"), **sizes)
        )
        seconds, peak = _build(store, "--graph", path, "--memory-limit", memory_limit)
        with path.open() as file:
            sample = [line.split() for line in islice(file, 1, None, 10_000)]
        path.unlink()
        validator = Validator.open(store)
        if {each.reason for each in validator.judge(sample)} != {"known_fact"}:
            raise RuntimeError("The snapshot does not know its own edges")
        counts, size = (
            validator.snapshot.manifest.counts,
            (validator.snapshot.folder / "knowledge.lmdb").stat().st_size,
        )
        found = " | ".join(f"{counts[f'graph_{kind}']:,}" for kind in ("edges", "nodes", "relations"))
        yield f"| {found} | {seconds:.0f} | {peak:.1f} | {size / 1e9:.1f} |"


def corpus(folder: Path, data: Path, memory_limit: str) -> Iterator[str]:
    """Every tenth document of Simple English Wikipedia, and then all of it."""
    yield "| Words | Seconds | Peak GB |"
    yield "|---:|---:|---:|"
    for step in (10, 1):
        path, words = folder / "text.jsonl", 0
        with path.open("wb") as file:
            for document in islice(
                read_documents(data / "corpus" / "simple-wikipedia.jsonl.xz"), 0, None, step
            ):
                words += len(document.text.split())
                file.write(msgspec.json.encode(document) + b"\n")
        seconds, peak = _build(folder / f"text-{step}", "--corpus", path, "--memory-limit", memory_limit)
        yield f"| {words:,} | {seconds:.0f} | {peak:.1f} |"


def extremes(folder: Path, data: Path, memory_limit: str) -> Iterator[str]:
    """Input in which one item is most of the whole."""
    million, documents = range(10**6), read_documents(data / "corpus" / "simple-wikipedia.jsonl.xz")
    inputs = {
        "A class with a million members": (
            "--isa",
            (f"thing\te{n}\t{1 + n % 7}\nc{n % 5000}\te{n}\t2\n" for n in million),
        ),
        "An entity in a million classes": (
            "--isa",
            (f"c{n}\tthing\t{1 + n % 7}\nc{n}\te{n % 5000}\t2\n" for n in million),
        ),
        "Simple English Wikipedia as one line": (
            "--corpus",
            (" ".join(document.text.split()) + " " for document in documents),
        ),
    }
    yield "| Input | Seconds | Peak GB |"
    yield "|---|---:|---:|"
    for number, (name, (option, text)) in enumerate(inputs.items()):
        with (path := folder / "extreme.txt").open("w", encoding="utf-8") as file:
            file.writelines(text)
        seconds, peak = _build(folder / f"extreme-{number}", option, path, "--memory-limit", memory_limit)
        yield f"| {name} | {seconds:.0f} | {peak:.1f} |"
