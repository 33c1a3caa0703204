"""What some records hold, as columns."""

from bisect import bisect_left
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tailsieve.schemas.dead_letter import Cause
from tailsieve.schemas.events import Candidate
from tailsieve.schemas.faults import Fault


class Origin(NamedTuple):
    """An item as it arrived, as in a `Fault`."""

    data: bytes
    place: int | None = None
    shared: bytes | None = None


@dataclass
class Items:
    """The candidates of the first `records` records, in order, and the faults, each with its record's row.

    `originals` has all of each candidate's fields, in the output format, ready to be a verdict's `candidate`.
    `indexes` is its place in its record, or None if it is the record. `data` and `shared` are as in `Fault`.
    """

    records: int = 0
    rows: list[int] = field(default_factory=list)
    indexes: list[int | None] = field(default_factory=list)
    data: list[bytes] = field(default_factory=list)
    shared: list[bytes | None] = field(default_factory=list)
    candidates: list[Candidate] = field(default_factory=list)
    originals: list[bytes] = field(default_factory=list)
    faults: list[tuple[int, Fault]] = field(default_factory=list)
    deletes: list[int] = field(default_factory=list)  # The rows whose envelope holds nothing.

    def _columns(self) -> tuple[list[Any], ...]:
        return self.rows, self.indexes, self.data, self.shared, self.candidates, self.originals

    def fault_at(self, place: int, cause: Cause, detail: str) -> tuple[int, Fault]:
        return self.rows[place], Fault(
            cause, detail, self.data[place], self.indexes[place], self.shared[place]
        )

    def drop(self, places: Collection[int]) -> None:
        for column in self._columns() if places else ():
            column[:] = [cell for place, cell in enumerate(column) if place not in places]

    def refuse(self, faults: dict[int, Fault]) -> None:
        """Each of these records gives one fault, in place of all that it holds."""
        if faults:
            self.drop({place for place, row in enumerate(self.rows) if row in faults})
            self.faults = [each for each in self.faults if each[0] not in faults] + list(faults.items())
            self.sort_faults()

    def sort_faults(self) -> None:
        self.faults.sort(key=lambda each: (each[0], each[1].index or 0))

    def keep_first(self, records: int) -> None:
        if records < self.records:
            count, self.records = bisect_left(self.rows, records), records
            for column in self._columns():
                del column[count:]
            self.faults = [each for each in self.faults if each[0] < records]
            self.deletes = [row for row in self.deletes if row < records]
