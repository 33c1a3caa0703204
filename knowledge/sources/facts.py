"""Curated facts of the built-in relations, and the gazetteer of which places lie within which."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from tailsieve.knowledge.sources.wordnet import Synset, WordNet
from tailsieve.knowledge.tables.embeddings import Quantised

_CAPITALS = ("national capital", "state capital", "provincial capital")
_LIFE = re.compile(r"\((\d{4})-(\d{4})\)|\(born in (\d{4})\)")


class CuratedFact(NamedTuple):
    """Each argument with all its names, the usual one first."""

    relation: str
    subjects: list[str]
    objects: list[str]
    current: bool = True


@dataclass
class Curated:
    facts: list[CuratedFact] = field(default_factory=list)
    around: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))  # For each place.
    relatives: dict[str, list[str]] = field(default_factory=dict)  # For each word in a relation's name.
    complete: dict[str, float] = field(default_factory=dict)  # How fully each class is listed.
    pieces: Quantised | None = None  # Pretrained vectors.
    things: list[Sequence[str]] = field(default_factory=list)  # The names of each, for the thesaurus.
    synonyms: list[tuple[str, str, float]] = field(default_factory=list)


def _is_a(wordnet: WordNet, synset: Synset, classes: set[str | None]) -> bool:
    parents = synset.targets("@", "@i")
    return any(parent in classes or _is_a(wordnet, wordnet.synsets[parent], classes) for parent in parents)


def wordnet_facts(wordnet: WordNet) -> Iterator[CuratedFact]:
    """Capitals, and the years of birth and death that glosses give. A surname alone is too ambiguous."""
    capitals, person = set(map(wordnet.first_noun, _CAPITALS)), {wordnet.first_noun("person")}
    for synset in wordnet.nouns():
        if capitals.intersection(synset.targets("@i")):
            names = [lemma for lemma in synset.lemmas if "capital" not in lemma]
            for whole in synset.targets("#p")[:1] if names else ():
                yield CuratedFact("isCapitalOf", names, wordnet.synsets[whole].lemmas)
        elif (life := _LIFE.search(synset.gloss)) and _is_a(wordnet, synset, person):
            names = [
                lemma for lemma in synset.lemmas if " " in lemma and len(wordnet.uses[lemma.lower()]) == 1
            ]
            for relation, year in (("birthYear", life[1] or life[3]), ("deathYear", life[2])):
                if names and year:
                    yield CuratedFact(relation, names, [year])


def wordnet_places(wordnet: WordNet) -> Iterator[tuple[str, list[str]]]:
    """Each named place with the names of all the places around it."""
    for synset in wordnet.nouns():
        wholes = synset.targets("#p") if synset.targets("@i") else []
        for whole in wholes:
            wholes += [part for part in wordnet.synsets[whole].targets("#p") if part not in wholes]
        around = [name for whole in wholes for name in wordnet.synsets[whole].lemmas]
        yield from ((name, around) for name in synset.lemmas if around)


def related_words(wordnet: WordNet, words: Iterable[str]) -> dict[str, list[str]]:
    """For each word, its usual sense's synonyms, derived words, causes and narrower senses, with verbs
    inflected.
    """
    causes = defaultdict(list)
    for synset in wordnet.synsets.values():
        for effect in synset.targets(">"):
            causes[effect].append(synset.id)
    relatives = {}
    for word in words:
        stems = (word[:-1], word[:-2], word[:-3] + "y") if word.endswith("ed") else (word,)
        uses = {sense: use for stem in stems for sense, use in wordnet.uses.get(stem, {}).items()}
        senses = [max(uses, key=uses.__getitem__)] if uses else []
        senses += [
            other for sense in senses for other in (*wordnet.synsets[sense].targets("+"), *causes[sense])
        ]
        for _ in range(2 if senses and senses[0][0] == "v" else 0):
            senses += [
                other for sense in senses if sense[0] == "v" for other in wordnet.synsets[sense].targets("~")
            ]
        relatives[word] = sorted(
            {
                form
                for sense in senses
                for lemma in wordnet.synsets[sense].lemmas
                if lemma.isalpha() and wordnet.dominance(lemma, sense) == 1
                for form in (
                    (lemma, re.sub(r"e$|(?<=[^aeiou])y$", lambda end: "i" * (end[0] == "y"), lemma) + "ed")
                    if sense[0] == "v"
                    else (lemma,)
                )
            }
        )
    return relatives
