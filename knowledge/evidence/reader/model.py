"""Runs the entailment model."""

import threading
from collections import OrderedDict
from hashlib import blake2b
from typing import NamedTuple

import msgspec
import numpy as np

from tailsieve.knowledge.store import Snapshot
from tailsieve.knowledge.tables.reader import (
    CARD_FILE,
    IDS,
    MOST_TOKENS,
    NETWORK_FILE,
    TOKENIZER_FILE,
    TYPES,
    Card,
)

_REMEMBERED = 65_536
_SURE = 12.0  # Log-odds.


class Odds(NamedTuple):
    """Logarithms, each against the other classes."""

    entailed: float
    contradicted: float


def _against_rest(logits: np.ndarray, place: int | None) -> float:
    if place is None:
        return -_SURE
    return round(
        float(np.clip(logits[place] - np.logaddexp.reduce(np.delete(logits, place)), -_SURE, _SURE)), 3
    )


class EntailmentModel:
    """Each pair runs alone and on one thread, so that no batch and no core count can move a score."""

    def __init__(self, network: bytes | str, tokenizer: str, card: Card) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 3
        self._session = onnxruntime.InferenceSession(network, options, providers=["CPUExecutionProvider"])
        self._inputs, self.card = [each.name for each in self._session.get_inputs()], card
        self._tokenizer = Tokenizer.from_str(tokenizer)
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MOST_TOKENS)
        self._tokenizer.encode_special_tokens = True  # A "[SEP]" in a user's text stays text.
        self._answers, self._lock = OrderedDict[bytes, Odds](), threading.Lock()

    @classmethod
    def of(cls, snapshot: Snapshot) -> "EntailmentModel":
        card = msgspec.json.decode((snapshot.folder / CARD_FILE).read_bytes(), type=Card)
        tokenizer = (snapshot.folder / TOKENIZER_FILE).read_text(encoding="utf-8")
        return cls(str(snapshot.folder / NETWORK_FILE), tokenizer, card)

    def odds(self, premise: str, hypothesis: str) -> Odds:
        pair = [text.encode(errors="replace") for text in (premise, hypothesis)]
        key = blake2b(b"\xff".join(pair), digest_size=16).digest()
        if (known := self._answers.get(key)) is not None:
            return known
        encoded = self._tokenizer.encode(pair[0].decode(), pair[1].decode())
        given = {IDS: encoded.ids, TYPES: encoded.type_ids}
        ((logits,),) = self._session.run(None, {name: np.array([given[name]]) for name in self._inputs})
        odds = Odds(
            *(_against_rest(logits, place) for place in (self.card.entailment, self.card.contradiction))
        )
        with self._lock:
            self._answers[key] = odds
            if len(self._answers) > _REMEMBERED:
                self._answers.popitem(last=False)
        return odds
