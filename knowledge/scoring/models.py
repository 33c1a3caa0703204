"""A snapshot's three classifiers: of isA facts, of pairs, and of pairs with a sentence."""

from collections.abc import Mapping

import msgspec

from tailsieve.knowledge.relations.check import SENTENCE_FEATURES
from tailsieve.knowledge.relations.pairs import PAIR_FEATURES
from tailsieve.knowledge.scoring.classifier import Classifier, Stored
from tailsieve.knowledge.scoring.features import FEATURES

Models = Mapping[str, Classifier]
MODEL_FEATURES = {"isa": FEATURES, "pair": PAIR_FEATURES, "sentence": SENTENCE_FEATURES}


class _File(msgspec.Struct):
    """Training always starts from the label-free classifiers, so it never compounds."""

    unlabelled: dict[str, Stored]
    trained: dict[str, Stored]


def write_models(unlabelled: Models, trained: Models) -> bytes:
    return msgspec.msgpack.encode(
        _File(*({name: model.stored() for name, model in models.items()} for models in (unlabelled, trained)))
    )


def read_models(content: bytes) -> tuple[Models, Models]:
    """The label-free classifiers, and those that serve."""
    file = msgspec.msgpack.decode(content, type=_File)
    unlabelled, trained = (
        {name: Classifier.load(stored, MODEL_FEATURES[name]) for name, stored in models.items()}
        for models in (file.unlabelled, file.trained)
    )
    return unlabelled, unlabelled | trained
