"""Writes a column of verdicts with no object for each.

The library encodes a `Verdict` whose fields are holes, which gives the bytes between the fields in either
format. It also encodes each value that a field can take, once. A kernel then stitches the pieces together.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
import numpy as np
from msgspec import Raw

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.judging.verdicts import DECISIONS, REASONS, Verdicts
from tailsieve.schemas.encoding import Format, encoder
from tailsieve.schemas.events import Evidence, Source, Verdict
from tailsieve.schemas.items import Items
from tailsieve.worker.transports.cells import Cells, stitch
from tailsieve.worker.transports.records import Records

_MARK = b"\0\0hole\0\0"
_EVENTS = ("corrected", "claims", "span", "canonical")
_OPTIONAL = (*Evidence.__struct_fields__[-len(Evidence.__struct_defaults__) :], *_EVENTS)
_HOLES = (
    *("id", "decision", "score", "reason", *Evidence.__struct_fields__, "candidate"),
    *("partition", "offset", "index", *_EVENTS),
)
"""In the order in which they are written."""
_SCORE_STEPS, _EVIDENCE_STEPS = 10_000, 1000
_Column = tuple[Cells, Array | int]


def _json_cells(values: Sequence[object]) -> Cells:
    lines = np.frombuffer(msgspec.json.Encoder().encode_lines(values), np.uint8)
    cells = Cells.in_turn(lines, np.diff(np.flatnonzero(lines == ord("\n")), prepend=-1))
    return cells._replace(lengths=cells.lengths - 1)


class VerdictWriter:
    def __init__(self, output: Format) -> None:
        self._encode, self._is_json = encoder(output), output == "json"
        self._decisions, self._reasons = self._cells(DECISIONS), self._cells(REASONS)
        self._scores = self._cells((np.arange(_SCORE_STEPS + 1) / _SCORE_STEPS).tolist())
        # The last two stand for null and for a field that is left out.
        steps = [*map(self._encode, (np.arange(_EVIDENCE_STEPS + 1) / _EVIDENCE_STEPS).tolist())]
        self._evidence = Cells.of([*steps, self._encode(None), b""])

    def write(self, records: Records, items: Items, verdicts: Verdicts) -> Cells:
        count, rows, outcomes = len(verdicts), np.array(items.rows, np.int64), verdicts.outcomes
        indexes = np.array(
            [index or 0 for index in items.indexes] if any(items.indexes) else np.zeros(count), np.int64
        )
        places = {
            "partition": (np.arange(records.partitions.max(initial=0) + 1), records.partitions[rows]),
            "offset": (records.offsets, rows),
            "index": (np.arange(indexes.max(initial=0) + 1), indexes),
        }
        decimals = {name: (_json_cells(numbers.tolist()), picks) for name, (numbers, picks) in places.items()}
        columns: dict[str, _Column] = {
            **(
                decimals
                if self._is_json
                else {name: (self._cells(own.tolist()), picks) for name, (own, picks) in places.items()}
            ),
            "id": self._ids(records, items, list(decimals.values())),
            "decision": (self._decisions, outcomes["decision"]),
            "score": (self._scores, np.rint(outcomes["score"] * _SCORE_STEPS)),
            "reason": (self._reasons, outcomes["reason"]),
            "candidate": (Cells.of(items.originals), np.arange(count)),
        }
        present = {}
        for name, values in zip(Evidence.__struct_fields__, verdicts.evidence.T, strict=True):
            present[name], null = ~np.isnan(values), _EVIDENCE_STEPS + 1 + (name in _OPTIONAL)
            columns[name] = self._evidence, np.where(present[name], np.rint(values * _EVIDENCE_STEPS), null)
        for name, events in (
            ("corrected", verdicts.corrections(items.candidates)),
            ("claims", verdicts.checked_claims()),
            ("span", verdicts.quoted(items.candidates)),
            ("canonical", verdicts.named()),
        ):
            columns[name] = self._sparse(events, count)
            present[name] = np.asarray(columns[name][1]) > 0

        shapes = sum(present[name].astype(np.int64) << bit for bit, name in enumerate(_OPTIONAL))
        used = np.bincount(shapes) > 0
        templates = [
            self._template(records, verdicts.snapshot, shape) for shape in np.flatnonzero(used).tolist()
        ]
        shapes, parts = (used.cumsum() - 1)[shapes], list[_Column]()
        for hole in (*_HOLES, "end"):
            if any(hole in template for template in templates):
                parts.append((Cells.of([template.get(hole, b"") for template in templates]), shapes))
                parts += [columns[hole]] if hole in columns else []
        return stitch(parts, count) if count else Cells.of([])

    def _cells(self, values: Sequence[object]) -> Cells:
        return _json_cells(values) if self._is_json else Cells.of(list(map(self._encode, values)))

    def _sparse(self, values: Mapping[int, object], count: int) -> tuple[Cells, Array]:
        """A row with no value picks the first cell, which is empty."""
        picks = np.zeros(count, np.int64)
        picks[list(values)] = np.arange(1, len(values) + 1)
        return Cells.joined([Cells.of([b""]), self._cells(list(values.values()))]), picks

    def _ids(self, records: Records, items: Items, places: list[tuple[Cells, Array]]) -> _Column:
        """The candidate's own, or else `TOPIC:PARTITION:OFFSET:INDEX`."""
        count = len(items.candidates)
        topic = f"{records.topic}@{records.topic_id}" if records.topic_id else records.topic
        own, picks = self._sparse(
            {row: each.id for row, each in enumerate(items.candidates) if each.id is not None}, count
        )
        # The library writes a text for each length of the numbers, which shows what goes around them.
        digits = sum(cells.lengths[chosen] + 1 for cells, chosen in places)
        texts = (
            self._encode(topic + "#" * size).rpartition(b"#" * size)
            for size in range(1, np.max(digits, initial=1) + 1)
        )
        before, _, after = map(Cells.of, zip(*texts, strict=True))
        numbers = [part for place in places for part in ((Cells.of([b":"]), 0), place)]
        derived = stitch([(before, digits - 1), *numbers, (after, digits - 1)], count)
        return Cells.joined([derived, own]), np.where(picks > 0, count + picks, np.arange(count))

    def _template(self, records: Records, snapshot: str, shape: int) -> dict[str, bytes]:
        """The bytes before each hole of a verdict that has these optional fields, and before its end."""
        absent = {name for bit, name in enumerate(_OPTIONAL) if not shape >> bit & 1}
        holes: dict[str, Any] = {name: Raw(_MARK) for name in _HOLES if name not in absent}
        names = [*holes, "end"]
        evidence = Evidence(**{name: holes.pop(name) for name in Evidence.__struct_fields__ if name in holes})
        source = Source(
            records.topic, holes.pop("partition"), holes.pop("offset"), holes.pop("index"), records.topic_id
        )
        encoded = self._encode(Verdict(evidence=evidence, snapshot=snapshot, source=source, **holes))
        return dict(zip(names, encoded.split(_MARK), strict=True))
