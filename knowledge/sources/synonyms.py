"""WordNet as a thesaurus."""

from collections.abc import Iterator

from tailsieve.knowledge.sources.wordnet import Synset, WordNet

_USUAL = 0.5  # Of the use of a word's commonest sense.
# How well a word stands for another: a synonym; a derived or narrower word, or a cause.
_SYNONYM, _RELATED = 0.8, 0.6


def _usual(wordnet: WordNet, synset: Synset) -> list[str]:
    return [lemma for lemma in synset.lemmas if wordnet.dominance(lemma, synset.id) >= _USUAL]


def named_things(wordnet: WordNet) -> Iterator[list[str]]:
    """The names of each named thing, with its adjectives. A word of a longer name may be anyone's."""
    adjectives: dict[str, list[str]] = {}
    for synset in wordnet.synsets.values():
        for noun in synset.targets("\\") if synset.id[0] == "a" else ():
            adjectives.setdefault(noun, []).extend(synset.lemmas)
    # A place comes before its people, who share its adjective.
    for synset in sorted(wordnet.nouns(), key=lambda synset: synset.id not in adjectives):
        names = [name for name in synset.lemmas if wordnet.dominance(name, synset.id) == 1]
        parts = {word for name in synset.lemmas if " " in name for word in name.split()}
        if not synset.targets("#p"):
            names = [name for name in names if name not in parts]
        names = [name for name in (*names, *adjectives.get(synset.id, ())) if not name.islower()]
        if len(names) > 1:
            yield [*names, *(f"{name}s" for name in adjectives.get(synset.id, ()) if name.endswith("an"))]


def synonym_pairs(wordnet: WordNet) -> Iterator[tuple[str, str, float]]:
    """A word, another that can stand for it in a text, and how well. Only usual senses count."""
    usual = {
        key: [word for word in _usual(wordnet, synset) if word.isalpha() and word.islower()]
        for key, synset in wordnet.synsets.items()
    }
    for key, synset in wordnet.synsets.items():
        for word in usual[key]:
            yield from ((word, other, _SYNONYM) for other in usual[key] if other != word)
            for target in synset.targets("+", "\\", "="):
                yield from ((word, other, _RELATED) for other in usual[target])
            for target in synset.targets("@", ">"):
                yield from ((other, word, _RELATED) for other in usual[target])
