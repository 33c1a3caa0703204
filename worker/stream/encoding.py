"""From verdicts and faults to outputs that fit their topics."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from tailsieve.knowledge.judging.verdicts import DECISIONS, Verdicts
from tailsieve.schemas.dead_letter import DeadLetter
from tailsieve.schemas.encoding import Format, content_type, encoder
from tailsieve.schemas.events import Source
from tailsieve.schemas.faults import Fault
from tailsieve.schemas.items import Items
from tailsieve.worker.settings import CHANNELS, Channel
from tailsieve.worker.stream.headers import forwarded
from tailsieve.worker.stream.tally import CHANNEL_OF
from tailsieve.worker.stream.writing import VerdictWriter
from tailsieve.worker.transports.cells import Cells
from tailsieve.worker.transports.headers import NO_HEADERS
from tailsieve.worker.transports.records import Outputs, Records

LETTER_ROOM = 512
"""The least room for a dead letter itself. Below it, the key and headers are left off."""
_CHANNELS = np.array([CHANNELS.index(CHANNEL_OF[decision]) for decision in DECISIONS])
_LETTERS = CHANNELS.index("dead-letters")


class Envelopes(NamedTuple):
    """What the outputs of each record carry besides their value."""

    keys: Cells
    headers: Cells


class OutputEncoder:
    def __init__(self, output: Format) -> None:
        self._encode, self._content_type = encoder(output), content_type(output)
        self._base64 = output == "json"
        self._writer = VerdictWriter(output)
        (self._bare_headers,) = forwarded([NO_HEADERS], self._content_type).tolist()

    def envelopes(self, records: Records, count: int) -> Envelopes:
        return Envelopes(
            Cells.of(records.keys[:count]), forwarded(records.headers[:count], self._content_type)
        )

    def verdicts(self, records: Records, envelopes: Envelopes, items: Items, verdicts: Verdicts) -> Outputs:
        """One for each candidate, whatever its size."""
        rows, channels = np.array(items.rows, np.int64), _CHANNELS[verdicts.outcomes["decision"]]
        values = self._writer.write(records, items, verdicts)
        return Outputs(rows, channels, envelopes.keys.take(rows), values, envelopes.headers.take(rows))

    def letters(
        self, records: Records, envelopes: Envelopes, faults: list[tuple[int, Fault]], room: int
    ) -> Outputs:
        """One for each fault, cut to `room` bytes."""
        rows, values = np.array([row for row, _ in faults], np.int64), []
        keys, headers = (cells.take(rows).tolist() for cells in envelopes)
        for place, (row, fault) in enumerate(faults):
            where = int(records.partitions[row]), int(records.offsets[row]), fault.index or 0
            letter = DeadLetter(
                cause=fault.cause,
                detail=fault.detail,
                source=Source(records.topic, *where, records.topic_id),
                scope="record" if fault.index is None else "item",
                original=fault.data,
                size=len(fault.data),
                truncated=False,
                shared=fault.shared,
            )
            left = room - len(keys[place] or b"") - len(headers[place])
            if len(value := self._encode(letter)) > left:
                if left < LETTER_ROOM:
                    keys[place], headers[place], left = (
                        None,
                        self._bare_headers,
                        room - len(self._bare_headers),
                    )
                value = self._cut(letter, left)
            values.append(value)
        return Outputs(
            rows, np.full(len(rows), _LETTERS), Cells.of(keys), Cells.of(values), Cells.of(headers)
        )

    def _cut(self, letter: DeadLetter, room: int) -> bytes:
        original, letter.truncated, letter.original, letter.shared = letter.original, True, b"", None
        spare = max(0, room - len(self._encode(letter)) - 4)  # A msgpack length can grow by 3 bytes.
        letter.original = original[: spare // 4 * 3 if self._base64 else spare]
        return self._encode(letter)


def too_big(outputs: Outputs, capacity: Mapping[Channel, int]) -> dict[int, str]:
    """The places of the verdicts that their topics would refuse, each with what to say of it."""
    sizes = outputs.keys.sizes + outputs.values.sizes + outputs.headers.sizes
    limits = np.array([capacity[channel] for channel in CHANNELS])[outputs.channels]
    return {
        place: f"The verdict takes {sizes[place]:,} bytes, over the limit of {limits[place]:,}"
        for place in np.flatnonzero(sizes > limits).tolist()
    }
