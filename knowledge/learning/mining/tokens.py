"""A shard's tokens, kept on disk for the passes that need the merged knowledge."""

import hashlib
import io
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.patterns.units import Span, Units, read_units, title_keys
from tailsieve.knowledge.text.keys import KeyIndex, Stems, chain_all, find_all
from tailsieve.knowledge.text.tagging import Tagged

TOKENS_FILE = "tokens.npz"
_LONGEST_PHRASE = 4


def tokens_file(text: Tagged, keys: Array, titles: Sequence[str | None], stems: Stems) -> bytes:
    file, letters = io.BytesIO(), np.frombuffer(text.tags.encode(), np.uint8)
    np.savez(
        file,
        keys=keys,
        tokens=text.tokens,
        tags=letters,
        starts=text.starts,
        titles=title_keys(titles, stems),
    )
    return file.getvalue()


def phrase_spans(words: Array, phrases: Array) -> list[Span]:
    """Where the tokens spell one of the phrases, of two words or more, the longest first."""
    index, keys, ends = KeyIndex.of(phrases), words, np.zeros(len(words), np.int64)
    for length in range(2, _LONGEST_PHRASE + 1) if len(phrases) else ():
        keys = chain_all(keys[:-1], words[length - 1 :])
        found = np.flatnonzero(find_all(index, keys) >= 0)
        ends[found] = found + length
    spans = [Span(0, 0)]
    for first in np.flatnonzero(ends).tolist():
        if first >= spans[-1].end:
            spans.append(Span(first, int(ends[first])))
    return spans[1:]


def shard_units(shard: Path, phrases: Array) -> Units:
    """`phrases` holds the sorted keys of lower-case terms that count as names.

    The result is kept for the next pass.
    """
    kept = shard.with_suffix(f".units-{hashlib.sha256(phrases.tobytes()).hexdigest()[:12]}.npz")
    if kept.exists():
        with np.load(kept) as stored:
            return Units(**stored)
    with np.load(shard) as stored:
        keys, tokens = stored["keys"], stored["tokens"]
        text = Tagged([], tokens, stored["tags"].tobytes().decode(), stored["starts"])
        units = read_units(text, keys, stored["titles"], phrase_spans(keys[tokens], phrases))
    np.savez(kept, **units._asdict())
    return units
