"""The CSV files of `neo4j-admin database import`."""

import csv
import io
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from tailsieve.worker.export.facts import Fact
from tailsieve.worker.export.files import Entry, FileSink


def _line(*cells: object) -> bytes:
    csv.writer(line := io.StringIO(), quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n").writerow(cells)
    return line.getvalue().encode()


def _entries(label: str, fact: Fact) -> Iterator[Entry]:
    yield from (
        Entry((end.id,), 0, partial(_line, end.id, end.name, label)) for end in (fact.subject, fact.object)
    )
    key = fact.subject.id, fact.object.id, fact.relation.name
    yield Entry(key, 1, partial(_line, *key, fact.score, fact.snapshot, fact.source), is_fact=True)


def import_files_sink(folder: Path, label: str) -> FileSink:
    headers = {
        folder / "nodes.csv": b"id:ID,name,:LABEL\n",
        folder / "relationships.csv": b":START_ID,:END_ID,:TYPE,score:double,snapshot,source\n",
    }
    return FileSink(folder / ".state", headers, partial(_entries, label))
