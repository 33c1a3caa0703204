import pytest

from tailsieve.schemas.errors import TailsieveError
from tailsieve.worker.stream.loop import Worker
from tailsieve.worker.transports.files import FileTransport
from tests.worker.streams import FileStream, ObjectJudge, facts


def drain(stream):
    with stream.open() as transport:
        Worker(transport, ObjectJudge()).run(until_drained=True)


def test_a_write_torn_by_a_crash_is_cut_off(tmp_path):
    stream = FileStream(tmp_path)
    stream.feed(facts([0]))
    drain(stream)
    with (stream.folder / "accepted.jsonl").open("ab") as file:
        file.write(b'{"id": 1, "deci')
    stream.feed(facts([1]))
    drain(stream)
    assert [event["id"] for event in stream.events("accepted")] == [0, 1]


def test_other_output_is_never_overwritten(tmp_path):
    stream = FileStream(tmp_path)
    stream.feed(facts([0]))
    drain(stream)
    other = tmp_path / "other.jsonl"
    other.write_bytes(stream.source.read_bytes())
    with pytest.raises(TailsieveError, match="empty folder"):
        FileTransport(other, stream.folder)
    (stream.folder / "checkpoint.json").unlink()
    with pytest.raises(TailsieveError, match="empty folder"):
        stream.open()
    assert len(stream.events("accepted")) == 1


def test_a_missing_input_is_named(tmp_path):
    with pytest.raises(TailsieveError, match=r"absent\.jsonl"):
        FileTransport(tmp_path / "absent.jsonl", tmp_path / "out")
