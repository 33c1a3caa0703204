"""Chooses each file's reader, and gathers all the statements in one Parquet file."""

import logging
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from tailsieve.knowledge.progress import Progress
from tailsieve.knowledge.sources.graph.rdf import SYNTAXES, read_rdf
from tailsieve.knowledge.sources.graph.statements import STATEMENTS, Reading, in_batches
from tailsieve.knowledge.sources.graph.tables import read_parquet, read_table
from tailsieve.knowledge.sources.graph.wikidata import read_wikidata
from tailsieve.knowledge.sources.lines import content_suffix, opened
from tailsieve.knowledge.sources.parquet import PARQUET_SUFFIXES
from tailsieve.schemas.checks import MAX_TERM
from tailsieve.schemas.errors import TailsieveError

log = logging.getLogger(__name__)

_LOOKED_AT = 1 << 16
_JSON_LD, _XML = re.compile(rb'"@(context|id|graph)"'), re.compile(rb"\W*<(\?xml|!|rdf:RDF)")


def _read(path: Path, reading: Reading) -> Iterator[pa.Table]:
    if (suffix := content_suffix(path)) in PARQUET_SUFFIXES:
        return read_parquet(path)
    with opened(path) as file:
        start = file.read(_LOOKED_AT)
    if suffix in (".json", ".jsonl", ".ndjson"):
        if not _JSON_LD.search(start):
            return in_batches(read_wikidata(path, reading))
        suffix = ".jsonld"
    elif suffix == ".owl":
        suffix = ".rdf" if _XML.match(start) else ".ttl"
    return in_batches(read_rdf(path, suffix, reading)) if suffix in SYNTAXES else read_table(path, reading)


def gather_statements(paths: Sequence[Path], language: str, target: Path, progress: Progress) -> int:
    """Gives their number. A broken line stops it, and whatever it leaves out is counted in a warning."""
    reading, total = Reading(language.strip().lower().replace("_", "-")), 0
    with pq.ParquetWriter(target, STATEMENTS, write_statistics=False) as writer:
        for path in paths:
            progress.stage(f"Reading {path.name}")
            reading.files, before = reading.files + 1, total
            reading.left_out.clear()
            for batch in _read(path, reading):
                sizes = [pc.utf8_length(batch[name]).to_numpy() for name in STATEMENTS.names[:3]]
                kept = batch.filter((sizes[2] > 0) & (sizes[0].clip(sizes[1]).clip(sizes[2]) <= MAX_TERM))
                reading.left_out[f"with a term that is empty or over {MAX_TERM:,} characters"] += len(
                    batch
                ) - len(kept)
                writer.write_table(kept)
                total += len(kept)
                progress.advance(len(batch))
            if left_out := ", ".join(f"{count:,} {why}" for why, count in (+reading.left_out).items()):
                log.warning("%s: read %s statements, and left out %s.", path, f"{total - before:,}", left_out)
            if total == before:
                raise TailsieveError(f"--graph {path} holds no statement.")
    return total
