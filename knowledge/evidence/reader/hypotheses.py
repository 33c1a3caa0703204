"""Words a triple as a sentence."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.evidence.blocks import as_blocks
from tailsieve.knowledge.evidence.links.checking import Checked
from tailsieve.knowledge.evidence.links.likeness import SURE
from tailsieve.knowledge.evidence.links.weighing import QUICK
from tailsieve.knowledge.evidence.passages import OF, OPEN, PREPOSITIONS
from tailsieve.knowledge.tables.catalogue import spoken
from tailsieve.knowledge.text import roles

_QUALIFIER = re.compile(r"(?<=\S) ?\([^()]*\)?$")
_LONGEST = 400  # Characters of an argument.


class Hypothesis(NamedTuple):
    """`forms` have {0} and {1} for the two arguments. A second is tried where the first is not entailed."""

    forms: tuple[str, ...]
    subject: str
    object: str

    def forward(self) -> list[str]:
        return [self._said(form, self.subject, self.object) for form in self.forms]

    def backward(self) -> str:
        return self._said(self.forms[0], self.object, self.subject)

    def _said(self, form: str, left: str, right: str) -> str:
        text = form.format(left, right).rstrip(".")
        return f"{text[0].upper()}{text[1:]}."


def _article(noun: str) -> str:
    return "an " if noun[:1] in "aeio" else "a "


def _forms(words: list[str], tokens: Array, phrase: Array, names_object: bool) -> tuple[str, ...]:
    """A noun points backwards: `father` and `has father` are "X's father is Y", or one of several."""
    name, bits = " ".join(words), tokens["roles"]
    is_owned = words[0] in ("has", "have") and len(bits) > 1 and not bits[1] & (roles.LIGHT | roles.PAST)
    is_linked = tokens["tag"][-1] in PREPOSITIONS
    is_noun = not is_linked and not (bits & (roles.TO | roles.IN | roles.DENIES)).any()
    if is_noun and (phrase["is_bare"] or (is_owned and names_object)):
        noun = " ".join(words[is_owned:])
        return f"{{0}}'s {noun} is {{1}}", f"{{1}} is {_article(noun)}{noun} of {{0}}"
    if (bits[0] & roles.LIGHT and tokens["tag"][0] not in PREPOSITIONS) or not (
        is_linked or phrase["is_verb"]
    ):
        return (f"{{0}} {name} {{1}}",)
    if phrase["is_verb"]:
        is_passive = (bits[-1] & roles.BY and bits[0] & roles.PAST) or words[0] == "born"
        return (f"{{0}} {'was ' * bool(is_passive)}{name} {{1}}",)
    is_counted = words[0] != "part" and tokens["tag"][0] not in PREPOSITIONS
    is_counted &= tokens["tag"][-1] == OF or len(words) == 2
    return (f"{{0}} is {_article(name) if is_counted else ''}{name} {{1}}",)


def _plain(name: str) -> str:
    return _QUALIFIER.sub("", name.replace("_", " ").strip(" \"'"))[:_LONGEST] or name


def _as_written(checked: Checked, name: Array, first: int, end: int) -> str | None:
    """A mention that is a value, an acronym or some of the name's own words, but not "Danes" for Denmark."""
    tokens = checked.passages.table.tokens
    own, found = tokens[slice(*name)], tokens[first:end]
    if own["quantity"][0] >= 0 or (len(found) == 1 and found["roles"][0] & roles.ACRONYM):
        return checked.passages.text(first, end)
    core = own[: np.append(np.flatnonzero(own["tag"] == OPEN), len(own))[0]]
    size = int(np.append(np.isin(found["key"], core["key"]), False).argmin())
    is_whole = size == len(found) or (size and not found["roles"][size] & roles.CAPITALISED)
    return (
        checked.passages.text(first, first + size).rstrip(" ,(")
        if is_whole and found["length"][:size].any()
        else None
    )


def _terms(checked: Checked, item: int, given: list[str]) -> list[str]:
    """A name or a value that the text has for sure is written as the text writes it."""
    row, places = as_blocks(checked.weighed.features, QUICK)[item], checked.weighed.places[item]
    link, terms = row["link"], list(map(_plain, given))
    ends = [(places["left"], places["left_end"]), (places["right"], places["right_end"])]
    for side, name in enumerate(("subject", "object")):
        edges, (first, end) = (
            link[name],
            ends[side if link["subject_first"] or not link["together"] else 1 - side],
        )
        is_found = edges["quality"] >= SURE and not edges["pronoun"] + edges["in_name"] + edges["continued"]
        is_value = row[name]["is_value"] and max(edges["quality"], side * row[name]["best"]) == 1
        if is_value or (is_found and row[name]["is_name"]):
            terms[side] = _as_written(checked, checked.questions[item][name], first, end) or terms[side]
    return terms


def _declared_forms(checked: Checked, item: int) -> Iterator[str]:
    """From the relation's other names that are verbs and point as the candidate's own does: "born in"."""
    tokens, phrases = (
        checked.passages.table.tokens,
        checked.phrases[slice(*checked.questions[item]["phrases"])],
    )
    own = phrases[0]
    for phrase in phrases[phrases["is_verb"] & (phrases["link"] >= 0)]:
        is_new = not own["is_verb"] or tokens["root"][phrase["head"]] != tokens["root"][own["head"]]
        if is_new and phrase["is_inverse"] == own["is_inverse"]:
            first, end = phrase["first"], phrase["end"]
            yield from _forms(checked.passages.text(first, end).split(), tokens[first:end], phrase, True)


def word_triple(
    checked: Checked, item: int, subject: str, relation: str, object: str, *, is_typed: bool
) -> Hypothesis:
    passages, row = checked.passages, as_blocks(checked.weighed.features, QUICK)[item]
    link, terms = row["link"], _terms(checked, item, [subject, object])
    if is_typed:
        kind = re.sub(r"(?i)^an? ", "", _plain(object).lower())
        return Hypothesis((f"{{0}} is {_article(kind)}{{1}}",), terms[0], kind)
    phrase = checked.phrases[checked.questions[item]["phrases"][0]]
    first, end = phrase["first"], phrase["end"]
    is_prose = " " in relation.strip() and relation[0].islower()  # Then its capitals are names.
    words = (relation if is_prose else spoken(relation)).replace("{", "(").replace("}", ")").split()
    names_object = row["object"]["is_name"] + row["object"]["is_value"] > 0
    forms = _forms(words, passages.table.tokens[first:end], phrase, names_object)
    if link["verbatim"] and link["between"]["size"] <= np.log1p(len(words) + 0.5) and not phrase["is_bare"]:
        forms = (f"{{0}} {' '.join(words)} {{1}}",)  # The text's own words need no mending.
    if phrase["is_inverse"]:
        terms.reverse()
    return Hypothesis((forms[0], *_declared_forms(checked, item), *forms[1:])[:2], *terms)
