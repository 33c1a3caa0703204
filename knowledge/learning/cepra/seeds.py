"""The seeds of each relation, and the records of known facts."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import msgspec

from tailsieve.knowledge.learning.cepra.collections import Seed
from tailsieve.knowledge.sources.facts import Curated, CuratedFact
from tailsieve.knowledge.sources.lines import BadLine
from tailsieve.knowledge.sources.tables import read_seeds
from tailsieve.knowledge.tables.catalogue import Catalogue, Relation, Special
from tailsieve.knowledge.tables.known import Fact, fact_key
from tailsieve.knowledge.text.keys import Stems, term_keys, word_key

GivenSeeds = dict[str, list[tuple[str, str]]]


def read_given_seeds(paths: Sequence[Path], catalogue: Catalogue) -> GivenSeeds:
    """Pairs by relation. A row that cannot be used stops the build, so that none is lost unnoticed."""
    seeds: GivenSeeds = defaultdict(list)
    for path in paths:
        for line, row in read_seeds(path):
            sense = catalogue.resolve(row.relation, row.object)
            if isinstance(sense, Special):
                remedy = "Give it with --isa" if sense is Special.ISA else "Declare it with --relations"
                remedy += ", or give the file as --graph if it can be trusted"
                raise BadLine(path, line, f"{row.relation!r} is not a known binary relation. {remedy}")
            subject, object = (row.object, row.subject) if sense.inverse else (row.subject, row.object)
            if fault := sense.relation.value.fault(object):
                raise BadLine(path, line, f"{object!r} {fault}")
            if empty := [term for term in (subject, object) if not any(map(str.isalnum, term))]:
                raise BadLine(path, line, f"{empty[0]!r} has no letter or digit. Mend the row, or delete it")
            seeds[sense.relation.name].append((subject, object))
    return seeds


def relation_seeds(relation: Relation, given: GivenSeeds, curated: Curated, stems: Stems) -> list[Seed]:
    """The distinct seeds, curated ones first. A symmetric relation has each both ways round."""
    pairs = [
        (fact.subjects[0], fact.objects[0], True)
        for fact in curated.facts
        if fact.relation == relation.name and fact.current
    ]
    pairs += [(*pair, False) for pair in given.get(relation.name, [])]
    pairs += [(object, subject, known) for subject, object, known in pairs if relation.symmetric]
    subjects = term_keys([pair[0] for pair in pairs], stems).tolist()
    objects = relation.value.keys([pair[1] for pair in pairs], stems)
    seeds: dict[tuple[int, int], Seed] = {}
    for subject, object, pair in zip(subjects, objects, pairs, strict=True):
        seeds.setdefault((subject, object), Seed(subject, object, *pair))
    return [seed for seed in seeds.values() if seed.subject_key and seed.object_key]


def fact_records(
    facts: Iterable[CuratedFact], catalogue: Catalogue, stems: Stems
) -> Iterator[tuple[bytes, bytes]]:
    """Each fact under every name of its subject, and of its object where that has one subject."""
    relations = {relation.name: relation for relation in catalogue.relations}
    partners: defaultdict[bytes, list[Fact]] = defaultdict(list)
    for name, subjects, objects, current in facts:
        relation = relations[name]
        subject_keys = term_keys(subjects, stems).tolist()
        object_keys = relation.value.keys(objects, stems)
        sides = [(subject_keys, object_keys, objects, True)]
        sides += [(object_keys, subject_keys, subjects, False)] if relation.inverse_single_valued else []
        for own, others, spellings, is_subject in sides:
            fact = Fact(others, spellings[:12], current)
            for key in set(own) - {0}:
                partners[fact_key(word_key(name), key, is_subject=is_subject)].append(fact)
    return ((key, msgspec.msgpack.encode(found)) for key, found in partners.items())


def gazetteer(curated: Curated, stems: Stems) -> dict[int, list[int]]:
    """The keys of the places around each place. Places of one name share an entry."""
    names = sorted({*curated.around, *(name for around in curated.around.values() for name in around)})
    keys = dict(zip(names, term_keys(names, stems).tolist(), strict=True))
    places: defaultdict[int, set[int]] = defaultdict(set)
    for name, around in curated.around.items():
        places[keys[name]].update(map(keys.__getitem__, around))
    return {place: sorted(around - {place, 0}) for place, around in places.items() if place}
