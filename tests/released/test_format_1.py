"""What the release stored still opens, whole: snapshots, replay journals and dead letters."""

import json
from contextlib import closing
from itertools import product

import pytest
from typer.testing import CliRunner

from tailsieve.knowledge.store import verify
from tailsieve.worker.cli import app
from tests.fixtures.world import CLASSES, members
from tests.worker.streams import KafkaStream, eventually

BY_THE_SENTENCE = ("stated_by_sentence", "unsupported_by_sentence")


def ours(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def every_kind_of_candidate(people):
    for (name, _), kind in product(members(), CLASSES):
        yield {"subject": name, "relation": "isA", "object": kind}
    forms = ("{}", "large {}", "{} of Peru", "zzqx {}", "zzqx", "he", "not a {}")
    for left, right, relation in product(forms, forms, ("isA", "is", "borders", "is not")):
        yield {"subject": left.format("otter"), "relation": relation, "object": right.format("animal")}
    for p in people[::4]:
        pairs = [("worksFor", p.firm), ("worksFor", p.other_firm), ("employs", p.firm), ("born in", p.town)]
        pairs += [
            ("born", f"May {p.year}"),
            ("birthDate", "1701-02-03"),
            ("plays", p.instrument),
            ("isA", "person"),
        ]
        texts = [None, f"She works for {p.firm}. She is a person.", f"{p.name} wasn't born in {p.town}."]
        texts += [f"It rained. {p.name} was born on 3 May {p.year} in {p.town}, and sued {p.other_firm}."]
        for (relation, other), text in product(pairs, texts):
            yield {"subject": p.name, "relation": relation, "object": other, "sentence": text}
            yield {
                "subject": other,
                "relation": relation,
                "object": p.name,
                "sentence": text,
                "object_type": "person",
            }


@pytest.mark.parametrize("store", ["plain", "trained"])
def test_a_snapshot_opens_and_gives_the_releases_evidence(released, store, tmp_path):
    snapshot, file = released.folder / store, tmp_path / "candidates.jsonl"
    file.write_text("".join(json.dumps(each) + "\n" for each in every_kind_of_candidate(released.people)))
    assert verify(snapshot).format == 1
    then, now = (
        list(map(json.loads, judge("judge", "--snapshot", snapshot, file).splitlines()))
        for judge in (released.run, ours)
    )
    assert len({verdict["reason"] for verdict in then}) >= 13
    for old, new in zip(then, now, strict=True):
        assert new["evidence"] == old["evidence"] or new["candidate"]["subject"][0].isupper()
        assert {old["decision"], new["decision"]} != {"accept", "reject"} or new[
            "reason"
        ] in BY_THE_SENTENCE, (old, new)
        if old["reason"] == new["reason"] == "pattern_match" and "span" not in new:
            assert new["score"] == pytest.approx(old["score"], abs=1.1e-4)
    accepted = [new["decision"] for old, new in zip(then, now, strict=True) if old["decision"] == "accept"]
    assert accepted.count("accept") > 0.9 * len(accepted)


def test_a_snapshot_can_be_trained_again(released, tmp_path):
    labels = released.folder / "labels.csv"
    ours("train", "--snapshot", released.folder / "trained", "--labels", labels, "--out", tmp_path)
    assert "accept" in ours("explain", "--snapshot", tmp_path, "Kenya", "isA", "country")


@pytest.fixture
def kafka(broker):
    with closing(KafkaStream(broker.address)) as stream:
        yield stream.create(partitions=2)


def options(released, kafka):
    return (
        "--snapshot",
        released.folder / "plain",
        "--bootstrap-servers",
        kafka.address,
        "--topic",
        kafka.topic,
    )


def test_a_replay_that_the_release_began_is_resumed(released, kafka):
    for partition in (0, 1):
        facts = (
            {"id": n, "subject": "otter", "relation": "isA", "object": "animal"}
            for n in range(partition, 3000, 2)
        )
        kafka.feed([json.dumps(fact).encode() for fact in facts], partition=partition)
    replay = ("replay", *options(released, kafka), "--name", "r", "--metrics-port", 0)
    with released.start(*replay, "--batch-size", 5) as process:
        try:
            eventually(lambda: f"{kafka.topic}.replay.r.accepted" in kafka.admin.list_topics(), 120)
            eventually(lambda: kafka.records("replay.r.accepted"))
        finally:
            process.terminate()
    assert process.returncode == 1  # Stopped before the end.
    kafka.feed([b"{}"])
    assert "0 dead-lettered" in ours(*replay)
    assert sorted(event["id"] for event in kafka.events("replay.r.accepted")) == list(range(3000))


def test_the_releases_group_and_dead_letters_are_carried_on(released, kafka):
    rebel = [{"id": n, "head": "otter", "type": "instance of", "tail": "animal"} for n in range(3)]
    listed = {"triples": [["dog", "isA", "animal"], ["cat", "isA", "animal"]]}
    kafka.feed([json.dumps(each).encode() for each in (*rebel, listed)], headers=[("trace", b"7")])
    common = options(released, kafka)
    released.run("run", *common, "--until-drained", "--metrics-port", 0)
    kafka.settle()
    released.run("dead-letters", "retry", *common, "--input-format", "rebel", status=1)
    kafka.settle()

    assert len(ours("dead-letters", "list", "--json", *common[2:]).splitlines()) == 1
    assert "answered: 1 " in ours("dead-letters", "retry", *common, "--input-format", "triples")
    kafka.feed([b'{"id": 3, "subject": "fox", "relation": "isA", "object": "animal"}'])
    ours("run", *common, "--until-drained", "--metrics-port", 0)
    subjects = [event["candidate"]["subject"] for event in kafka.events("accepted")]
    assert subjects == ["otter"] * 3 + ["dog", "cat", "fox"]
