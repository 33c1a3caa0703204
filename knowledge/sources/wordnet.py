"""Reads WordNet's database files."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from tailsieve.schemas.errors import TailsieveError

PARTS = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
_PART_OF_SENSE_KEY = {"1": "n", "2": "v", "3": "a", "4": "r", "5": "a"}


class Synset(NamedTuple):
    """One meaning. Its id is its part of speech and its offset; pointers are a symbol and an id."""

    id: str
    lemmas: list[str]
    pointers: list[tuple[str, str]]
    gloss: str

    def targets(self, *symbols: str) -> list[str]:
        return [target for symbol, target in self.pointers if symbol in symbols]


@dataclass(frozen=True)
class WordNet:
    """The synsets by id, and for each lower-case lemma how much it is used for each of its synsets."""

    synsets: dict[str, Synset]
    uses: dict[str, dict[str, float]]

    def nouns(self) -> Iterator[Synset]:
        return (synset for synset in self.synsets.values() if synset.id[0] == "n")

    def dominance(self, lemma: str, synset: str) -> float:
        """The use of a sense beside the lemma's commonest sense of that part of speech, from 0 to 1."""
        uses = self.uses[lemma.lower()]
        return (
            1.0
            if len(uses) == 1
            else uses[synset] / max(use for other, use in uses.items() if other[0] == synset[0])
        )

    def first_noun(self, lemma: str) -> str | None:
        uses = {synset: use for synset, use in self.uses.get(lemma.lower(), {}).items() if synset[0] == "n"}
        return max(uses, key=uses.__getitem__, default=None)


def database_files(folder: Path) -> list[Path]:
    """The files that are read. Nouns may be split over `data.noun1` and `data.noun2`."""
    files = [path for name in PARTS.values() for path in sorted(folder.glob(f"data.{name}*"))]
    if not any("noun" in path.name for path in files):
        raise TailsieveError(f"No WordNet in {folder}: it has no data.noun. Give WordNet's `dict` folder.")
    return [*files, *(folder / f"index.{name}" for name in PARTS.values()), *folder.glob("index.sense")]


def _lines(path: Path) -> list[str]:
    try:
        return [line for line in path.read_text(encoding="utf-8").splitlines() if line[:1].strip()]
    except (OSError, UnicodeDecodeError) as error:
        raise TailsieveError(f"Cannot read WordNet's {path}: {error}") from error


def _synset(line: str) -> Synset:
    head, _, gloss = line.partition(" | ")
    fields = head.split()
    pointers_at = 4 + 2 * int(fields[3], 16)
    lemmas = [
        (lemma.rpartition("(")[0] if lemma.endswith(("(a)", "(p)", "(ip)")) else lemma).replace("_", " ")
        for lemma in fields[4:pointers_at:2]
    ]
    pointers = [
        (fields[at], fields[at + 2].replace("s", "a") + fields[at + 1])
        for at in range(pointers_at + 1, pointers_at + 1 + 4 * int(fields[pointers_at]), 4)
    ]
    return Synset(fields[2].replace("s", "a") + fields[0], lemmas, pointers, gloss.strip())


def read_wordnet(folder: Path) -> WordNet:
    """A sense's use is its count in tagged text, where `index.sense` gives one, plus 1 over its rank."""
    synsets: dict[str, Synset] = {}
    uses: defaultdict[str, defaultdict[str, float]] = defaultdict(lambda: defaultdict(float))
    for path in database_files(folder):
        for line in _lines(path):
            try:
                if path.name.startswith("data"):
                    synset = _synset(line)
                    synsets[synset.id] = synset
                elif path.name == "index.sense":
                    key, offset, _, tagged = line.split()
                    lemma, _, position = key.partition("%")
                    uses[lemma.replace("_", " ")][_PART_OF_SENSE_KEY[position[0]] + offset] += int(tagged)
                else:
                    lemma, part, senses, *rest = line.split()
                    for rank, offset in enumerate(rest[-int(senses) :], 1):
                        uses[lemma.replace("_", " ")][part + offset] += 1 / rank
            except (ValueError, LookupError) as error:
                raise TailsieveError(f"{path} is not in WordNet's format at: {line[:60]}") from error
    return WordNet(synsets, {lemma: dict(senses) for lemma, senses in uses.items()})
