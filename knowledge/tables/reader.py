"""An entailment model as a snapshot holds it: three files beside the knowledge."""

from msgspec import Struct

from tailsieve.knowledge.store.sections import Attached

NETWORK_FILE, TOKENIZER_FILE, CARD_FILE = "reader.onnx", "reader-tokenizer.json", "reader.json"
READER = Attached("reader", 1, (NETWORK_FILE, TOKENIZER_FILE, CARD_FILE))
IDS, TYPES = "ids", "types"  # The network's inputs.
MOST_TOKENS = 256  # Of a premise and a hypothesis together.


class Card(Struct, frozen=True):
    """Which of the network's outputs mean what. A model of two classes has no `contradiction`.

    With log-odds of entailment below `refuted_below`, a text surely does not support a triple.
    """

    entailment: int
    contradiction: int | None
    refuted_below: float
