"""Fetches an entailment model, and converts it into the files that a snapshot holds."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import huggingface_hub
import msgspec
import onnx
import onnxruntime
import onnxscript  # noqa: F401  Torch's exporter needs it, and would say so only after the download.
import torch
import transformers
from onnxruntime.quantization import quantize_dynamic
from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer

from tailsieve.knowledge.evidence.reader.model import EntailmentModel
from tailsieve.knowledge.store import Provenance
from tailsieve.knowledge.store.manifest import file_sha256
from tailsieve.knowledge.tables.fitted import shipped
from tailsieve.knowledge.tables.reader import (
    CARD_FILE,
    IDS,
    MOST_TOKENS,
    NETWORK_FILE,
    TOKENIZER_FILE,
    TYPES,
    Card,
)
from tailsieve.schemas.errors import TailsieveError

DEFAULT = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
_DEFAULT_LICENCE = "MIT; trained on MNLI, FEVER and ANLI, the last of which is CC BY-NC 4.0"
_BLOCK = (
    128  # Weights that share a scale. With one scale for a whole matrix, DeBERTa's outliers cost accuracy.
)
_LARGEST = 500_000_000  # Parameters. An ONNX file holds at most 2 GB.
_PREMISE = "The bridge was built in 1901 and is still in use."
_ENTAILED, _UNRELATED = "The bridge was built in 1901.", "The tower was pulled down last week."


class _Logits(torch.nn.Module):
    def __init__(self, model: torch.nn.Module, has_types: bool) -> None:
        super().__init__()
        self.model, self.has_types = model, has_types

    def forward(self, ids: torch.Tensor, types: torch.Tensor) -> Any:
        return self.model(input_ids=ids, **{"token_type_ids": types} if self.has_types else {}).logits


@contextmanager
def _quiet() -> Iterator[None]:
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(logging.NOTSET)


def _card(name: str, labels: dict[int, str]) -> Card:
    places = {label.lower()[:6]: place for place, label in labels.items()}
    if "entail" not in places or len(labels) < 2:
        raise TailsieveError(
            f"--reader {name} is not an entailment model: its classes are {', '.join(labels.values())}. "
            "One must be called entailment, in the `id2label` of its config.json."
        )
    return Card(places["entail"], places.get("contra"), shipped().refuted_below)


def _load(kind: Any, name: str, **options: Any) -> Any:
    """Only weights and settings are read. No code of the model's own is run."""
    try:
        return kind.from_pretrained(name, trust_remote_code=False, **options)
    except (OSError, ValueError) as error:
        raise TailsieveError(
            f"Cannot load --reader {name}. Give `default`, a Hugging Face id or a model's folder. "
            f"The library says: {str(error).splitlines()[0]}"
        ) from error


def check_reader(given: str) -> tuple[str, Card]:
    """The model's name and classes. It fetches only the settings, so a wrong name is refused at once."""
    name = DEFAULT if given == "default" else given
    return name, _card(name, _load(transformers.AutoConfig, name).id2label)


def _load_model(name: str) -> Any:
    model = _load(transformers.AutoModelForSequenceClassification, name, dtype=torch.float32)
    if model.num_parameters() > _LARGEST:
        raise TailsieveError(f"--reader {name} has over {_LARGEST:,} parameters. Choose a smaller model.")
    return model.eval()


def _export(model: Any, tokenizer: Any, scratch: Path, target: Path) -> None:
    sample = tokenizer(_PREMISE, _ENTAILED, return_tensors="pt", return_token_type_ids=True)
    length, exported, folded = (
        torch.export.Dim("length", min=4, max=MOST_TOKENS),
        scratch / "plain.onnx",
        scratch / "folded.onnx",
    )
    program = torch.onnx.export(
        _Logits(model, "token_type_ids" in tokenizer.model_input_names).eval(),
        (sample["input_ids"], sample["token_type_ids"]),
        input_names=[IDS, TYPES],
        dynamic_shapes=({1: length}, {1: length}),
        verbose=False,
    )
    assert program is not None
    for (
        node
    ) in program.model.graph:  # Stack traces, with this machine's paths, would change the snapshot's id.
        node.metadata_props.clear()
    program.save(exported)
    # Folding does once what does not depend on the input, such as DeBERTa's projections of positions.
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.optimized_model_filepath = str(folded)
    onnxruntime.InferenceSession(exported, options, providers=["CPUExecutionProvider"])
    quantize_dynamic(folded, exported, op_types_to_quantize=["Gather"])
    quantiser = MatMulNBitsQuantizer(
        onnx.load(exported), bits=8, block_size=_BLOCK, is_symmetric=True, accuracy_level=4
    )
    quantiser.process()
    onnx.save(quantiser.model.model, target)


def _licence(name: str) -> str:
    if name == DEFAULT:
        return _DEFAULT_LICENCE
    card = Path(name, "README.md") if Path(name).is_dir() else name
    try:
        return str(huggingface_hub.ModelCard.load(card).data.license or "not stated")
    except (OSError, ValueError):
        return "not stated"


def convert_reader(given: str, folder: Path) -> Provenance:
    """Writes the reader's files into the folder. `given` is `default`, a Hugging Face id or a folder."""
    with _quiet():
        name, card = check_reader(given)
        model, tokenizer = _load_model(name), _load(transformers.AutoTokenizer, name)
        try:
            _export(model, tokenizer, folder, folder / NETWORK_FILE)
        except torch.onnx.OnnxExporterError as error:
            raise TailsieveError(f"Cannot convert --reader {name} to ONNX. Choose another model.") from error
        licence = _licence(name)
    spelling = tokenizer.backend_tokenizer.to_str()
    (folder / TOKENIZER_FILE).write_text(spelling, encoding="utf-8")
    (folder / CARD_FILE).write_bytes(msgspec.json.encode(card))
    converted = EntailmentModel(str(folder / NETWORK_FILE), spelling, card)
    if not converted.odds(_PREMISE, _ENTAILED).entailed > 0 > converted.odds(_PREMISE, _UNRELATED).entailed:
        raise TailsieveError(
            f"--reader {name} cannot tell what a plain sentence entails. Check its `id2label`."
        )
    shown = Path(name).resolve().name if Path(name).is_dir() else name
    return Provenance(shown, "reader", licence, file_sha256(folder / NETWORK_FILE))
