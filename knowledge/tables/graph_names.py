"""Finds a graph's relation, and its direction, from an extractor's name for it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from tailsieve.knowledge.tables.catalogue import Catalogue, name_words, plain_relation, spoken
from tailsieve.knowledge.tables.graph import GraphRelation
from tailsieve.knowledge.tables.network import FIRST_RELATION
from tailsieve.knowledge.text import roles
from tailsieve.knowledge.text.keys import regular_singular
from tailsieve.knowledge.text.negation import denies_relation
from tailsieve.knowledge.text.words import read_words

MOST_SENSES = 3
_BE, _HAVE = {"is", "are", "was", "were", "been", "being"}, {"has", "have", "had"}
_SKIPPED = _BE | _HAVE | {"a", "an", "the", "its"}
_NEAR = 0.5
_Form = tuple[str | int, ...]
_Group = list[tuple[str, int]]  # Names of one relation, each with 1 if it is turned.


class Senses(NamedTuple):
    """The roles that a name may give its subject. `is_exact`: it is one of the graph's own names."""

    roles: tuple[int, ...] = ()
    is_exact: bool = False


def relation_key(name: str) -> str:
    return plain_relation(name) or name.casefold()


@cache
def synonym_groups() -> list[_Group]:
    lines = Path(__file__).with_name("synonyms.txt").read_text(encoding="utf-8").splitlines()
    return [
        [(name.removeprefix("~"), int(name[0] == "~")) for name in line.split(", ")]
        for line in lines
        if not line.startswith("#")
    ]


def _forms(name: str) -> Iterator[tuple[_Form, int]]:
    """What a name shares with the other forms of its words, and 1 if its object is the doer or holder.

    "Founder" and "founded by" are "founded" turned. A noun keeps apart from a verb:
    "has cause" is not "causes".
    """
    every = spoken(name).split()
    if not (words := [word for word in every if word not in _SKIPPED]):
        return
    link = words.pop() if words[1:] and words[-1] in ("of", "by") else ""
    read = read_words(words)[0]
    roots, last = tuple(read["root"].tolist()), int(read["roles"][-1])
    is_verb, is_had = bool(last & (roles.PAST | roles.PROGRESSIVE)), not _HAVE.isdisjoint(every)
    nouns = "noun", *map(regular_singular, words)  # By their roots, "citizen" would be "citizenship".
    is_turned = link == "of" or (not link and every[0] in _BE)
    if last & roles.LIGHT or (is_verb and link == "of"):  # "Works for", "made of".
        yield (*roots, link, bool(read["roles"][0] & roles.AGENT)), 0
    elif link == "by":
        yield ("verb", *roots), 1
    elif last & (roles.AGENT | roles.RECIPIENT) and not is_verb:
        yield ("verb", *roots), is_turned ^ bool(last & roles.AGENT)
        yield nouns, is_turned
    elif is_verb:
        yield ("verb", *roots), is_turned and bool(last & roles.PAST)
    else:
        if not (is_had or is_turned):
            yield ("verb", *roots), 0
        if is_had or is_turned or not last & roles.ENDS_IN_S:
            yield nouns, is_turned


def is_mutual(name: str) -> bool:
    """Whether it says only "married to", "borders" or the like."""
    bits = [each for each in read_words(name_words(name))[0]["roles"].tolist() if not each & roles.LIGHT]
    return len(bits) == 1 and bool(bits[0] & roles.MUTUAL) and "by" not in name_words(name)


def _names_of(relation: GraphRelation) -> _Group:
    return [*((name, 0) for name in relation.names), *((name, 1) for name in relation.inverse_names)]


class RelationNames:
    """A label comes before an alias, that before another form of its words, and that before a synonym."""

    def __init__(self, relations: Sequence[GraphRelation], catalogue: Catalogue) -> None:
        self.relations = relations
        self._labels, self._aliases = defaultdict[str, list[int]](list), defaultdict[str, list[int]](list)
        self._by_form, self._synonyms = (
            defaultdict[_Form, list[int]](list),
            defaultdict[_Form, list[int]](list),
        )
        for number, relation in enumerate(relations):
            for place, (name, turn) in enumerate(_names_of(relation)):
                (self._aliases if place else self._labels)[relation_key(name)].append(2 * number + turn)
                for form, own in _forms(name) if number >= FIRST_RELATION else ():
                    self._by_form[form].append(2 * number + (turn ^ own))
        declared = (
            GraphRelation([each.name, *each.aliases], each.inverse_aliases) for each in catalogue.relations
        )
        for group in (*map(_names_of, declared), *synonym_groups()):
            found = [role ^ turn for name, turn in group for role in self._find_own(name).roles]
            for name, turn in group if found else ():
                for form, own in _forms(name):
                    self._synonyms[form] += [role ^ turn ^ own for role in found]
        self.senses = lru_cache(maxsize=16384)(self._find)

    def _find_own(self, name: str) -> Senses:
        for key in dict.fromkeys(map(relation_key, (name, spoken(name)))):
            if found := self._labels.get(key) or self._aliases.get(key):
                return Senses(tuple(found), is_exact=True)
        return self._among(self._by_form, name)

    def _among(self, table: dict[_Form, list[int]], name: str) -> Senses:
        found = ([role ^ turn for role in table.get(form, ())] for form, turn in _forms(name))
        return Senses(tuple(next(filter(None, found), ())))

    def _find(self, name: str) -> Senses:
        found = self._find_own(name)
        found = found if found.roles else self._among(self._synonyms, name)
        is_denial = not found.is_exact and denies_relation(name_words(name))
        # A loose name that fits both directions would make a swapped fact a known one.
        own = (
            role for role in found.roles if found.is_exact or role ^ 1 not in found.roles or is_mutual(name)
        )
        return found._replace(roles=() if is_denial else tuple(dict.fromkeys(own))[:MOST_SENSES])


def spell_path(relations: Sequence[GraphRelation], *path: int) -> str:
    """Roles in turn, in words. -1 stands for none."""
    steps = (("inverse of " * (role % 2)) + relations[role // 2].names[0] for role in path if role >= 0)
    return ", then ".join(steps)


def nearest_name(name: str, known: dict[str, str]) -> str | None:
    """`known` gives the relation of each name. One counts by its letters, or by the roots that it shares."""

    def roots(text: str) -> set[int]:
        words = read_words(text.split())[0]
        return set(words["root"][words["roles"] & roles.LIGHT == 0].tolist())

    own, best, found = roots(spoken(name)), _NEAR, None
    matcher = SequenceMatcher(None, b=spoken(name))
    for other, relation in known.items():
        matcher.set_seq1(spoken(other))
        theirs = roots(spoken(other))
        shared = _NEAR + len(own & theirs) / len(own | theirs) / 2 if own & theirs else 0
        if (likeness := max(shared, matcher.ratio() ** 2)) > best:
            best, found = likeness, relation
    return found
