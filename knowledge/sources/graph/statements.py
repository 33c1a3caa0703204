"""What every reader of a graph gives, and the vocabulary that has a meaning of its own."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice

import pyarrow as pa

RDF, RDFS = "http://www.w3.org/1999/02/22-rdf-syntax-ns#", "http://www.w3.org/2000/01/rdf-schema#"
OWL, SKOS = "http://www.w3.org/2002/07/owl#", "http://www.w3.org/2004/02/skos/core#"
ENTITY, PROPERTY = "http://www.wikidata.org/entity/", "http://www.wikidata.org/prop/direct/"
TYPE, SUBCLASS, LABEL, ALIAS = f"{RDF}type", f"{RDFS}subClassOf", f"{RDFS}label", f"{SKOS}altLabel"
BLANK = "_:"  # Starts the id of a node that is not called by it.
STATEMENTS = pa.schema(
    {"subject": pa.string(), "predicate": pa.string(), "object": pa.string(), "ended": pa.bool_()}
)
Statement = tuple[str, str, str, bool]
"""An object is an id or a literal's text. `ended`: the statement held once, and has an end date."""
AT_ONCE = 100_000
_PREFIXES = {"rdf": RDF, "rdfs": RDFS, "owl": OWL, "skos": SKOS}


@dataclass
class Reading:
    """What the files of one build share. `left_out` counts a file's statements by why."""

    language: str = "en"
    files: int = 0
    left_out: Counter[str] = field(default_factory=Counter)
    # A Neo4j export may span files, nodes first. Another starts with the next node after a relationship.
    exports: int = 0
    has_relationships: bool = False

    def speaks(self, tag: str) -> bool:
        """`en` takes `en-GB` too. `mul` is Wikidata's tag for a name that all languages share."""
        return tag == "mul" or f"{tag.lower()}-".startswith(f"{self.language}-")


def expanded(name: str) -> str:
    """`rdfs:label` in a table is the IRI."""
    prefix, _, rest = name.partition(":")
    return _PREFIXES[prefix] + rest if rest and prefix in _PREFIXES else name


def in_batches(statements: Iterable[Statement]) -> Iterator[pa.Table]:
    rest = iter(statements)
    while batch := list(islice(rest, AT_ONCE)):
        yield pa.table(list(zip(*batch, strict=True)), schema=STATEMENTS)
