"""What a text costs: the quick check beside the release, and the reader beside its model run plainly."""

import io
import os
import subprocess
import sys
import tarfile
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from random import Random
from statistics import mean, median

from sklearn.metrics import roc_auc_score

from ops.accuracy import JUDGED_TEXTS, TAILSIEVE, labels_of
from ops.bench import judging
from tailsieve.knowledge import Validator
from tailsieve.schemas.events import Candidate

RELEASE = "fc380d6"
_BUILT_IN, _READ_OF_A_SET = "sentences-crowd", 250


def _released(folder: Path) -> dict[str, str]:
    """The environment in which Python imports the release."""
    archive = ["git", "archive", "--prefix=tailsieve/", RELEASE, "schemas", "knowledge", "worker"]
    source = subprocess.run(archive, cwd=Path(__file__).parents[2], stdout=subprocess.PIPE, check=True).stdout
    with tarfile.open(fileobj=io.BytesIO(source)) as tar:
        tar.extractall(folder / "release", filter="data")
    return os.environ | {"PYTHONPATH": str(folder / "release")}


def quick(folder: Path, data: Path, starter: str, old_starter: str | None, rounds: int) -> Iterator[str]:
    released, old = _released(folder), old_starter or str(folder / "old-starter")
    if not old_starter:
        subprocess.run(
            [*TAILSIEVE, "build", "--starter", "--out", old],
            cwd=folder,
            env=released,
            check=True,
            stdout=sys.stderr,
        )
    names = [_BUILT_IN, *JUDGED_TEXTS]

    def costs(snapshot: str, sets: Sequence[str], environment: dict[str, str] | None) -> list[float]:
        command = [
            sys.executable,
            "-P",
            judging.__file__,
            snapshot,
            *(str(labels_of(data, name)) for name in sets),
        ]
        return list(
            map(
                float,
                subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True).stdout.split(),
            )
        )

    runs = [[*costs(old, names[:1], released), *costs(starter, names, None)] for _ in range(rounds)]
    before, *now = map(median, zip(*runs, strict=True))
    yield "| `judge` on the starter | CPU µs a candidate | Beside 0.1.0 |"
    yield "|---|---:|---:|"
    yield f"| 0.1.0, `{_BUILT_IN}` | {before:.0f} | 1 |"
    yield from (
        f"| `{name}` | {cost:.0f} | {cost / before:.2f} |" for name, cost in zip(names, now, strict=True)
    )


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
        rows = Random(0).sample(
            list(zip(*judging.read_rows(labels_of(data, labels)), strict=True)), _READ_OF_A_SET
        )
        (candidates, good), own = zip(*rows, strict=True), []
        for score in contestants:
            began = time.process_time()
            scores = score(candidates)
            own += [1e3 * (time.process_time() - began) / len(rows), roc_auc_score(good, scores)]
        figures.append(own)
        yield "| `{}` | {:.0f} | {:.3f} | {:.0f} | {:.3f} |".format(labels, *own)
    yield "| Mean | {:.0f} | {:.3f} | {:.0f} | {:.3f} |".format(*map(mean, zip(*figures, strict=True)))
