"""`--input-format` and `--field`: how an extractor's records become plain candidates."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from tailsieve.schemas.checks import TERMS
from tailsieve.schemas.errors import TailsieveError
from tailsieve.schemas.events import Candidate
from tailsieve.schemas.extractors import (
    MISSING,
    OWN,
    SHAPES,
    Fields,
    Fixed,
    Layout,
    finder,
    look_up,
    source_text,
)
from tailsieve.schemas.faults import RefusalError
from tailsieve.schemas.wrappers import ENVELOPES, envelope_advice, load_values, opened

REVERB = "reverb"  # A table, which its reader turns into plain candidates.
FORMATS = (*SHAPES, REVERB)
_LIST, _TYPES = "candidates", ("subject_type", "object_type")
_DOCUMENTS_SAMPLED = 20
_NO_TERMS = dict.fromkeys(TERMS)


@dataclass(frozen=True)
class Dialect:
    """The options as they were given. Each of `fields` is `NAME=PATH` or `NAME:=TEXT`."""

    format: str = OWN
    fields: tuple[str, ...] = ()
    envelope: str | None = None

    def __post_init__(self) -> None:
        if self.format not in FORMATS:
            raise TailsieveError(
                f"--input-format {self.format!r} is not known. Give one of {', '.join(FORMATS)}, "
                "or map your own shape with --field."
            )
        if self.envelope and self.envelope not in ENVELOPES:
            raise TailsieveError(
                f"--envelope {self.envelope!r} is not known. Give one of {', '.join(ENVELOPES)}."
            )
        self.paths()

    @property
    def is_plain(self) -> bool:
        return self.format in (OWN, REVERB) and not (self.fields or self.envelope)

    def paths(self) -> dict[str, str | Fixed]:
        paths: dict[str, str | Fixed] = {}
        for field in self.fields:
            given, _, path = (part.strip() for part in field.partition("="))
            name, is_fixed = given.removesuffix(":").strip().lower(), given.endswith(":")
            if not path or name not in (*Candidate.__struct_fields__, *(() if is_fixed else [_LIST])):
                raise TailsieveError(
                    f"--field {field!r}: write NAME=PATH, as in subject=head.text, or NAME:=TEXT for a fixed "
                    f"value. The names are {', '.join(Candidate.__struct_fields__)}, and {_LIST} for a list."
                )
            if name in paths:
                raise TailsieveError(f"--field names `{name}` twice. Drop one.")
            paths[name] = Fixed(path) if is_fixed else path
        return paths


class Document(NamedTuple):
    """Some triples, and the fields that they take from around them."""

    items: list[Any]
    shared: Fields


class _Field(NamedTuple):
    """How one of a candidate's fields is read from a triple."""

    name: str
    path: str | Fixed
    find: Callable[[Any], Any]
    is_mapped: bool
    is_type: bool


def _documents(record: Any) -> list[Any]:
    """An array holds documents, unless it is itself `[subject, relation, object]`."""
    if not isinstance(record, list):
        return [record]
    is_flat = bool(record) and not any(isinstance(each, list | dict) for each in record)
    first, middle, last = record if len(record) == 3 else (None, None, None)
    has_verb = isinstance(middle, str) and not all(isinstance(end, list | dict) for end in (first, last))
    joins_nodes = look_up(middle, "source_id") is not MISSING and look_up(first, "name") is not MISSING
    return [record] if is_flat or has_verb or joins_nodes else record


class Translator:
    """Works on parsed records, and leaves the checking of types and limits to the decoder."""

    def __init__(self, dialect: Dialect) -> None:
        self._format, self._paths, self._envelope = dialect.format, dialect.paths(), dialect.envelope
        shape, listed = SHAPES.get(dialect.format, SHAPES[OWN]), self._paths.pop(_LIST, None)
        self._shape = shape._replace(
            layouts=[{**layout, **self._paths} for layout in shape.layouts],
            listed=listed if isinstance(listed, str) else shape.listed,
        )
        self._plans = list(map(self._plan, self._shape.layouts))

    def _plan(self, layout: Layout) -> list[_Field]:
        """The terms come first."""
        types = (*_TYPES, "object") if isinstance(layout["relation"], Fixed) else _TYPES
        return [
            _Field(name, path, finder(path), name in self._paths, name in types and bool(self._shape.types))
            for name, path in layout.items()
        ]

    def _plan_of(self, item: Any) -> list[_Field]:
        """The first whose terms it has, or else the nearest."""
        for plan in self._plans:
            if len(self._plans) == 1 or (
                plan[0].find(item) is not MISSING
                and plan[1].find(item) is not MISSING
                and plan[2].find(item) is not MISSING
            ):
                return plan
        return self._plans[self._shape.nearest_layout(item)]

    def columns(self) -> list[tuple[str, ...]]:
        """The sets of columns of which a table must have one."""
        paths = ([layout[term] for term in TERMS] for layout in self._shape.layouts)
        return [tuple(path for path in own if isinstance(path, str)) for own in paths]

    def other_columns(self) -> list[str]:
        paths = (path for layout in self._shape.layouts for path in layout.values())
        return [*(path for path in paths if isinstance(path, str)), *self._shape.texts]

    def column_of(self, name: str) -> str:
        return path if isinstance(path := self._paths.get(name), str) else name

    def load(self, record: bytes) -> Any:
        """Without its wrappers, and with several values as one array. `MISSING` for a delete."""
        values = load_values(record) if record.strip() else []
        if self._envelope and values and not (values := opened(values, self._envelope)):
            return MISSING
        return values[0] if len(values) == 1 else [each for value in values for each in _documents(value)]

    def split(self, record: Any) -> Iterator[Document]:
        shape = self._shape
        if shape.only_listed and not any(map(shape.fits, _documents(record))):
            raise RefusalError("invalid_candidate", f"Expected {shape.title}, but found no `{shape.listed}`")
        for whole in _documents(record):
            for document in shape.subdivide(whole):
                if shape.listed is None or not shape.lists(document):
                    yield Document([document], {})
                elif items := [*(look_up(document, shape.listed) or ()), *shape.further(document)]:
                    yield Document(items, self._shared(document, shape.listed))

    def _shared(self, document: Any, listed: str) -> Fields:
        bulk = (listed, listed.partition(".")[0])
        rest = {k: v for k, v in document.items() if k not in bulk} if isinstance(document, dict) else {}
        mapped = {name: look_up(document, path) for name, path in self._paths.items()}
        found = {name: value for name, value in mapped.items() if value is not MISSING}
        unused = {k: v for k, v in rest.items() if k not in {self._paths[name] for name in found}}
        return {k: v for k, v in self._shape.share(unused).items() if k not in self._paths} | found

    def read(self, item: Any, shared: Fields) -> Fields:
        """The item's own fields, and a plain candidate's. One that is displaced becomes `original_NAME`."""
        if isinstance(item, dict):
            own = item
        elif isinstance(item, list) and (len(item) == len(TERMS) or self._paths):
            own = {}
        else:
            raise RefusalError("invalid_candidate", "Expected an object, or an array of three terms")
        fields = {**_NO_TERMS, **source_text(own, *self._shape.texts)} if self._shape.texts else {**_NO_TERMS}
        fields |= shared
        fields |= own
        for name in shared.keys() & own.keys() if shared else ():
            fields[name] = shared[name] if own[name] is None else own[name]
        for name, path, find, is_mapped, is_type in self._plan_of(item):
            if (value := find(item)) is MISSING or value is None:
                value = shared.get(name) if is_mapped else None
            if is_type and isinstance(value, str):
                value = self._shape.types.get(value.strip("<>").lower(), value)
            if value is None and name in _NO_TERMS:
                raise RefusalError(
                    "invalid_candidate", f"The {name} is missing: there is nothing at `{path}`"
                )
            # A denial anywhere stands.
            if (value is not None or is_mapped) and not (name == "negated" and fields.get(name) is True):
                if name in own and own[name] != value:
                    fields[f"original_{name}"] = own[name]
                fields[name] = value
        return fields

    def advice(self, record: Any, *, is_item: bool) -> str | None:
        """What to do about a record, or an item of one, that has some other known shape."""
        documents = _documents(record)[:_DOCUMENTS_SAMPLED]
        if any(
            look_up(each, "lc") is not MISSING and look_up(each, "repr") is not MISSING for each in documents
        ):
            return "This is LangChain's dumps(), which holds only a repr. Send document.model_dump_json()"
        if any(map(self._shape.is_triple if is_item else self._shape.fits, documents)):
            return None
        if advice := next(filter(None, map(envelope_advice, documents)), None):
            return advice
        for name, shape in SHAPES.items():
            if any(map(shape.fits, documents)) and (name != self._format or self._paths):
                remedy = f"Give --input-format {name}{', and no --field' if self._paths else ''}"
                return f"This has the shape of {shape.title}. {remedy}"
        return None
