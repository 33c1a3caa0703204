"""What the reader costs, beside its model run plainly."""

import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from random import Random
from statistics import mean

from sklearn.metrics import roc_auc_score

from ops.accuracy import JUDGED_TEXTS, labels_of
from tailsieve.knowledge import Validator
from tailsieve.knowledge.sources.tables import read_labels
from tailsieve.schemas.events import Candidate

_READ_OF_A_SET = 100


def _plain_model(name: str) -> Callable[[Sequence[Candidate]], list[float]]:
    """As its card shows: transformers and torch, on the whole text and the triple's words in a row."""
    import torch
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    torch.set_num_threads(1)
    model, tokenizer = (
        AutoModelForSequenceClassification.from_pretrained(name, dtype=torch.float32),
        AutoTokenizer.from_pretrained(name),
    )

    @torch.inference_mode()
    def entailment(each: Candidate) -> float:
        pair = tokenizer(
            each.sentence,
            f"{each.subject} {each.relation} {each.object}.",
            truncation=True,
            return_tensors="pt",
        )
        return float(model(**pair).logits.softmax(-1)[0, model.config.label2id["entailment"]])

    return lambda candidates: list(map(entailment, candidates))


def reader(data: Path, snapshot: str) -> Iterator[str]:
    validator = Validator.open(snapshot)
    validator.warm()
    (name,) = (each.name for each in validator.snapshot.manifest.sources if each.kind == "reader")
    contestants = _plain_model(name), lambda candidates: [each.score for each in validator.judge(candidates)]
    figures = []
    yield "| Set | Plain model: CPU ms | AUC | With the reader: CPU ms | AUC |"
    yield "|---|---:|---:|---:|---:|"
    for labels in JUDGED_TEXTS:
        rows = Random(0).sample(read_labels(labels_of(data, labels)), _READ_OF_A_SET)
        candidates, good, own = [row.candidate for row in rows], [row.good for row in rows], []
        for score in contestants:
            began = time.process_time()
            scores = score(candidates)
            own += [1e3 * (time.process_time() - began) / len(rows), roc_auc_score(good, scores)]
        figures.append(own)
        yield "| `{}` | {:.0f} | {:.3f} | {:.0f} | {:.3f} |".format(labels, *own)
    yield "| Mean | {:.0f} | {:.3f} | {:.0f} | {:.3f} |".format(*map(mean, zip(*figures, strict=True)))
