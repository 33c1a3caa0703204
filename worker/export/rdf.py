"""N-Triples, with each fact's provenance on its reification."""

import re
from collections.abc import Iterator
from functools import lru_cache, partial
from pathlib import Path
from urllib.parse import quote

from pyoxigraph import Literal, NamedNode

from tailsieve.schemas.errors import TailsieveError
from tailsieve.schemas.events import PROVENANCE
from tailsieve.worker.export.facts import Fact, Term
from tailsieve.worker.export.files import Entry, FileSink, digest

_RDF, _XSD = "http://www.w3.org/1999/02/22-rdf-syntax-ns#", "http://www.w3.org/2001/XMLSchema#"
_TYPE, _LABEL = f"<{_RDF}type>", "<http://www.w3.org/2000/01/rdf-schema#label>"
_VALUE = re.compile(
    r"(?P<integer>-?(?:0|[1-9]\d{0,13}))|(?P<decimal>-?\d+\.\d+)|(?P<date>\d{4}-(?:0[1-9]|1[0-2])-[0-3]\d)",
    re.ASCII,
)


@lru_cache(maxsize=65536)
def _node(term: Term, base: str) -> str:
    """A graph's IRI may hold what the standard forbids, and is then escaped."""
    for iri in (term.iri, quote(term.iri, "%/:?#@!$&'()*+,;=")) if term.iri else ():
        try:
            return str(NamedNode(iri))
        except ValueError:
            continue
    return str(NamedNode(base + quote(term.id, safe="")))


def _label(node: str, name: str) -> bytes:
    return f"{node} {_LABEL} {Literal(name)} .\n".encode()


def _statement(triple: tuple[str, str, str], fact: Fact) -> bytes:
    about = f"<{PROVENANCE}{digest(triple).hex()}>"
    said = {
        f"{_RDF}type": f"<{_RDF}Statement>",
        **dict(zip((f"{_RDF}subject", f"{_RDF}predicate", f"{_RDF}object"), triple, strict=True)),
        f"{PROVENANCE}score": Literal(fact.score),
        f"{PROVENANCE}snapshot": Literal(fact.snapshot),
        f"{PROVENANCE}source": Literal(fact.source),
    }
    return "".join(
        [f"{' '.join(triple)} .\n", *(f"{about} <{name}> {value} .\n" for name, value in said.items())]
    ).encode()


def _entries(base: str, fact: Fact) -> Iterator[Entry]:
    nodes = [
        _node(term, base + kind)
        for term, kind in zip(fact[:3], ("thing/", "relation/", "thing/"), strict=True)
    ]
    named = dict(zip(nodes, (term.name for term in fact[:3]), strict=True))
    if fact.relation == Term("isA"):
        del named[nodes[1]]
        nodes[1] = _TYPE
    elif not fact.object.iri and (value := _VALUE.fullmatch(fact.object.name)):
        named = {node: name for node, name in named.items() if node in nodes[:2]}
        nodes[2] = str(Literal(value[0], datatype=NamedNode(f"{_XSD}{value.lastgroup}")))
    yield from (Entry((node,), 0, partial(_label, node, name)) for node, name in named.items())
    triple = nodes[0], nodes[1], nodes[2]
    yield Entry(triple, 0, partial(_statement, triple, fact), is_fact=True)


def ntriples_sink(out: Path, base: str) -> FileSink:
    try:
        NamedNode(base)
    except ValueError as error:
        raise TailsieveError(f"--base-iri {base} is no IRI ({error}).") from error
    return FileSink(out.with_name(f".{out.name}.state"), {out: b""}, partial(_entries, base))
