"""The map step of a build: everything that one shard of the corpus yields on its own."""

from collections.abc import Sequence

import msgspec
import numpy as np

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.learning.collector import seldom_collected
from tailsieve.knowledge.learning.mining.attributes import attribute_pairs, contrasted_attributes
from tailsieve.knowledge.learning.mining.definitions import definitions
from tailsieve.knowledge.learning.mining.hearst import listed_pairs
from tailsieve.knowledge.learning.mining.tokens import TOKENS_FILE, tokens_file
from tailsieve.knowledge.sources.corpus import Document
from tailsieve.knowledge.sources.ledger import Ledger, Spelling
from tailsieve.knowledge.tables.terms import Origin
from tailsieve.knowledge.text import wordclasses as tags
from tailsieve.knowledge.text.lexicon import Lexicon
from tailsieve.knowledge.text.tagging import Tagged, tag_texts


def mine_shard(documents: Sequence[Document], lexicon: Lexicon) -> dict[str, bytes]:
    """The shard's part of the ledger, and its tokens for the later pass over contexts, as files."""
    ledger = Ledger(lexicon.stems, Spelling.MINED)
    whole = tag_texts([document.text for document in documents], lexicon)
    text, _ = whole.without_asides()

    edges = [(entity, name, Origin.PATTERN, weight) for entity, name, weight in listed_pairs(text, lexicon)]
    words = []
    for definition in definitions(text, documents, lexicon):
        origin = Origin.DEFINED if definition.is_lead else Origin.PATTERN
        for entity in definition.names:
            edges += [(entity, name, origin, weight) for name, weight in definition.classes]
            words += [(entity, word, origin) for word in definition.words]
    ledger.add_terms("edge", edges)
    ledger.add_terms("word", words)
    ledger.add_terms("attribute", list(attribute_pairs(text)))
    ledger.add_terms("contrast", list(contrasted_attributes(text)))

    keys = ledger.keys(whole.vocabulary)
    letters = np.frombuffer(whole.tags.encode(), np.uint8)
    _count_usage(ledger, whole, keys, letters)
    titles = [document.title for document in documents]
    return {**ledger.files(), TOKENS_FILE: tokens_file(whole, keys, titles, lexicon.stems)}


def _count_usage(ledger: Ledger, text: Tagged, keys: Array, letters: Array) -> None:
    uses = np.bincount(text.tokens, minlength=len(keys))
    inner = np.bincount(text.tokens[np.roll(letters, 1) != ord(tags.END)], minlength=len(keys))
    upper = np.array([token[0].isupper() for token in text.vocabulary], bool)
    ledger.add("usage", keys, uses, inner * upper, inner * ~upper)


def mine_packed(documents: bytes, lexicon: bytes) -> dict[str, bytes]:
    """Takes bytes, which no scheduler looks into."""
    decode = msgspec.msgpack.decode
    with seldom_collected():
        return mine_shard(decode(documents, type=list[Document]), Lexicon(*decode(lexicon)))
