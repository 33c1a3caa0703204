"""CEPRA's last step: the retained patterns, applied to new text, as an extractor."""

import re
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from tailsieve.knowledge.evidence.sentence.mentions import MentionReader
from tailsieve.knowledge.learning.cepra.pair_table import Fitting, extract, fitting_terms
from tailsieve.knowledge.learning.mining.tokens import phrase_spans
from tailsieve.knowledge.patterns.units import END, Units, read_units, title_keys
from tailsieve.knowledge.sources.corpus import Document
from tailsieve.knowledge.tables.learned import phrase_keys
from tailsieve.knowledge.tables.terms import Tables
from tailsieve.knowledge.text.keys import Stems, find_all, term_keys
from tailsieve.knowledge.text.lexicon import Lexicon
from tailsieve.knowledge.text.tagging import Tagged, tag_texts
from tailsieve.schemas.checks import MAX_SENTENCE
from tailsieve.schemas.events import Candidate

_LEXICON = Lexicon()


def document_units(
    documents: Sequence[Document], stems: Stems, phrases: Iterable[int] = ()
) -> tuple[Tagged, Units]:
    """`phrases` holds the keys of lower-case terms that count as names."""
    text = tag_texts([document.text for document in documents], _LEXICON)
    titles = title_keys([document.title for document in documents], stems)
    keys = term_keys(text.vocabulary, stems)
    spans = phrase_spans(keys[text.tokens], np.array(sorted(set(phrases)), np.uint64))
    return text, read_units(text, keys, titles, spans)


class Extractor:
    def __init__(self, tables: Tables, readers: Sequence[MentionReader], least_confidence: float) -> None:
        self._tables, self._least = tables, least_confidence
        self._phrases = phrase_keys(reader.learned for reader in readers)
        relations = (reader.learned.relation for reader in readers)
        self._readers = [
            (reader, Fitting(fitting_terms(tables, each.subject), fitting_terms(tables, each.value.classes)))
            for reader, each in zip(readers, relations, strict=True)
        ]

    def candidates(self, documents: Sequence[Document]) -> Iterator[Candidate]:
        """One candidate for each fact in each sentence, from the best pattern that finds it."""
        text, units = document_units(documents, self._tables.stems, self._phrases)
        terms, sentences = find_all(self._tables.terms, units.referents), units.sentences()
        ends = np.concatenate([[0], units.end[units.symbols == END]]).tolist()

        def name(unit: int) -> str:
            title = documents[int(np.searchsorted(text.starts, units.first[unit], side="right")) - 1].title
            stands_for_title = title and units.referents[unit] != units.values[unit]
            return (
                re.split(r" \(", title or "")[0]
                if stands_for_title
                else text.text(units.first[unit], units.end[unit])
            )

        for reader, fitting in self._readers:
            relation, seen = reader.learned.relation, set()
            for pattern, subject, object in extract(reader, units, terms, fitting).T.tolist():
                sentence, confidence = int(sentences[subject]), reader.learned.patterns[pattern].confidence
                found = relation.value.spell(int(units.values[object])) or name(object)
                if confidence >= self._least and (fact := (sentence, name(subject), found)) not in seen:
                    seen.add(fact)
                    words = text.text(ends[sentence], ends[sentence + 1]).strip()
                    words = re.sub(r" ([,.;:)\]])|([(\[]) ", r"\1\2", words)[:MAX_SENTENCE]
                    yield Candidate(
                        fact[1],
                        relation.name,
                        found,
                        sentence=words,
                        confidence=confidence,
                        extractor="cepra",
                    )
