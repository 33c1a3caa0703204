"""Dead letters are listed, and after a fix each gets its verdict once, on real Kafka."""

import json
from contextlib import closing

import msgpack
import pytest
from typer.testing import CliRunner

from tailsieve.schemas.dialect import Dialect
from tailsieve.schemas.errors import TailsieveError
from tailsieve.worker.cli import app
from tailsieve.worker.letters.retry import Retry
from tailsieve.worker.settings import Cluster, Route
from tailsieve.worker.stream.loop import Worker
from tailsieve.worker.transports.kafka.python.writer import PythonWriter
from tests.fixtures.records import RECORDS
from tests.worker.streams import ObjectJudge, eventually

REBEL = {"head": "otter", "type": "instance of", "tail": "yes"}


def dump(*values):
    return [json.dumps(value).encode() for value in values]


def drain(kafka, judge, output="json", **dialect):
    with kafka.open() as transport:
        Worker(transport, judge, output=output, dialect=Dialect(**dialect)).run(until_drained=True)
    kafka.settle()


def command(kafka, *arguments):
    given = [*map(str, arguments), "--bootstrap-servers", kafka.address, "--topic", kafka.topic]
    result = CliRunner().invoke(app, given, env={"COLUMNS": "200"}, catch_exceptions=False)
    kafka.settle()
    return result


def waiting(kafka, *options):
    return list(
        map(json.loads, command(kafka, "dead-letters", "list", "--json", *options).stdout.splitlines())
    )


def retry(kafka, judge=None):
    return Retry(Cluster(kafka.address), Route(kafka.topic), judge or ObjectJudge(), "json", Dialect("rebel"))


def test_a_wrong_option_is_mended_by_one_command_and_never_twice(kafka, store, validator):
    kafka.create(partitions=2)
    kafka.feed([*dump(RECORDS["rebel"][1]), b"\x1b[2J[red]", None], partition=1, headers=[("trace", b"7")])
    drain(kafka, validator)
    shown = command(kafka, "dead-letters", "list").stdout
    assert "2 waiting" in shown and "--input-format rebel" in shown and r"\x1b[2J[red]" in shown

    again = ("dead-letters", "retry", "--snapshot", store, "--input-format", "rebel")
    assert "answered: 1 " in command(kafka, *again, "--dry-run").stdout and not kafka.ids()
    first, second = command(kafka, *again, "--cause", "other_format"), command(kafka, *again)
    assert (first.exit_code, second.exit_code) == (0, 1)
    assert "1 accepted, 1 rejected" in first.stdout and "answered: 0 " in second.stdout
    [verdict] = kafka.records("accepted")
    assert (verdict.partition, verdict.key, verdict.headers[0]) == (1, b"k", ("trace", b"7"))
    assert json.loads(verdict.value)["id"] == f"{kafka.topic}:1:0:0"
    assert [letter["cause"] for letter in waiting(kafka)] == ["malformed"]
    assert len(kafka.events("dead-letters")) == 2


def test_an_edited_item_keeps_its_place_and_its_sentence(kafka, store, validator, tmp_path):
    record = {
        "sentence": "An otter is an animal.",
        "triples": [["dog", "isA", "animal"], ["otter", "isA", ""]],
    }
    kafka.create().feed([msgpack.packb(record), b"{"])
    drain(kafka, validator, "msgpack", format="triples")
    [letter] = waiting(kafka, "--cause", "blank_term")
    (tmp_path / "edits").write_text(json.dumps({**letter, "text": letter["text"].replace('""', '"animal"')}))
    again = (
        "dead-letters",
        "retry",
        "--snapshot",
        store,
        "--input-format",
        "triples",
        "--output-format",
        "msgpack",
    )
    assert command(kafka, *again, "--edited", tmp_path / "edits").exit_code == 0
    assert "not waiting: 1." in command(kafka, *again, "--edited", tmp_path / "edits").stdout
    verdicts = [msgpack.unpackb(each.value) for each in kafka.records("accepted")]
    assert [(each["source"]["index"], each["candidate"]["sentence"]) for each in verdicts] == [
        (index, record["sentence"]) for index in (0, 1)
    ]


def test_a_cut_letter_is_read_from_its_record_and_broken_siblings_wait(kafka):
    kafka.create().create(".dead-letters", configs={"max.message.bytes": "2000"})
    kafka.feed(dump([{**REBEL, "pad": "x" * 5000}, {**REBEL, "head": " "}]))
    drain(kafka, ObjectJudge())
    assert waiting(kafka)[0]["truncated"]
    assert retry(kafka).run((), lambda _: None).answered == 1
    assert [len(each["candidate"]["pad"]) for each in kafka.events("accepted")] == [5000]
    assert [(each["cause"], each["source"]["index"]) for each in waiting(kafka)] == [("blank_term", 1)]


def test_a_retry_that_dies_or_is_overtaken_repeats_nothing(kafka, monkeypatch):
    kafka.create().feed(dump(*({**REBEL, "id": number} for number in range(5))))
    drain(kafka, ObjectJudge())

    def die(writer, *_):
        writer._producer.flush()
        raise ZeroDivisionError

    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(PythonWriter, "commit_with_note", die)
        patch.setattr(PythonWriter, "abort", lambda _: None)
        retry(kafka).run((), lambda _: None)
    assert len(kafka.records("accepted", "read_uncommitted")) == 5

    answered = []

    class Overtaken(ObjectJudge):
        def judge_columns(self, candidates):
            answered.append(retry(kafka).run((), lambda _: None).answered)
            return super().judge_columns(candidates)

    with pytest.raises(TailsieveError, match="run it again"):
        retry(kafka, Overtaken()).run((), lambda _: None)
    assert sum(answered) == 5 and kafka.ids() == list(range(5)) and not waiting(kafka)


def test_a_topic_made_anew_has_letters_of_its_own(kafka):
    kafka.create().feed(dump({**REBEL, "id": 0}))
    drain(kafka, ObjectJudge())
    retry(kafka).run((), lambda _: None)
    [letter] = kafka.records("dead-letters")
    kafka.admin.delete_topics([letter.topic])
    eventually(lambda: letter.topic not in kafka.admin.list_topics())
    kafka.create(".dead-letters")
    with closing(kafka.new_producer()) as producer:
        for value in (letter.value, b"not a letter"):
            producer.send(letter.topic, value).get(30)
    assert [each["letter"] for each in waiting(kafka)] == ["0:0"]


def test_a_missing_topic_names_the_options(kafka):
    assert "--output-prefix" in command(kafka, "dead-letters", "list").stderr
