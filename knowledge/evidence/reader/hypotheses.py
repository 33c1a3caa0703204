"""Words a triple as a sentence."""

import re
from typing import NamedTuple

import numpy as np

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.evidence.blocks import as_blocks
from tailsieve.knowledge.evidence.links.checking import Checked, spoken
from tailsieve.knowledge.evidence.links.likeness import SURE
from tailsieve.knowledge.evidence.links.weighing import QUICK
from tailsieve.knowledge.evidence.passages import OF, PREPOSITIONS
from tailsieve.knowledge.text import roles

_QUALIFIER = re.compile(r"(?<=\S) ?\([^()]*\)?$")
_LONGEST = 400  # Characters of an argument.


class Hypothesis(NamedTuple):
    """`form` has {0} and {1} for the two arguments."""

    form: str
    subject: str
    object: str

    def forward(self) -> str:
        return self._said(self.subject, self.object)

    def backward(self) -> str:
        return self._said(self.object, self.subject)

    def _said(self, left: str, right: str) -> str:
        text = self.form.format(left, right).rstrip(".")
        return f"{text[0].upper()}{text[1:]}."


def _form(words: list[str], tokens: Array, phrase: Array, names_object: bool) -> str:
    """A noun points backwards: `father` and `has father` are "X's father is Y"."""
    name, bits = " ".join(words), tokens["roles"]
    is_owned = words[0] in ("has", "have") and len(bits) > 1 and not bits[1] & (roles.LIGHT | roles.PAST)
    is_linked = tokens["tag"][-1] in PREPOSITIONS
    is_noun = not is_linked and not (bits & (roles.TO | roles.IN | roles.DENIES)).any()
    if is_noun and (phrase["is_bare"] or (is_owned and names_object)):
        return f"{{0}}'s {' '.join(words[is_owned:])} is {{1}}"
    if (bits[0] & roles.LIGHT and tokens["tag"][0] not in PREPOSITIONS) or not (
        is_linked or phrase["is_verb"]
    ):
        return f"{{0}} {name} {{1}}"
    if phrase["is_verb"]:
        is_passive = (bits[-1] & roles.BY and bits[0] & roles.PAST) or words[0] == "born"
        return f"{{0}} {'was ' * bool(is_passive)}{name} {{1}}"
    article = (
        "" if words[0] == "part" or tokens["tag"][0] in PREPOSITIONS else "an " if name[0] in "aeio" else "a "
    )
    return f"{{0}} is {article * bool(tokens['tag'][-1] == OF or len(words) == 2)}{name} {{1}}"


def _plain(name: str) -> str:
    return _QUALIFIER.sub("", name.replace("_", " ").strip(" \"'"))[:_LONGEST] or name


def word_triple(
    checked: Checked, item: int, subject: str, relation: str, object: str, *, is_typed: bool
) -> Hypothesis:
    """A name or a value that the text has for sure is written as the text writes it."""
    passages, row = checked.passages, as_blocks(checked.weighed.features, QUICK)[item]
    places, link, terms = checked.weighed.places[item], row["link"], [_plain(subject), _plain(object)]
    ends = [(places["left"], places["left_end"]), (places["right"], places["right_end"])]
    for side, (name, span) in enumerate(
        zip(("subject", "object"), ends if link["subject_first"] else ends[::-1], strict=True)
    ):
        is_found = link["together"] and link[name]["quality"] >= SURE and not link[name]["pronoun"]
        if (
            is_found
            and (row[name]["is_name"] or row[name]["is_value"])
            and not link[name]["in_name"]
            and not link[name]["continued"]
        ):
            terms[side] = passages.text(*span)
    if is_typed:
        kind = re.sub(r"(?i)^an? ", "", _plain(object).lower())
        return Hypothesis(f"{{0}} is {'an' if kind[:1] in 'aeio' else 'a'} {{1}}", terms[0], kind)
    phrase = checked.phrases[checked.questions[item]["phrases"][0]]
    first, end = phrase["first"], phrase["end"]
    is_prose = " " in relation.strip() and relation[0].islower()  # Then its capitals are names.
    words = (relation if is_prose else spoken(relation)).replace("{", "(").replace("}", ")").split()
    form = _form(
        words,
        passages.table.tokens[first:end],
        phrase,
        row["object"]["is_name"] + row["object"]["is_value"] > 0,
    )
    form = (
        f"{{0}} {' '.join(words)} {{1}}"
        if link["verbatim"]
        and link["between"]["size"] <= np.log1p(len(words) + 0.5)
        and not phrase["is_bare"]
        else form
    )
    return Hypothesis(form, *(terms[::-1] if phrase["is_inverse"] else terms))
