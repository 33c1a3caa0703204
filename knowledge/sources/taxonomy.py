"""Curated isA edges: WordNet's nouns, and further members of its classes, each with all its ancestors."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.sources.corpus import Document
from tailsieve.knowledge.sources.ledger import Ledger
from tailsieve.knowledge.sources.wordnet import WordNet
from tailsieve.knowledge.tables.terms import Origin
from tailsieve.knowledge.text import wordclasses as tags

# An edge is as certain as the senses at its ends are usual. A rare sense of the class counts against it
# more than one of the entity: Java is a language, but a playground is no "country" in the sense of an area.
_ENTITY_SENSE, _CLASS_SENSE = 0.35, 0.6
_FAINT = 0.22
_STEP = 0.7  # What is left of an edge's typicality after each step up.
_SYNONYM = 0.35
_MAIN_SENSE = 0.3
_DOUBTED = 0.35
_UNSEEN = 10  # Members taken to be missed, so that a handful of matches proves little.


class Member(NamedTuple):
    """An entity from a curated list."""

    name: str
    classes: dict[str, float]  # Each with its certainty.
    prominence: float
    words: list[str]


class _Ancestry(NamedTuple):
    keys: Array
    certainty: Array
    typicality: Array


class Taxonomy:
    """Writes curated knowledge into a ledger."""

    def __init__(self, wordnet: WordNet, ledger: Ledger) -> None:
        self._wordnet, self._ledger = wordnet, ledger
        lemmas = list(dict.fromkeys(lemma for synset in wordnet.nouns() for lemma in synset.lemmas))
        self._keys = dict(zip(lemmas, ledger.keys(lemmas).tolist(), strict=True))
        self._main_use: dict[int, float] = {}
        for synset in wordnet.nouns():
            for lemma in synset.lemmas:
                use = wordnet.uses[lemma.lower()][synset.id]
                self._main_use[self._keys[lemma]] = max(use, self._main_use.get(self._keys[lemma], 0.0))
        self._depths = cache(self._find_depths)
        self._ancestry = cache(self._find_ancestry)
        self._standing = cache(self._find_standing)
        self._named_ancestry = cache(self._find_named_ancestry)

    def _dominance(self, lemma: str, synset: str) -> float:
        """A sense's use beside the commonest with the same key, where "the City" meets "city"."""
        return self._wordnet.uses[lemma.lower()][synset] / self._main_use[self._keys[lemma]]

    def _find_depths(self, synset: str) -> dict[str, int]:
        depths = {synset: 0}
        for parent in self._wordnet.synsets[synset].targets("@", "@i"):
            for ancestor, depth in self._depths(parent).items():
                depths[ancestor] = min(depths.get(ancestor, depth + 1), depth + 1)
        return depths

    def _find_ancestry(self, synset: str) -> _Ancestry:
        """The lemmas of a synset and of all above it, as classes of its members."""
        rows = [
            (self._keys[lemma], certainty, certainty * _STEP**depth * (1.0 if place == 0 else 0.5))
            for ancestor, depth in self._depths(synset).items()
            for place, lemma in enumerate(self._wordnet.synsets[ancestor].lemmas)
            if (certainty := self._dominance(lemma, ancestor) ** _CLASS_SENSE) >= _FAINT
        ]
        keys = np.array([row[0] for row in rows], np.uint64)
        return _Ancestry(keys, np.array([row[1] for row in rows]), np.array([row[2] for row in rows]))

    def _find_named_ancestry(self, name: str) -> _Ancestry:
        """The same for a class given by name, which WordNet may hold only by its last word."""
        own = _Ancestry(self._ledger.keys([name]), np.ones(1), np.ones(1))
        synset = self._wordnet.first_noun(name) or self._wordnet.first_noun(name.split()[-1])
        parts = [own, self._ancestry(synset)] if synset else [own]
        return _Ancestry(*map(np.concatenate, zip(*parts, strict=True)))

    def _add_edges(self, members: list[tuple[int, _Ancestry, float, float]]) -> None:
        keys, ancestries, certainty, prominence = zip(*members, strict=True)
        sizes = [len(ancestry.keys) for ancestry in ancestries]
        entities = np.repeat(np.array(keys, np.uint64), sizes)
        classes, certain, typical = map(np.concatenate, zip(*ancestries, strict=True))
        self._ledger.add(
            "edge", entities, classes, int(Origin.CURATED), certain * np.repeat(certainty, sizes)
        )
        self._ledger.add(
            "edge", entities, classes, int(Origin.TYPICAL), typical * np.repeat(prominence, sizes)
        )

    def record_nouns(self) -> None:
        """Record each noun's classes, the synonyms among nouns, and what a word in a description implies."""
        wordnet, members, synonyms, same = self._wordnet, [], [], []
        for synset in wordnet.nouns():
            usual = {lemma: self._dominance(lemma, synset.id) for lemma in synset.lemmas}
            for lemma, dominance in usual.items():
                prominence = dominance**0.7 * (1 + math.log1p(wordnet.uses[lemma.lower()][synset.id]) / 2)
                members += [
                    (self._keys[lemma], self._ancestry(parent), dominance**_ENTITY_SENSE, prominence)
                    for parent in synset.targets("@", "@i")
                ]
            main = [lemma for lemma in usual if usual[lemma] == 1 and lemma.islower()]
            synonyms += [(main[0], lemma) for lemma in main[1:]]
            same += [(one, other, Origin.CURATED, _SYNONYM) for one in main for other in main if one != other]
        self._add_edges(members)
        self._ledger.add_terms("edge", same)
        self._ledger.add_terms("synonym", synonyms)
        self._ledger.add_terms("link", [*self._links(), *((one, other, 0.7) for one, other, *_ in same)])

    def _find_standing(self, word: str, classes: tuple[str, ...]) -> tuple[bool, list[bool]]:
        """Whether it is an everyday word, and for each class whether WordNet knows it only otherwise."""
        senses = self._wordnet.uses.get(word, {})
        known = {above for sense in senses if sense[0] == "n" for above in self._depths(sense)}

        def is_denied(name: str) -> bool:
            meanings = self._wordnet.uses.get(name, {}) if name in self._keys else {}
            is_meant = any(
                self._dominance(name, meaning) > _MAIN_SENSE for meaning in known & meanings.keys()
            )
            return bool(known and meanings and not is_meant)

        return any(word in self._wordnet.synsets[sense].lemmas for sense in senses), list(
            map(is_denied, classes)
        )

    def record_members(self, members: Iterable[Member]) -> dict[str, float]:
        """Record further entities. Gives, for each of their classes, how complete the list is.

        Less certain are a minor entity whose name is an everyday word, and a class that WordNet denies
        a name that it knows: the lists of countries hold dependent territories too.
        """
        listed = list(members)
        keys = self._ledger.keys([member.name for member in listed]).tolist()
        lemmas = {key: lemma for lemma, key in sorted(self._keys.items(), key=lambda item: -len(item[0]))}
        rows, words = [], []
        for key, member in zip(keys, listed, strict=True):
            word = lemmas.get(key, member.name).lower()
            everyday, denials = self._standing(
                word if word in self._wordnet.uses else "", tuple(member.classes)
            )
            for (name, certainty), denied in zip(member.classes.items(), denials, strict=True):
                weight = certainty * (_DOUBTED if denied or (everyday and member.prominence < 1) else 1.0)
                rows.append((key, self._named_ancestry(name), weight, weight * member.prominence))
            # A village called Canada does not put Canada in Spain.
            words += [(member.name, word, Origin.CURATED) for word in (() if all(denials) else member.words)]
        self._add_edges(rows)
        self._ledger.add_terms("word", words)
        return self._recaptured(keys, listed)

    def _recaptured(self, keys: list[int], members: list[Member]) -> dict[str, float]:
        """The share of WordNet's members of a class that the list has too, as in capture and recapture."""
        listed = defaultdict(set)
        for key, member in zip(keys, members, strict=True):
            for name in member.classes:
                listed[name].add(key)
        leaves = defaultdict(list)
        for synset in self._wordnet.nouns():
            for sense in () if synset.targets("~", "~i") else self._depths(synset.id):
                leaves[sense].append({self._keys[lemma] for lemma in synset.lemmas})

        def share(name: str) -> float:
            senses = (leaves[sense] for sense in self._wordnet.uses.get(name, ()))
            counts = [(sum(not listed[name].isdisjoint(each) for each in own), len(own)) for own in senses]
            found, every = max(counts, default=(0, 0))
            return found / (every + _UNSEEN)

        return {name: share(name) for name in listed}

    def _links(self) -> Iterator[tuple[str, str, float]]:
        """A place implies the places around it, and a noun and its adjective imply each other."""
        synsets = self._wordnet.synsets
        adjectives: dict[str, list[str]] = {}
        for synset in synsets.values():
            for noun in synset.targets("\\") if synset.id[0] == "a" else ():
                adjectives.setdefault(noun, []).append(synset.lemmas[0])
        for synset in self._wordnet.nouns():
            is_named = bool(synset.targets("@i"))
            wholes = [synset.id]
            for whole in wholes if is_named else ():
                wholes += [part for part in synsets[whole].targets("#p") if part not in wholes][
                    : 6 - len(wholes)
                ]
            own = adjectives.get(synset.id, [])
            implied = [
                word for whole in wholes for word in (synsets[whole].lemmas[0], *adjectives.get(whole, []))
            ]
            if is_named or own:
                main = [lemma for lemma in synset.lemmas if self._dominance(lemma, synset.id) == 1]
                yield from (
                    (word, other, 0.6) for word in (*main, *own) for other in implied if word != other
                )


def gloss_documents(wordnet: WordNet) -> Iterator[Document]:
    """The glosses as text: a defining sentence for each usual sense of a noun, and every example."""
    for synset in wordnet.synsets.values():
        definition = re.sub(r"^\([^()]*\) ", "", synset.gloss.partition('"')[0]).strip(" ;:")
        definition = re.sub(r"^(any|one|either) of (various|several|numerous|many|two)?", "a ", definition)
        article = "" if tags.CLOSED_WORDS.get(definition.partition(" ")[0]) in (tags.A, tags.THE) else "a "
        for lemma in synset.lemmas if synset.id[0] == "n" else ():
            if wordnet.dominance(lemma, synset.id) >= _MAIN_SENSE and not lemma.lower().startswith("the "):
                yield Document(f"{lemma} is {article}{definition}.", lemma)
        if examples := re.findall(r'"([^"]+)"', synset.gloss):
            yield Document("\n".join(examples), None)
