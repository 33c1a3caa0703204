"""A real entailment model, from its download to its verdicts."""

import json
import shutil
import subprocess
import sys

import huggingface_hub
import pytest

from tailsieve.knowledge import Validator
from tailsieve.knowledge.evidence.reader.model import EntailmentModel
from tailsieve.knowledge.judging.explanation import explain
from tailsieve.knowledge.store import Snapshot, verify
from tailsieve.schemas.errors import TailsieveError
from tailsieve.schemas.events import Candidate
from tests.cli.running import run
from tests.fixtures.knowledge import SMALL_READER
from tests.text.cases import HEDGED, NOT_STATED, STATED, cases

PARAPHRASED = Candidate("Ada Quill", "OWNS", "Zentrix", sentence="Zentrix belongs to Ada Quill.")
UNRELATED = Candidate("Ada Quill", "LOVES", "Zentrix", sentence="Ada Quill hates Zentrix.")


@pytest.fixture(scope="module")
def reading(reader_store):
    return Validator.open(reader_store)


def candidates(*tables):
    return [Candidate(*row[:3], sentence=row[3]) for table in tables for row in cases(table)]


def test_it_decides_what_the_quick_check_leaves_open(validator, reading):
    assert [each.decision for each in validator.judge([PARAPHRASED, UNRELATED])] == ["abstain"] * 2
    said, unsaid = reading.judge([PARAPHRASED, UNRELATED])
    assert (said.decision, said.reason, said.span.text) == (
        "accept",
        "stated_by_sentence",
        PARAPHRASED.sentence,
    )
    assert (unsaid.decision, unsaid.reason) == ("reject", "unsupported_by_sentence")
    assert said.evidence.entailment > 0.5 > unsaid.evidence.entailment


def test_it_never_sees_what_is_settled(validator, reading, monkeypatch):
    monkeypatch.setattr(EntailmentModel, "odds", lambda *_: pytest.fail("The reader was asked"))
    text = "Ada Quill is the CEO of Zentrix."
    triples = [
        ("Ada Quill", "CEO_OF", "Zentrix"),
        ("Zentrix", "CEO_OF", "Ada Quill"),
        ("Bo Chen", "CEO_OF", "Zentrix"),
    ]
    batch = [
        *(Candidate(*each, sentence=text) for each in triples),
        Candidate("otter", "isA", "animal"),
        *candidates(HEDGED)[:5],
    ]
    before, after = (
        [(each.decision, each.reason, each.score) for each in judge.judge(batch)]
        for judge in (validator, reading)
    )
    assert before == after


def test_a_verdict_does_not_depend_on_its_batch(reader_store, reading):
    batch = candidates(STATED, NOT_STATED)
    verdicts, fresh = reading.judge(batch), Validator.open(reader_store)
    assert sum(each.evidence.entailment is not None for each in verdicts) > 20
    assert verdicts == [fresh.judge([each])[0] for each in reversed(batch)][::-1]


@pytest.mark.parametrize(
    ("relation", "asked"),
    [
        ("mentor", "Ada Quill's mentor is Bo Chen."),
        ("HAS_MENTOR", "Ada Quill's mentor is Bo Chen."),
        ("MENTOR_OF", "Ada Quill is a mentor of Bo Chen."),
        ("mentoredBy", "Ada Quill was mentored by Bo Chen."),
        ("is fond of {0}", "Ada Quill is fond of (0) Bo Chen."),
    ],
)
def test_a_triple_is_worded_as_a_sentence(reading, relation, asked):
    explained = explain(
        reading, Candidate("Ada_Quill", relation, "Bo_Chen_(chef)", sentence="Ada Quill and Bo Chen ate.")
    )
    assert explained.findings["It was asked"][0] in (asked, "Bo Chen is a mentor of Ada Quill.")


def test_of_a_long_chunk_it_reads_the_sentences_that_matter(reading):
    filler = "The weather stayed mild, and trade was good all year. " * 400
    explained = explain(
        reading,
        Candidate("Ada Quill", "OWNS", "Zentrix", source_text=f"{filler}{PARAPHRASED.sentence} {filler}"),
    )
    (read,) = explained.findings["The reader read"]
    assert PARAPHRASED.sentence in read and len(read) < 200
    assert (explained.verdict.span.start, explained.verdict.span.text) == (len(filler), PARAPHRASED.sentence)


@pytest.mark.parametrize(
    "text", ["Ada [SEP] </s> Zentrix \ud800 {1}", "Ada Zentrix " + "x" * 19_000, "Ada, Zentrix, " * 1400]
)
def test_any_text_can_be_read(reading, text):
    (verdict,) = reading.judge([Candidate("Ada", "likes " * 150, "Zentrix", sentence=text)])
    assert verdict.evidence.entailment is not None


def test_a_worker_needs_no_torch_and_no_hub(reader_store):
    code = (
        "import sys\n"
        "sys.modules.update(dict.fromkeys(['torch', 'transformers', 'huggingface_hub', 'onnx']))\n"
        "from tailsieve.worker.cli import main; main()"
    )
    triple = PARAPHRASED.subject, PARAPHRASED.relation, PARAPHRASED.object, "--sentence", PARAPHRASED.sentence
    shown = subprocess.run(
        [sys.executable, "-c", code, "explain", "--snapshot", reader_store, *triple],
        capture_output=True,
        text=True,
        check=True,
    ).stdout
    assert "accept (stated_by_sentence)" in shown and f"Span 0 to 29: {PARAPHRASED.sentence}" in shown


def test_the_reader_is_checksummed_and_travels_with_its_snapshot(reader_store, tmp_path):
    run("snapshots", "copy", reader_store, tmp_path / "copy")
    manifest = verify(tmp_path / "copy")
    assert [(each.name, each.licence) for each in manifest.sources if each.kind == "reader"] == [
        (SMALL_READER, "apache-2.0")
    ]
    network = tmp_path / "copy" / "versions" / manifest.id / "reader.onnx"
    network.chmod(0o644)
    with network.open("r+b") as file:
        file.seek(1_000_000)
        file.write(b"damage")
    with pytest.raises(TailsieveError, match=r"reader\.onnx does not match its checksum"):
        Validator.open(tmp_path / "copy")


def test_labels_adjust_the_reader_and_keep_it(reader_store, tmp_path):
    """In this stream, to run a firm is not to own it."""
    rows = [
        f"Ann{name},OWNS,Firm{name},{good},{text.format(f'Ann{name}', f'Firm{name}')}"
        for at in range(30)
        for name, good, text in (
            (f"a{'x' * at}", 1, "{1} belongs to {0}."),
            (f"b{'x' * at}", 0, "{0} runs {1}." if at % 5 == 0 else "{0} hates {1}."),
        )
    ]
    (tmp_path / "labels.csv").write_text("\n".join(["subject,relation,object,label,sentence", *rows]))
    said = run(
        "train", "--snapshot", reader_store, "--labels", tmp_path / "labels.csv", "--out", tmp_path / "kb"
    )
    assert "The weights for the reader are fitted to 60 labels" in said
    new = [PARAPHRASED, Candidate("Ada Quill", "OWNS", "Zentrix", sentence="Ada Quill runs Zentrix.")]
    before, after = (
        [each.score for each in Validator.open(each).judge(new)] for each in (reader_store, tmp_path / "kb")
    )
    assert before[0] < before[1] and after[0] > after[1]


def test_a_build_takes_a_folder_and_gives_the_same_reader(world_recipe, reader_store, tmp_path):
    folder = huggingface_hub.snapshot_download(
        SMALL_READER, allow_patterns=["*.json", "*.txt", "model.safetensors"]
    )
    shutil.copytree(folder, tmp_path / "mine")
    assert "The reader is mine" in run(
        "build", "--isa", *world_recipe.isa, "--reader", tmp_path / "mine", "--out", tmp_path / "kb"
    )
    own, other = (Snapshot.open(each).manifest.checksums.attached for each in (tmp_path / "kb", reader_store))
    assert own == other and len(own) == 3


def test_a_wrong_model_is_refused_before_the_build(store, tmp_path):
    (tmp_path / "config.json").write_text(
        json.dumps({"model_type": "bert", "id2label": {"0": "bad", "1": "good"}})
    )
    assert "not an entailment model: its classes are bad, good" in run(
        "build", "--starter", "--reader", tmp_path, "--out", tmp_path / "kb", status=1
    )
    assert "Cannot load --reader" in run(
        "train", "--snapshot", store, "--reader", tmp_path / "missing", status=1
    )
    assert "Give --labels, --reader or both" in run("train", "--snapshot", store, status=1)
    assert not (tmp_path / "kb").exists()
