"""What each predicate of a graph is for, and what the graph declares of its relations and classes."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import permutations
from typing import NamedTuple
from urllib.parse import unquote

from tailsieve.knowledge.sources.graph.statements import (
    ALIAS,
    BLANK,
    LABEL,
    OWL,
    RDF,
    RDFS,
    SKOS,
    TYPE,
    expanded,
)
from tailsieve.knowledge.tables.catalogue import Catalogue, Special, spoken
from tailsieve.knowledge.tables.graph import GraphRelation
from tailsieve.knowledge.tables.graph_names import is_mutual, relation_key, synonym_groups
from tailsieve.knowledge.tables.network import FIRST_RELATION, INSTANCE_OF, KIND_OF

IRI = re.compile(r"(?:[a-z][\w+.-]*://|urn:)\S+", re.IGNORECASE)
OWN_LABEL, OTHER_NAME = range(2)  # The ranks of names.
NAMING = {
    LABEL: OWN_LABEL,
    f"{SKOS}prefLabel": OWN_LABEL,
    ALIAS: OTHER_NAME,
    f"{SKOS}hiddenLabel": OTHER_NAME,
}
_DOMAIN, _RANGE, _INVERSE, _DISJOINT = (
    f"{RDFS}domain",
    f"{RDFS}range",
    f"{OWL}inverseOf",
    f"{OWL}disjointWith",
)
_FIRST, _REST, _UNION, _MEMBERS = f"{RDF}first", f"{RDF}rest", f"{OWL}unionOf", f"{OWL}members"
DECLARING = {_DOMAIN, _RANGE, _INVERSE, _DISJOINT, _FIRST, _REST, _UNION, _MEMBERS}
_FUNCTIONAL = (f"{OWL}FunctionalProperty", f"{OWL}InverseFunctionalProperty")
_SYMMETRIC, _ALL_DISJOINT = f"{OWL}SymmetricProperty", f"{OWL}AllDisjointClasses"
DECLARED_TYPES = (*_FUNCTIONAL, _SYMMETRIC, _ALL_DISJOINT)
META = (OWL, RDF, RDFS, "http://www.w3.org/2001/XMLSchema#", "owl:", "rdf:", "rdfs:", "xsd:")
"""How the classes start that say nothing of a thing, as `owl:Thing` does not."""
_TAXONOMIC = {
    f"{SKOS}broader": 0,
    f"{SKOS}broaderTransitive": 0,
    f"{SKOS}narrower": 1,
    f"{SKOS}narrowerTransitive": 1,
}
_OF_INSTANCES = {"type", "instanceof", "rdftype", "p31"}
_MAY_NAME = {"name", "label", "alias", "aliases", "alternatename", "alsoknownas", "aka", "synonym"}
_NEARLY_DISTINCT = 0.8


class Use(NamedTuple):
    """`role` is that of the predicate's subjects, or -1. `rank` is that of the name that it gives, or -1."""

    predicate: str
    role: int
    rank: int


class Usage(NamedTuple):
    statements: int
    objects: int


@dataclass
class Vocabulary:
    relations: list[GraphRelation]
    uses: list[Use] = field(default_factory=list)
    single: set[int] = field(default_factory=set)  # Roles.
    mutual: set[int] = field(default_factory=set)  # Relations.
    classes: list[tuple[int, str]] = field(default_factory=list)  # A role, and a class's id.
    disjoint: list[tuple[str, str]] = field(default_factory=list)


def local_name(id: str) -> str:
    """What an IRI ends with. A name of DBpedia's may hold a slash, as AC/DC does."""
    if not IRI.fullmatch(id):
        return id
    last = id.partition("/resource/")[2] or re.split("[/#]" if "//" in id else ":", id.rstrip("/#"))[-1]
    return unquote(last).replace("_", " ").strip() or id


class _Declarations:
    def __init__(self, statements: Iterable[tuple[str, str, str]]) -> None:
        self._objects = defaultdict[tuple[str, str], list[str]](list)
        for subject, predicate, object in sorted(statements):
            self._objects[subject, expanded(predicate)].append(object)

    def of(self, subject: str, *predicates: str) -> list[str]:
        return [each for predicate in predicates for each in self._objects.get((subject, predicate), ())]

    def pairs(self, predicate: str) -> list[tuple[str, str]]:
        return [
            (one, other)
            for (one, own), others in self._objects.items()
            if own == predicate
            for other in others
        ]

    def listed(self, subject: str, predicate: str) -> Iterator[str]:
        cells = self.of(subject, predicate)
        for cell in cells:
            yield from self.of(cell, _FIRST)
            cells += [each for each in self.of(cell, _REST) if each not in cells]

    def typed(self, subject: str, kind: str) -> bool:
        return kind in map(expanded, self.of(subject, TYPE))

    def names(self, predicate: str) -> list[str]:
        """The usual one first."""
        local = local_name(predicate)
        listed = [group[0][0] for group in synonym_groups() if (local, 0) == group[-1] and local[0] == "P"]
        labels, aliases = (
            self.of(predicate, *(each for each in NAMING if NAMING[each] == rank))
            for rank in (OWN_LABEL, OTHER_NAME)
        )
        return list(dict.fromkeys([*labels, *listed, local, *aliases, predicate]))


def _taxonomic_role(predicate: str, names: list[str], catalogue: Catalogue) -> int | None:
    if (turn := _TAXONOMIC.get(expanded(predicate))) is not None:
        return 2 * KIND_OF + turn
    for name in (names[0], local_name(expanded(predicate)), spoken(names[0])):
        if catalogue.senses(name) is Special.ISA or relation_key(name) == "subclassof":
            return 2 * (INSTANCE_OF if relation_key(name) in _OF_INSTANCES else KIND_OF)
    return None


def _declare(
    vocabulary: Vocabulary, predicate: str, role: int, said: _Declarations, catalogue: Catalogue
) -> None:
    for side, place in enumerate((_DOMAIN, _RANGE)):
        classes = [each for id in said.of(predicate, place) for each in list(said.listed(id, _UNION)) or [id]]
        if not any(each.startswith((*META, BLANK)) for each in classes):
            vocabulary.classes += [(role ^ side, each) for each in classes]
        if said.typed(predicate, _FUNCTIONAL[side]):
            vocabulary.single.add(role ^ side)
    name = said.names(predicate)[0]
    senses = catalogue.senses(name)
    for relation, is_inverse in senses if isinstance(senses, list) and len(senses) == 1 else ():
        if relation.symmetric:
            vocabulary.mutual.add(role // 2)
        flags = (
            ()
            if catalogue.is_built_in(relation)
            else (relation.single_valued, relation.inverse_single_valued)
        )
        vocabulary.single |= {role ^ side ^ is_inverse for side, is_single in enumerate(flags) if is_single}
    if said.typed(predicate, _SYMMETRIC) or predicate in said.of(predicate, _INVERSE) or is_mutual(name):
        vocabulary.mutual.add(role // 2)


def read_vocabulary(
    usage: Mapping[str, Usage], statements: Iterable[tuple[str, str, str]], catalogue: Catalogue
) -> Vocabulary:
    """Predicates of one name are one relation, and so are declared inverses, in the commoner's direction."""
    said = _Declarations(statements)
    vocabulary = Vocabulary([GraphRelation(["instance of"]), GraphRelation(["isA", "broader"], ["narrower"])])
    inverses = {one: other for pair in said.pairs(_INVERSE) for one, other in (pair, pair[::-1])}
    declared = {subject for place in (_DOMAIN, _RANGE) for subject, _ in said.pairs(place)}
    role_of, by_name, unused = dict[str, int](), dict[str, int](), Usage(0, 0)
    for predicate in sorted(
        {*usage, *inverses, *declared}, key=lambda each: (-usage.get(each, unused)[0], each)
    ):
        if (iri := expanded(predicate)) in DECLARING or iri in NAMING:
            vocabulary.uses.append(Use(predicate, -1, NAMING.get(iri, -1)))
            continue
        names, (statements_made, objects) = said.names(predicate), usage.get(predicate, unused)
        key, role = relation_key(names[0]), _taxonomic_role(predicate, names, catalogue)
        if role is None:
            turned = role_of[inverses[predicate]] ^ 1 if inverses.get(predicate) in role_of else None
            role = by_name.setdefault(key, 2 * len(vocabulary.relations) if turned is None else turned)
        if role == 2 * len(vocabulary.relations):
            vocabulary.relations.append(
                GraphRelation([], [], predicate if IRI.fullmatch(predicate) else None)
            )
        relation, role_of[predicate] = vocabulary.relations[role // 2], role
        own = relation.inverse_names if role % 2 else relation.names
        own += [name for name in names if name not in own]
        # `label` may also be a band's record label, which many share.
        is_name = key in _MAY_NAME and objects >= _NEARLY_DISTINCT * statements_made
        vocabulary.uses.append(Use(predicate, role, OTHER_NAME if is_name else -1))
        if role >= 2 * FIRST_RELATION:
            _declare(vocabulary, predicate, role, said, catalogue)
    groups = [
        list(said.listed(id, _MEMBERS)) for id, _ in said.pairs(_MEMBERS) if said.typed(id, _ALL_DISJOINT)
    ]
    vocabulary.disjoint = [
        pair for group in (*said.pairs(_DISJOINT), *groups) for pair in permutations(group, 2)
    ]
    return vocabulary
