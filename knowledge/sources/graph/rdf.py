"""RDF in any of its syntaxes. The parser has no network code: a remote JSON-LD context is an error."""

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from pyoxigraph import BlankNode, Literal, NamedNode, RdfFormat, parse

from tailsieve.knowledge.sources.graph.statements import BLANK, ENTITY, PROPERTY, RDF, Reading, Statement
from tailsieve.knowledge.sources.lines import BadLine, opened
from tailsieve.knowledge.tables.catalogue import spoken
from tailsieve.knowledge.text.quantities import read_value
from tailsieve.schemas.errors import TailsieveError
from tailsieve.schemas.events import PROVENANCE

SYNTAXES = {
    ".nt": RdfFormat.N_TRIPLES,
    ".nq": RdfFormat.N_QUADS,
    ".ttl": RdfFormat.TURTLE,
    ".n3": RdfFormat.TURTLE,
    ".trig": RdfFormat.TRIG,
    ".rdf": RdfFormat.RDF_XML,
    ".xml": RdfFormat.RDF_XML,
    ".jsonld": RdfFormat.JSON_LD,
}
_OF_STATEMENTS = (f"{RDF}subject", f"{RDF}predicate", f"{RDF}object", f"{RDF}reifies", PROVENANCE)
_XSD = "http://www.w3.org/2001/XMLSchema#"
_DAY = re.compile(r"\d{4}(-\d\d){0,2}(?=T|Z|[-+]\d\d:|$)")


@lru_cache(maxsize=1024)
def _unit_of(datatype: str) -> str:
    """DBpedia gives a unit as a datatype, such as `squareKilometre` or `usDollar`."""
    unit = f" {spoken(datatype).removeprefix('us ')}"
    return unit if read_value(f"2{unit}") else ""


def _text_of(literal: Literal) -> str:
    text, datatype = literal.value.strip(), literal.datatype.value
    if not datatype.startswith(_XSD):
        return text + _unit_of(datatype)
    day = datatype.startswith(("date", "gYear"), len(_XSD)) and _DAY.match(text)
    return day[0] if day else text


def _id_of(term: object, scope: str) -> str | None:
    if isinstance(term, NamedNode):  # Wikidata labels a property under another IRI than it uses it by.
        return PROPERTY + iri.removeprefix(ENTITY) if (iri := term.value).startswith(f"{ENTITY}P") else iri
    if isinstance(term, BlankNode):
        return scope + term.value
    return _text_of(term) if isinstance(term, Literal) else None


def read_rdf(path: Path, suffix: str, reading: Reading) -> Iterator[Statement]:
    scope, numbers = f"{BLANK}{reading.files}/", dict[str, str]()

    def stable(id: str) -> str:
        """The parser names an anonymous node at random, which would change the snapshot's id."""
        is_drawn = id.startswith(scope) and len(id) > len(scope) + 24
        return numbers.setdefault(id, f"{scope}#{len(numbers)}") if is_drawn else id

    with opened(path) as file:
        if file.peek(3).startswith(b"\xef\xbb\xbf"):
            file.read(3)
        try:
            # Lenient, since real dumps have IRIs with characters that the standard forbids.
            for quad in parse(file, SYNTAXES[suffix], base_iri="file:///", lenient=True):
                term, predicate = quad.object, quad.predicate.value
                subject, object = _id_of(quad.subject, scope), _id_of(term, scope)
                if subject is None or object is None or predicate.startswith(_OF_STATEMENTS):
                    reading.left_out["about other statements"] += 1
                elif isinstance(term, Literal) and (tag := term.language) and not reading.speaks(tag):
                    reading.left_out["in other languages (see --language)"] += 1
                else:
                    yield stable(subject), predicate, stable(object), False
        except SyntaxError as error:
            cause = re.sub(r"^Parser error (at|between) line [^:]*: ", "", str(error.msg))
            if "remote context" in cause:
                cause = "its context is remote, and nothing is ever fetched. Put the context into the file"
            if error.lineno:
                raise BadLine(path, error.lineno, cause) from error
            raise TailsieveError(f"{path}, near byte {file.tell():,}: {cause.rstrip('.')}.") from error
