"""isA pairs and descriptions from defining sentences: "X is a ..."."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from tailsieve.knowledge.learning.mining.phrases import ENTITY, NAME, predicate_classes
from tailsieve.knowledge.sources.corpus import Document
from tailsieve.knowledge.text import wordclasses as tags
from tailsieve.knowledge.text.lexicon import Lexicon
from tailsieve.knowledge.text.tagging import Tagged

_COPULA = r"B(?:R|W){0,2}(?:(?:N|J|9)oTD?|[AT]D?)"
_LEAD = re.compile(rf"(?P<subject>[^B\n]{{1,40}})(?:{_COPULA}|BR?(?=[JPN]))")
_SENTENCE = re.compile(rf"\n[TA]?(?P<subject>{ENTITY}|Z)(?:,[^,B\n]{{1,12}},)?{_COPULA}")
_LEAD_NAME = re.compile(rf"[TA]?({NAME})(?=[,BC]|$)")
_OTHER_NAME = re.compile(rf"(?:Ga|C|,[RW]{{0,2}}G)R?T?({ENTITY})(?=[,C]|$)")
_TITLE = re.compile(r"(?P<name>.+?)(?:, (?P<place>[^()]+))?(?: \((?P<sense>[^()]+)\))?", re.DOTALL)
_ACRONYM = re.compile(r"[(;,] ?(?:abbreviated |or )?\"?([A-Z][A-Za-z]{0,6}[A-Z])\"?[,;)]")
_DESCRIPTION_TOKENS = 40
_PRONOUN_REACH = 80  # Tokens from the document's start within which "it" still means the title.


class Definition(NamedTuple):
    """What one sentence says that some names are."""

    names: list[str]
    classes: list[tuple[str, float]]
    words: list[str]
    is_lead: bool  # A document's first sentence, about its title.


def _content_words(text: Tagged, start: int) -> list[str]:
    end = min(text.tags.index(tags.END, start), start + _DESCRIPTION_TOKENS)
    pairs = zip(text.words(start, end), text.tags[start:end], strict=True)
    names = re.compile("P{2,3}").finditer(text.tags, start, end)
    return [word for word, tag in pairs if tag in tags.CONTENT] + [text.text(*name.span()) for name in names]


def _lead(text: Tagged, start: int, title: str, lexicon: Lexicon) -> Definition | None:
    parts, match = _TITLE.fullmatch(title), _LEAD.match(text.tags, start)
    if not parts:
        return None
    names, classes, words = [parts["name"]], [], []
    if match and _names_title(text.text(*match.span("subject")), parts["name"]):
        classes, words = predicate_classes(text, match.end(), lexicon), _content_words(text, match.end())
        lead_name = _LEAD_NAME.match(text.tags, *match.span("subject"))
        others = _OTHER_NAME.finditer(text.tags, *match.span("subject"))
        for found in (lead_name, *(others if " and " not in title else ())):
            if found:
                names.append(text.text(*found.span(1)))
    sense = (parts["sense"] or "").rpartition(" ")[2]
    if sense == "disambiguation":
        return None
    if sense.islower() and lexicon.tag(sense) == tags.NOUN:
        classes.append((sense, 1.0))
    return Definition(list({name.lower(): name for name in reversed(names)}.values()), classes, words, True)


def _names_title(subject: str, title: str) -> bool:
    subject = subject.lower()
    return any(word[:4] in subject for word in re.findall(r"\w+", title.lower()))


def acronym(title: str, text: str) -> str | None:
    """The abbreviation of a title, if the text opens by giving it in brackets."""
    for found in _ACRONYM.findall(text[:200]):
        letters = iter(title.lower())
        if found[0] == title[0] and " " in title and all(letter in letters for letter in found.lower()):
            return str(found)
    return None


def definitions(text: Tagged, documents: Sequence[Document], lexicon: Lexicon) -> Iterator[Definition]:
    """The definitions in documents. A document's title stands for its first sentence's subject."""
    leads = set()
    titles = [document.title for document in documents]
    for start, source in zip(text.starts.tolist(), documents, strict=True):
        if source.title and (lead := _lead(text, start, source.title, lexicon)):
            leads.add(start if lead.classes else -1)
            lead.names.extend(filter(None, [acronym(source.title, source.text)]))
            yield lead
    # The leading END lets the first sentence match like any other, and moves each place by one.
    for match in _SENTENCE.finditer(tags.END + text.tags):
        if match.start() in leads:
            continue
        subject = text.text(match.start("subject") - 1, match.end("subject") - 1)
        if match["subject"] == tags.PRONOUN:
            document = int(np.searchsorted(text.starts, match.start(), side="right")) - 1
            parts = _TITLE.fullmatch(titles[document] or "")
            near = match.start() - text.starts[document] < _PRONOUN_REACH
            if not (parts and near and subject in ("He", "She", "It")):
                continue
            subject = parts["name"]
        classes = predicate_classes(text, match.end() - 1, lexicon)
        if classes:
            yield Definition([subject], classes, _content_words(text, match.end() - 1), False)
