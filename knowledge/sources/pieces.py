"""WordLlama's token vectors, read from its package as data. The package is never imported."""

import re
from collections import defaultdict
from importlib.metadata import distribution
from pathlib import Path

import msgspec
import numpy as np
from safetensors.numpy import load_file

from tailsieve.knowledge.tables.embeddings import Quantised, piece_key

_OPENS_WORD = "\u2581"


def starter_pieces() -> Quantised:
    """The pieces of plain letters and digits, each as the mean over its spellings in either case."""
    folder = Path(str(distribution("wordllama").locate_file("wordllama")))
    (vectors,) = load_file(folder / "weights" / "l2_supercat_256.safetensors").values()
    tokenizer = msgspec.json.decode(
        (folder / "tokenizers" / "l2_supercat_tokenizer_config.json").read_bytes()
    )
    rows = defaultdict(list)
    for token, row in tokenizer["model"]["vocab"].items():
        if re.fullmatch(f"{_OPENS_WORD}?[A-Za-z0-9]+", token):
            rows[piece_key(token.lstrip(_OPENS_WORD).lower(), opens_word=token[0] == _OPENS_WORD)].append(row)
    means = [vectors[own].mean(axis=0, dtype=np.float32) for own in rows.values()]
    return Quantised.of(np.array(list(rows), np.uint64), np.array(means))
