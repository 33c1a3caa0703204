"""Good and bad triples with their texts, from `training/`. A set with no bad rows gets spoilt copies."""

import csv
import lzma
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

from tailsieve.knowledge.text.wordclasses import CLOSED_WORDS

_NAME = re.compile(r"(?<=[a-z,;] )[A-Z][\w.]+(?: (?:of )?[A-Z][\w.]+)*")
_SENTENCE_END = re.compile(r"(?<=[a-z)][.!?]) (?=[A-Z-])| (?=- |\d+\. )")
_KEPT_IN_PHRASE = ("the", "a", "an", "his", "her", "its", "their", "this")


class Example(NamedTuple):
    subject: str
    relation: str
    object: str
    text: str
    good: bool
    source: str


Spoiler = Callable[[Example, Sequence[Example], Sequence[Example], Random], Example | None]
"""Takes a good row, the others of its text and all of its set."""


def read_table(path: Path) -> Iterator[dict[str, str]]:
    with lzma.open(path, "rt", encoding="utf-8", newline="") as file:
        yield from csv.DictReader(file, delimiter="\t")


def _overlap(one: str, other: str) -> bool:
    return not set(one.lower().split()).difference(CLOSED_WORDS).isdisjoint(other.lower().split())


def _other_relation(
    row: Example, _: Sequence[Example], every: Sequence[Example], rng: Random
) -> Example | None:
    other = rng.choice(every).relation
    return None if _overlap(other.removeprefix("has "), row.relation) else row._replace(relation=other)


def _other_name(row: Example, _: Sequence[Example], __: Sequence[Example], rng: Random) -> Example | None:
    names = [name for name in _NAME.findall(row.text) if not _overlap(name, f"{row.subject} {row.object}")]
    if not names:
        return None
    return (
        row._replace(subject=rng.choice(names))
        if rng.random() < 0.4
        else row._replace(object=rng.choice(names))
    )


def _crossed(row: Example, near: Sequence[Example], _: Sequence[Example], rng: Random) -> Example | None:
    """An argument of another of the text's triples."""
    other = rng.choice(near)
    if other.relation == row.relation or _overlap(other.object, f"{row.object} {row.subject}"):
        return None
    return row._replace(subject=other.object) if rng.random() < 0.3 else row._replace(object=other.object)


def _invented(row: Example, _: Sequence[Example], every: Sequence[Example], rng: Random) -> Example | None:
    other = rng.choice(every)
    relation = rng.choice([row.relation, other.relation])
    if other.text == row.text:
        return None
    is_subject = rng.random() < 0.25
    return (
        row._replace(subject=other.subject)
        if is_subject
        else row._replace(relation=relation, object=other.object)
    )


def _unsaid(row: Example, _: Sequence[Example], __: Sequence[Example], rng: Random) -> Example | None:
    """The text without the sentences that have most of the object."""
    words = set(re.findall(r"\w+", row.object.lower())).difference(CLOSED_WORDS)
    sentences = _SENTENCE_END.split(row.text)
    kept = [
        each
        for each in sentences
        if 2 * len(words.intersection(re.findall(r"\w+", each.lower()))) <= len(words)
    ]
    return row._replace(text=" ".join(kept)) if 0 < len(kept) < len(sentences) else None


def _phrase(words: Sequence[str]) -> list[str]:
    """The words up to the first that ends a simple noun phrase."""
    stops = (
        at
        for at, word in enumerate(words)
        if not word[0].isalnum() or (word.lower() in CLOSED_WORDS and word.lower() not in _KEPT_IN_PHRASE)
    )
    return list(words[: next(stops, len(words))][:4])


def _nearest_subject(
    row: Example, _: Sequence[Example], __: Sequence[Example], rng: Random
) -> Example | None:
    """As a shallow extractor errs: the last phrase before the relation, where that is not its subject."""
    before, found, _after = row.text.partition(f" {row.relation} ")
    words = before.split()
    while words and not _phrase(words[-1:]):
        words.pop()
    subject = " ".join(_phrase(words[::-1])[::-1])
    is_other = found and subject and not _overlap(subject, " ".join(row.subject.split()[:3]))
    return row._replace(subject=subject) if is_other and subject.lower() != row.subject.lower() else None


def _cut_object(row: Example, _: Sequence[Example], __: Sequence[Example], rng: Random) -> Example | None:
    """The first phrase of an object that is a clause, or that goes on with "of"."""
    words = row.object.split()
    start = int(words[0] == "that")
    kept = _phrase(words[start:])
    rest = words[start + len(kept) :]
    is_needed = rest and (
        start or rest[0] in ("of", "'s", "is", "was", "are", "were", "has", "had", "would", "will")
    )
    return row._replace(object=" ".join(kept)) if kept and is_needed else None


def _swapped(row: Example, _: Sequence[Example], __: Sequence[Example], rng: Random) -> Example | None:
    return row._replace(subject=row.object, object=row.subject) if rng.random() < 0.15 else None


_OF_NAMES: tuple[Spoiler, ...] = (*[_other_relation, _other_name] * 3, _invented, _swapped)
_SPOILERS: dict[str, tuple[Spoiler, ...]] = {
    "knowledgenet": (),
    "redocred": (),
    "fewrel": _OF_NAMES,
    "tekgen": _OF_NAMES,
    "wdv": (_other_relation, _invented, _swapped),
    "carb": (*[_nearest_subject] * 4, _cut_object, _cut_object, _crossed, _swapped),
    "refchecker": (_crossed, _other_relation, _invented, _unsaid, _unsaid, _swapped),
}
SOURCES = tuple(_SPOILERS)


def _spoilt(rows: Sequence[Example], spoilers: Sequence[Spoiler], rng: Random) -> Iterator[Example]:
    by_text, good = defaultdict(list), {row[:4] for row in rows}
    for row in rows:
        by_text[row.text].append(row)
    for row in rows if spoilers else ():
        tries = (rng.choice(spoilers)(row, by_text[row.text], rows, rng) for _ in range(2))
        if bad := next((each for each in tries if each and each[:4] not in good), None):
            yield bad._replace(good=False)


def read_examples(training: Path) -> list[Example]:
    """Half of the relations such as "has father" lose their "has", as extractors write them."""
    rng, examples = Random(0), []
    for source, spoilers in _SPOILERS.items():
        rows = [
            Example(
                row["subject"], row["relation"], row["object"], row["sentence"], row["label"] == "1", source
            )
            for row in read_table(training / f"{source}.tsv.xz")
        ]
        for row in (*rows, *_spoilt(rows, spoilers, rng)):
            is_bare = source not in ("carb", "refchecker") and rng.random() < 0.5
            examples.append(row._replace(relation=row.relation.removeprefix("has " * is_bare)))
    return examples


def read_aliases(training: Path) -> dict[str, list[str]]:
    """Other names for Wikidata's properties, of two words or three at most."""
    return {
        row["label"]: [name for name in row["aliases"].split("|") if 0 < len(name.split()) <= 3]
        for row in read_table(training / "wikidata-properties.tsv.xz")
    }
