"""Wikidata's JSON dump: an entity on each line, in an array or not."""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Raw, Struct

from tailsieve.knowledge.sources.graph.statements import ALIAS, ENTITY, LABEL, PROPERTY, Reading, Statement
from tailsieve.knowledge.sources.lines import BadLine, read_lines

log = logging.getLogger(__name__)

_END_TIME, _MONTH_PRECISION = "P582", 10
_UNITS = {
    "Q11573": "m", "Q828224": "km", "Q174728": "cm", "Q174789": "mm", "Q3710": "ft", "Q253276": "mi",
    "Q218593": "inch", "Q25343": "m2", "Q712226": "km2", "Q35852": "ha", "Q11570": "kg", "Q41803": "g",
    "Q191118": "tonne", "Q11574": "second", "Q7727": "minute", "Q25235": "hour", "Q573": "day",
    "Q577": "year", "Q11229": "%", "Q4917": "USD", "Q4916": "EUR", "Q25224": "GBP", "Q8146": "JPY",
}  # fmt: skip
_Empty = tuple[()]  # Some dumps write an empty map as an array.


class _Term(Struct):
    value: str


class _Value(Struct):
    type: str
    value: Any


class _Snak(Struct):
    datavalue: _Value | None = None


class _Claim(Struct):
    mainsnak: _Snak
    rank: str = "normal"
    qualifiers: dict[str, Raw] | _Empty = ()


class _Entity(Struct):
    id: str
    labels: dict[str, _Term] | _Empty = ()
    aliases: dict[str, list[_Term]] | _Empty = ()
    claims: dict[str, list[_Claim]] | _Empty = ()


def _iri(id: str) -> str:
    return (PROPERTY if id.startswith("P") else ENTITY) + id


def _date(time: str, precision: int) -> str:
    year, month, day = time[1:].partition("T")[0].split("-")
    if time.startswith("-"):
        return f"{int(year)} BC"
    return "-".join([f"{int(year):04}", month, day][: min(max(precision - _MONTH_PRECISION + 2, 1), 3)])


def _object(kind: str, value: Any) -> str:
    match kind:
        case "wikibase-entityid":
            return _iri(value.get("id") or f"{'QP'[value['entity-type'] == 'property']}{value['numeric-id']}")
        case "time":
            return _date(value["time"], value["precision"])
        case "quantity":
            unit = _UNITS.get(value["unit"].rpartition("/")[2], "")
            return f"{value['amount'].removeprefix('+')} {unit}".strip()
        case "monolingualtext":
            return str(value["text"])
        case "globecoordinate":
            return f"{value['latitude']}, {value['longitude']}"
    return str(value)


def _statements(entity: _Entity, reading: Reading) -> Iterator[Statement]:
    subject, labels, aliases = _iri(entity.id), dict(entity.labels), dict(entity.aliases)
    own = [labels[tag].value for tag in (reading.language, "mul") if tag in labels]
    yield from ((subject, LABEL, name, False) for name in own[:1])
    others = (term.value for tag in (reading.language, "mul") for term in aliases.get(tag, ()))
    yield from ((subject, ALIAS, name, False) for name in (*own[1:], *others))
    for relation, claims in dict(entity.claims).items():
        for claim in claims:
            if claim.rank == "deprecated":
                reading.left_out["deprecated"] += 1
            elif not (data := claim.mainsnak.datavalue):
                reading.left_out["with no value or an unknown one"] += 1
            elif data.type == "monolingualtext" and not reading.speaks(data.value["language"]):
                reading.left_out["in other languages (see --language)"] += 1
            else:
                yield subject, _iri(relation), _object(data.type, data.value), _END_TIME in claim.qualifiers


def read_wikidata(path: Path, reading: Reading) -> Iterator[Statement]:
    decode, is_open = msgspec.json.Decoder(_Entity).decode, False
    for number, line in enumerate(read_lines(path), 1):
        text = line.strip().removesuffix(",")
        is_open = (is_open or text.startswith("[")) and not text.endswith("]")
        if text := text.removeprefix("[").removesuffix("]"):
            try:
                yield from _statements(decode(text), reading)
            except (msgspec.DecodeError, ValueError, LookupError, TypeError, AttributeError) as error:
                raise BadLine(path, number, f"it is not one whole Wikidata entity ({error})") from error
    if is_open:
        log.warning("%s: its array is never closed, so it may be only the start of a dump.", path)
