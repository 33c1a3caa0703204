"""Seeded fuzzing: any bytes give candidates or faults, and input past a limit is refused within a cap."""

import json
import random
import subprocess
import sys
from pathlib import Path

import msgpack
import msgspec
import pytest

from tailsieve.schemas.dead_letter import DeadLetter
from tailsieve.schemas.dialect import Dialect
from tailsieve.schemas.events import Verdict
from tailsieve.schemas.extractors import SHAPES
from tailsieve.worker.settings import CHANNELS, BatchLimit
from tailsieve.worker.stream.batch import Sieve
from tailsieve.worker.transports.records import Records
from tests.fixtures.decoding import Item, OneByOne
from tests.fixtures.records import RECORDS

ROUNDS = 1500
DIALECTS = [
    *map(Dialect, SHAPES),
    Dialect(fields=("candidates=relationships", "subject=source.id", "relation:=isA", "object=0")),
    Dialect("rebel", ("candidates=0", "id=head", "sentence=source.page_content")),
]
KEYS = [
    "subject",
    "object",
    "id",
    "negated",
    "sentence",
    "confidence",
    "subject_type",
    "source",
    "triples",
    "0",
]
VALUES = [
    None,
    True,
    0,
    -1,
    2**63,
    2**70,
    1e308,
    float("nan"),
    "",
    " ",
    "\0",
    "\ud83d",
    "é",
    "Node",
    "isA",
    [],
    {},
]
VALUES += [[None], [[]], {"id": {}}, ["a", "b", "c"], "x" * 1001, b"\xff", {1: 2}, msgpack.ExtType(3, b"x")]


def mutated(rng, value):
    """The value with one thing in it replaced, dropped or added."""
    if not isinstance(value, dict | list) or not value or rng.random() < 0.12:
        return rng.choice(VALUES)
    copy, draw = value.copy(), rng.random()
    place = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if draw < 0.1:
        del copy[place]
    elif draw < 0.3 and isinstance(copy, dict):
        copy[rng.choice(KEYS)] = rng.choice(VALUES)
    else:
        copy[place] = mutated(rng, value[place])
    return copy


def damaged_record(rng, name):
    own = [record for shape, record in RECORDS.values() if shape == name or rng.random() < 0.05]
    value = rng.choice(own)
    if isinstance(value, dict) and "source" in value:
        value = {**value, "source": {"page_content": "Text.", "metadata": {"page": 4}}}
    for _ in range(rng.randrange(4)):
        value = mutated(rng, value)
    try:
        data = msgpack.packb(value, unicode_errors="surrogatepass") if rng.random() < 0.4 else None
    except OverflowError:
        data = None
    data = data or json.dumps(value, default=repr).encode()
    if rng.random() < 0.25:
        at = rng.randrange(len(data))
        data = data[:at] + rng.randbytes(rng.randrange(3)) + data[at + rng.randrange(3) :]
    return data


@pytest.mark.parametrize("output", ["json", "msgpack"])
@pytest.mark.parametrize("dialect", DIALECTS, ids=lambda dialect: dialect.format)
def test_every_record_is_accounted_for_in_readable_events(dialect, output, validator):
    rng = random.Random(f"{dialect}{output}")
    records = Records.of("t", range(ROUNDS), [damaged_record(rng, dialect.format) for _ in range(ROUNDS)])
    decoder = OneByOne(output, dialect)
    batch = Sieve(validator, output, dialect).sift(records, BatchLimit(seconds=600))
    places = []
    for channel, value in zip(batch.outputs.channels, batch.outputs.values.tolist(), strict=True):
        kind = DeadLetter if CHANNELS[channel] == "dead-letters" else RawVerdict
        event = getattr(msgspec, output).decode(value, type=kind)
        places.append((event.source.offset, event.source.index))
        if kind is DeadLetter and event.scope == "record":
            assert event.original == records.values[event.source.offset]
        elif kind is DeadLetter:
            assert decoder.item(event.original, event.source.index, event.shared).index == places[-1][1]
        else:
            [plain] = OneByOne(output).entries(bytes(event.candidate))
            assert isinstance(plain, Item)
    assert len(places) == len(set(places)) and {offset for offset, _ in places} == set(range(ROUNDS))
    assert len(batch.tally.dead_letters) > 3 and (batch.tally.verdicts or dialect.fields)


@pytest.mark.parametrize("output", ["json", "msgpack"])
@pytest.mark.parametrize("dialect", DIALECTS[:2], ids=lambda dialect: dialect.format)
def test_a_record_is_read_alike_in_any_company(dialect, output):
    rng, decoder = random.Random(output), OneByOne(output, dialect)
    plain = json.dumps(RECORDS["plain"][1][0]).encode()
    for _ in range(300):
        values = [plain if rng.random() < 0.6 else damaged_record(rng, dialect.format) for _ in range(5)]
        together, alone = decoder.decode(values), [decoder.decode([value]) for value in values]
        assert together.faults == [(row, each) for row, own in enumerate(alone) for _, each in own.faults]
        assert together.originals == [each for own in alone for each in own.originals]
        assert together.rows == [row for row, own in enumerate(alone) for _ in own.rows]


class RawVerdict(Verdict):
    candidate: msgspec.Raw


def oversized():
    """Records of about a megabyte that would cost far more if a limit gave way."""
    triple, million = b'["a","b","c"]', 10**6
    listing = b'{"sentence":"%b","triples":[%b]}'
    yield b"[" * million
    yield b"[" * 10_000 + b"]" * 10_000
    yield b'{"a":' * 100_000 + b"0" + b"}" * 100_000
    yield b"\x91" * million + b"\x00"
    yield b"\xdd\x00\x0f\x00\x00" * 200_000
    yield b"\x81\xa1a" + b"\xdd\xff\xff\xff\xff" * 1000
    yield b"\x82\xa7subject\x01\xa1a" + b"\xdd\x00\x0f\x00\x00" * 200_000
    yield b'["' + b'\\"' * (million // 2)
    yield b'{"subject":' + b"9" * million + b"}"
    yield b"[" + b"0," * (million // 2) + b"NaN]"
    yield listing % (b"", b",".join([triple] * 70_000))
    yield listing % (b"x" * 500_000, b",".join([triple] * 10_000))
    yield b'{"docId":"%b","sentences":[%b]}' % (b"x" * 500_000, b",".join([b'{"openie":[0]}'] * 10_000))


def refuse_all():
    for dialect in DIALECTS:
        for record in oversized():
            [fault] = OneByOne("json", dialect).entries(record)
            assert fault.data == record


def test_limits_hold_under_a_cap_on_memory_and_time():
    """The caps are far above the need. They only turn a blow-up into a failure."""
    program = (
        "import resource; from tests.schemas.test_fuzz import refuse_all;"
        "used = int(open('/proc/self/statm').read().split()[0]) * resource.getpagesize();"
        "resource.setrlimit(resource.RLIMIT_AS, (used + 2**28,) * 2);"
        "resource.setrlimit(resource.RLIMIT_CPU, (120, 120)); refuse_all()"
    )
    subprocess.run([sys.executable, "-c", program], cwd=Path(__file__).parents[2], check=True)
