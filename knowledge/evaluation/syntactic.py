"""The paper's baselines: bags of words (BM) and of neighbouring bigrams (PM), from a corpus."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import numpy as np

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.evaluation.similarities import Bag, compare, cosine, total
from tailsieve.knowledge.text import wordclasses as tags
from tailsieve.knowledge.text.keys import Stems, term_keys
from tailsieve.knowledge.text.lexicon import Lexicon
from tailsieve.knowledge.text.tagging import tag_texts

_WINDOW = 10
_MENTIONS = 1000  # A term's first mentions are enough.
_BATCH = 2000
Words = tuple[int, ...]


def _word_keys(texts: Sequence[str], stems: Stems) -> Array:
    """The key of each word, and 0 at the end of each sentence."""
    tagged = tag_texts(texts, Lexicon())
    keys = term_keys(tagged.vocabulary, stems)[tagged.tokens]
    ends = np.frombuffer(tagged.tags.encode(), np.uint8) == ord(tags.END)
    return np.asarray(keys[ends | (keys != 0)])


def _mentions(
    texts: Iterable[str], phrases: set[Words], stems: Stems
) -> Iterator[tuple[Words, Words, Words]]:
    """Each mention of a phrase, with the words of its sentence before and after it, nearest first."""
    lengths: defaultdict[int, set[int]] = defaultdict(set)
    for phrase in filter(None, phrases):
        lengths[phrase[0]].add(len(phrase))
    openings = np.array(list(lengths), np.uint64)
    seen: Counter[Words] = Counter()
    rest = iter(texts)
    while batch := list(islice(rest, _BATCH)):
        keys = _word_keys(batch, stems)
        words = keys.tolist()
        for start in np.flatnonzero(np.isin(keys, openings)).tolist():
            for length in sorted(lengths[words[start]]):
                end = start + length
                phrase = tuple(words[start:end])
                if phrase in phrases and seen[phrase] < _MENTIONS:
                    seen[phrase] += 1
                    before = [*reversed(words[max(start - _WINDOW, 0) : start]), 0]
                    after = [*words[end : end + _WINDOW], 0]
                    yield phrase, tuple(before[: before.index(0)]), tuple(after[: after.index(0)])


def _weighted(bags: dict[Words, Counter[object]]) -> dict[Words, Bag]:
    """TF-IDF at unit length, with each term's context as a document."""
    spread = Counter(key for bag in bags.values() for key in bag)
    weighted: dict[Words, Bag] = {}
    for phrase, bag in bags.items():
        weights = {key: count * math.log(1 + len(bags) / spread[key]) for key, count in bag.items()}
        length = math.hypot(*weights.values())
        weighted[phrase] = {key: weight / length for key, weight in weights.items()}
    return weighted


def syntactic_scores(
    texts: Iterable[str], entities: Sequence[str], seeds: Sequence[tuple[str, ...]], stems: Stems
) -> dict[str, Array]:
    """The cosine of each entity's context with that of the seeds beside it, by BM and by PM."""
    articles = term_keys(["the", "a", "an"], stems).tolist()
    phrases: dict[str, Words] = {}
    for term in {*entities, *(seed for group in seeds for seed in group)}:
        keys = tuple(filter(None, _word_keys([term], stems).tolist()))
        phrases[term] = keys[1:] if len(keys) > 1 and keys[0] in articles else keys
    words: defaultdict[Words, Counter[object]] = defaultdict(Counter)
    bigrams: defaultdict[Words, Counter[object]] = defaultdict(Counter)
    for phrase, before, after in _mentions(texts, set(phrases.values()), stems):
        words[phrase].update(before + after)
        bigrams[phrase].update((side, near[:2]) for side, near in enumerate((before, after)) if len(near) > 1)
    scores = {}
    for method, bags in (("BM", _weighted(words)), ("PM", _weighted(bigrams))):
        centres = {group: total(bags.get(phrases[seed], {}) for seed in group) for group in set(seeds)}
        pairs = zip(entities, seeds, strict=True)
        scores[method] = np.array(
            [compare(cosine, bags.get(phrases[entity], {}), centres[group]) for entity, group in pairs]
        )
    return scores
