"""From verdicts and faults to outputs that fit their topics."""

from collections.abc import Mapping, Sequence
from itertools import repeat
from operator import attrgetter

import numpy as np

from tailsieve.schemas.dead_letter import DeadLetter
from tailsieve.schemas.encoding import Format, content_type, encoder
from tailsieve.schemas.events import Source, Verdict
from tailsieve.schemas.faults import Fault
from tailsieve.schemas.items import Items
from tailsieve.worker.settings import CHANNELS, Channel
from tailsieve.worker.stream.headers import forwarded
from tailsieve.worker.stream.tally import CHANNEL_OF
from tailsieve.worker.transports.headers import NO_HEADERS
from tailsieve.worker.transports.records import Outputs, Records, lengths, pick

LETTER_ROOM = 512
"""The least room for a dead letter itself. Below it, the key and headers are left off."""
_PLACE_OF = {decision: CHANNELS.index(channel) for decision, channel in CHANNEL_OF.items()}
_LETTERS = CHANNELS.index("dead-letters")


class OutputEncoder:
    def __init__(self, output: Format) -> None:
        self._encode, self._content_type = encoder(output), content_type(output)
        self._base64 = output == "json"
        (self._bare_headers,) = self.headers([NO_HEADERS])

    def headers(self, of_records: Sequence[bytes]) -> list[bytes]:
        return forwarded(of_records, self._content_type)

    def verdicts(
        self, records: Records, headers: list[bytes], items: Items, verdicts: list[Verdict]
    ) -> Outputs:
        """One for each candidate, whatever its size."""
        rows = np.array(items.rows, np.int64)
        places = records.partitions[rows].tolist(), records.offsets[rows].tolist()
        indexes = [index or 0 for index in items.indexes]
        sources = map(Source, repeat(records.topic), *places, indexes, repeat(records.topic_id))
        topic = f"{records.topic}@{records.topic_id}" if records.topic_id else records.topic
        for verdict, original, source in zip(verdicts, items.originals, sources, strict=True):
            verdict.candidate, verdict.source = original, source
            if verdict.id is None:
                verdict.id = f"{topic}:{source.partition}:{source.offset}:{source.index}"
        channels = np.array(list(map(_PLACE_OF.__getitem__, map(attrgetter("decision"), verdicts))), np.int64)
        values = list(map(self._encode, verdicts))
        return Outputs(rows, channels, pick(records.keys, rows), values, pick(headers, rows))

    def letters(
        self, records: Records, headers: list[bytes], faults: list[tuple[int, Fault]], room: int
    ) -> Outputs:
        """One for each fault, cut to `room` bytes."""
        rows = np.array([row for row, _ in faults], np.int64)
        letters = Outputs(
            rows, np.full(len(rows), _LETTERS), pick(records.keys, rows), [], pick(headers, rows)
        )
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
            left = room - len(letters.keys[place] or b"") - len(letters.headers[place])
            if len(value := self._encode(letter)) > left:
                if left < LETTER_ROOM:
                    letters.keys[place], letters.headers[place] = None, self._bare_headers
                    left = room - len(self._bare_headers)
                value = self._cut(letter, left)
            letters.values.append(value)
        return letters

    def _cut(self, letter: DeadLetter, room: int) -> bytes:
        original, letter.truncated, letter.original, letter.shared = letter.original, True, b"", None
        spare = max(0, room - len(self._encode(letter)) - 4)  # A msgpack length can grow by 3 bytes.
        letter.original = original[: spare // 4 * 3 if self._base64 else spare]
        return self._encode(letter)


def too_big(outputs: Outputs, capacity: Mapping[Channel, int]) -> dict[int, str]:
    """The places of the verdicts that their topics would refuse, each with what to say of it."""
    sizes = lengths(outputs.keys) + lengths(outputs.values) + lengths(outputs.headers)
    limits = np.array([capacity[channel] for channel in CHANNELS])[outputs.channels]
    return {
        place: f"The verdict takes {sizes[place]:,} bytes, over the limit of {limits[place]:,}"
        for place in np.flatnonzero(sizes > limits).tolist()
    }
