"""What WordNet says of single words: their plurals and their parts of speech."""

import re
from collections import Counter
from collections.abc import Iterator

from tailsieve.knowledge.sources.ledger import Ledger
from tailsieve.knowledge.sources.wordnet import WordNet
from tailsieve.knowledge.text import wordclasses as tags
from tailsieve.knowledge.text.keys import regular_singular
from tailsieve.knowledge.text.lexicon import Lexicon

_TAGS = {"n": tags.NOUN, "v": tags.VERB, "a": tags.ADJECTIVE, "r": tags.ADVERB}
_NOUN_BIAS = 4  # Patterns look for nouns where nouns belong, so a doubtful word is taken for one.
_OWN_WORD = 5  # How much commoner than its "singular" a form such as Wales must be to be a word of its own.
_FOREIGN_PLURALS = [
    ("man", "men"), ("f", "ves"), ("fe", "ves"), ("o", "oes"), ("z", "zzes"), ("sis", "ses"), ("us", "i"),
    ("um", "a"), ("non", "na"), ("a", "ae"), ("ex", "ices"), ("ix", "ices"), ("eau", "eaux"),
    ("mouse", "mice"), ("louse", "lice"), ("foot", "feet"), ("tooth", "teeth"), ("child", "children"),
]  # fmt: skip


def _plurals(noun: str, is_common: bool) -> Iterator[str]:
    if noun.endswith(("s", "x", "z", "sh", "ch")):
        yield noun + "es"
    if not noun.endswith("s"):
        yield noun + "s"
    for ending, plural in _FOREIGN_PLURALS if is_common else ():
        if noun.endswith(ending) and len(noun) > 3:
            yield noun.removesuffix(ending) + plural


def _singulars(wordnet: WordNet, common: set[str]) -> dict[str, str]:
    nouns = sorted(word for word in wordnet.uses if word.isalpha() and wordnet.first_noun(word))
    known = set(nouns)
    counts = Counter(re.findall(r"[a-z]+", " ".join(s.gloss for s in wordnet.synsets.values()).lower()))
    acronyms = {lemma.lower() for synset in wordnet.nouns() for lemma in synset.lemmas if lemma.isupper()}
    singulars = dict(tags.IRREGULAR_PLURALS)
    for word in nouns:
        stem = regular_singular(word)
        is_own_name = word not in common and counts[word] > _OWN_WORD * counts[stem]
        is_own_name |= word in acronyms
        if stem != word and (is_own_name or (stem not in known and stem in wordnet.uses)):
            singulars.setdefault(word, word)
    for word in sorted(nouns, key=lambda noun: -counts[noun]):
        singular = singulars.get(word) or regular_singular(word)
        for plural in _plurals(word, word in common) if len(word) > 2 or word in common else ():
            by_rule = regular_singular(plural)
            is_taken = plural in wordnet.uses or (by_rule != plural and by_rule in wordnet.uses)
            if len(word) > 1 and by_rule != singular and not is_taken:
                singulars.setdefault(plural, singular)
    return singulars


def _uses_by_part(wordnet: WordNet, word: str) -> dict[str, float]:
    """A word's use as each part of speech, and as a name ("p")."""
    parts = dict.fromkeys("nvarp", 0.0)
    for synset, use in wordnet.uses[word].items():
        is_name = synset[0] == "n" and word not in wordnet.synsets[synset].lemmas
        parts["p" if is_name else synset[0]] += use
    return parts


def wordnet_lexicon(wordnet: WordNet) -> Lexicon:
    """The lexicon that tags and keys text."""
    common = {lemma for synset in wordnet.synsets.values() for lemma in synset.lemmas if lemma.islower()}
    usual = {}
    for word in sorted(word for word in common if word.isalpha()):
        parts = _uses_by_part(wordnet, word)
        parts["n"] *= _NOUN_BIAS if parts["v"] > parts["a"] else 1.5
        if parts["p"] <= max(parts[part] for part in _TAGS):
            tag = _TAGS[max(_TAGS, key=parts.__getitem__)]
            usual[word] = tags.PARTICIPLE if tag == tags.ADJECTIVE and word.endswith(("ed", "ing")) else tag
    return Lexicon(_singulars(wordnet, common), usual)


def record_grammar(wordnet: WordNet, lexicon: Lexicon, ledger: Ledger) -> None:
    """Record each word's shares of the parts of speech. Regular forms of verbs count as verbs."""
    rows: dict[str, tuple[float, ...]] = {}
    for word in wordnet.uses:
        if lexicon.singular(word) == word or lexicon.singular(word) not in wordnet.uses:
            parts = _uses_by_part(wordnet, word)
            shares = (parts["n"] + parts["p"], parts["a"] + parts["r"], parts["v"], parts["p"])
            rows[word] = tuple(share / sum(parts.values()) for share in shares)
    for verb in [word for word, row in rows.items() if row[2] and word.isalpha()]:
        for ending in ("ed", "ing"):
            rows.setdefault(verb.removesuffix("e") + ending, (0.0, 0.0, 1.0, 0.0))
    ledger.add("grammar", ledger.keys(list(rows)), *zip(*rows.values(), strict=True))
