"""Versions are written whole or not at all, checked before they are read, and never changed."""

import errno
import gc
import json
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from tailsieve.knowledge.store import (
    FORMAT,
    Draft,
    Snapshot,
    activate,
    active_id,
    list_versions,
    prune,
    verify,
)
from tailsieve.schemas.errors import TailsieveError

QUICK = settings(derandomize=True, max_examples=25, deadline=None, database=None)
FILES = ["knowledge.lmdb", "model.msgpack", "manifest.json"]


def publish(draft, model=b"model", **options):
    defaults = {"settings": {}, "sources": [], "counts": {}, "trained": False, "activate": False}
    return draft.publish(model, **defaults | options)


def write(store, value=1, **options):
    with Draft(store) as draft:
        draft.put_array("values", np.full(5000, value))
        return publish(draft, **options)


def rewrite(path, change):
    path.chmod(0o644)
    path.write_bytes(change(path.read_bytes()))


def ids(store):
    return [row.id for row in list_versions(store)]


@QUICK
@given(
    st.lists(
        arrays.arrays(
            st.sampled_from(["?", "u1", "i2", "<i4", ">i4", "u8", "f2", "f4", "f8", "S3"]),
            arrays.array_shapes(max_dims=2, min_side=0, max_side=40),
        ),
        max_size=4,
    ),
    st.dictionaries(st.sampled_from(["t", "tt", "s"]), st.dictionaries(st.binary(), st.binary())),
)
def test_what_is_put_is_read_back(tmp_path_factory, values, tables):
    store = tmp_path_factory.mktemp("store")
    with Draft(store) as draft:
        for table, records in tables.items():
            draft.put_records(table, records.items())
        for place, array in enumerate(values):
            draft.put_array("x" * place, array.T)
        publish(draft)
    snapshot = Snapshot.open(store)
    for place, array in enumerate(values):
        found = snapshot.array("x" * place)
        assert (found.dtype, found.shape, found.tobytes()) == (array.dtype, array.T.shape, array.T.tobytes())
        assert not found.flags.writeable
        assert not found.size or found.ctypes.data % 8 == 0
    for table, records in tables.items():
        assert list(snapshot.records(table)) == sorted(records.items())
        assert all(snapshot.record(table, key) == value for key, value in records.items())
    assert snapshot.record("t", b"k" * 600) is None
    assert list(snapshot.records("absent")) == []


def test_a_memmap_and_a_table_larger_than_the_first_map(tmp_path):
    big = np.memmap(tmp_path / "big", dtype="i8", mode="w+", shape=5_000_000)
    big[-1] = 7
    with Draft(tmp_path / "kb") as draft:
        draft.put_array("big", big)
        draft.put_records("t", ((b"%d" % n, bytes(2100)) for n in range(15_000)))
        publish(draft)
    snapshot = Snapshot.open(tmp_path / "kb")
    assert snapshot.array("big")[-1] == 7
    assert np.shares_memory(snapshot.array("big"), snapshot.array("big"))
    assert snapshot.record("t", b"14999") == bytes(2100)


@pytest.mark.parametrize("table", ["before", "zz-after"])
def test_a_repeated_key_is_refused(tmp_path, table):
    with Draft(tmp_path) as draft:
        draft.put_records("middle", [(b"k", b"")])
        with pytest.raises(ValueError, match="repeats 1"):
            draft.put_records(table, [(b"k", b"1"), (b"k", b"2")])


def test_the_id_follows_content_and_not_the_order_of_writing(tmp_path):
    def build(name, order, value=b"1", **options):
        with Draft(tmp_path / name) as draft:
            for key in order:
                draft.put_array(key, np.arange(3))
                draft.put_records(key, [(each.encode(), value) for each in order])
            return publish(draft, **options).id

    first = build("a", "xy")
    assert build("b", "yx") == build("a", "xy") == first
    assert ids(tmp_path / "a") == [first]
    others = [build("c", "xy", b"2"), build("c", "xy", model=b"other"), build("c", "xy", settings={"k": 1})]
    assert len({first, *others}) == 4


def test_only_a_first_or_requested_version_is_activated(tmp_path):
    first = write(tmp_path, 1, trained=True)
    second = write(tmp_path, 2)
    assert (first.activated, second.activated, active_id(tmp_path)) == (True, False, first.id)
    assert Snapshot.open(f"{tmp_path}@{second.id}").array("values")[0] == 2
    assert write(tmp_path, 3, activate=True).replaced_trained
    assert not write(tmp_path, 4, activate=True).replaced_trained
    activate(tmp_path, first.id)
    assert Snapshot.open(tmp_path).id == first.id


def test_a_retrained_version_shares_its_knowledge_and_opens_beside_it(tmp_path):
    write(tmp_path)
    base = Snapshot.open(tmp_path)
    with Draft(tmp_path, base=base) as draft:
        publish(draft, b"trained", activate=True)
    trained = Snapshot.open(tmp_path)
    assert (trained.model, base.model) == (b"trained", b"model")
    assert (trained.folder / FILES[0]).samefile(base.folder / FILES[0])
    assert np.shares_memory(trained.array("values"), base.array("values"))


def test_knowledge_is_copied_across_devices(tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EXDEV, "Invalid cross-device link")

    write(tmp_path / "a", 5)
    monkeypatch.setattr(Path, "hardlink_to", refuse)
    with Draft(tmp_path / "b", base=Snapshot.open(tmp_path / "a")) as draft:
        publish(draft)
    assert Snapshot.open(tmp_path / "b").array("values")[0] == 5


def test_an_array_outlives_its_snapshot_and_a_prune_then_frees_the_map(tmp_path):
    old = write(tmp_path, 1)
    tail = Snapshot.open(tmp_path).array("values")[-10:]
    write(tmp_path, 2, activate=True)
    assert prune(tmp_path, keep=0) == [old.id]
    gc.collect()
    assert tail.sum() == 10
    if sys.platform == "linux":
        assert str(tmp_path) in Path("/proc/self/maps").read_text()
        del tail
        assert str(tmp_path) not in Path("/proc/self/maps").read_text()


def test_prune_keeps_the_active_and_the_newest(tmp_path):
    active, oldest, older, newest = (write(tmp_path, value).id for value in range(4))
    assert prune(tmp_path, keep=1, dry_run=True) == prune(tmp_path, keep=1) == [older, oldest]
    assert ids(tmp_path) == [newest, active]


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("damage", ["cut", "flipped", "missing"])
def test_damage_is_refused_and_a_rebuild_mends_it(tmp_path, name, damage):
    write(tmp_path, 1)
    version = write(tmp_path, 2).id
    path = tmp_path / "versions" / version / name
    if damage == "missing":
        path.unlink()
    elif damage == "cut":
        rewrite(path, lambda data: data[: len(data) // 2])
    else:
        rewrite(path, lambda data: data[:-1] + bytes([data[-1] ^ 1]))
    with pytest.raises(TailsieveError, match=f"damaged: {name}"):
        Snapshot.open(f"{tmp_path}@{version}")
    with pytest.raises(TailsieveError, match="damaged"):
        activate(tmp_path, version)
    assert active_id(tmp_path) != version
    write(tmp_path, 2)
    assert verify(f"{tmp_path}@{version}").id == version


@pytest.mark.parametrize(
    ("change", "message"),
    [({"format": FORMAT + 1}, "Upgrade Tailsieve"), ({"settings": {"k": 1}}, "damaged")],
)
def test_a_newer_or_edited_manifest_is_refused(tmp_path, change, message):
    path = tmp_path / "versions" / write(tmp_path).id / "manifest.json"
    rewrite(path, lambda data: json.dumps(json.loads(data) | change).encode())
    with pytest.raises(TailsieveError, match=message):
        Snapshot.open(tmp_path)


def test_missing_stores_and_versions_name_the_remedy(tmp_path):
    store = tmp_path / "me@home"
    with pytest.raises(TailsieveError, match="tailsieve build --starter --out"):
        Snapshot.open(tmp_path / "absent")
    version = write(store).id
    assert Snapshot.open(store).id == Snapshot.open(f"{store}@{version}").id == version
    with pytest.raises(TailsieveError, match=f"No version 'beef'.*{version}"):
        Snapshot.open(f"{store}@beef")
    shutil.copytree(store, tmp_path / "copy", ignore=shutil.ignore_patterns("ACTIVE"))
    with pytest.raises(TailsieveError, match="snapshots activate"):
        Snapshot.open(tmp_path / "copy")


def test_a_folder_of_other_things_is_left_alone(tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")
    with pytest.raises(TailsieveError, match="not a snapshot store"):
        write(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.txt"]


def test_a_failed_build_leaves_nothing(tmp_path):
    write(tmp_path)
    before = sorted(tmp_path.rglob("*"))
    with pytest.raises(ValueError, match="not plain"), Draft(tmp_path) as draft:
        draft.put_array("objects", np.array([None]))
    assert sorted(tmp_path.rglob("*")) == before


KILLED_BUILD = """
import os, signal, sys
from pathlib import Path
from tailsieve.knowledge.store import Draft, layout

syncs = iter(range(int(sys.argv[2])))
layout.sync = lambda _: next(syncs, None) is None and os.kill(os.getpid(), signal.SIGKILL)
with Draft(Path(sys.argv[1])) as draft:
    draft.publish(b"new", settings={}, sources=[], counts={}, trained=False, activate=True)
"""


@pytest.mark.parametrize("syncs", [0, 3, 4, 5])
def test_a_killed_build_leaves_the_active_version_and_is_swept(tmp_path, syncs):
    first = write(tmp_path).id
    killed = subprocess.run([sys.executable, "-c", KILLED_BUILD, tmp_path, str(syncs)], check=False)
    assert killed.returncode == -signal.SIGKILL
    assert Snapshot.open(tmp_path).id == first
    assert all(verify(f"{tmp_path}@{version}") for version in ids(tmp_path))
    write(tmp_path, 2)
    assert not list((tmp_path / "staging").iterdir())


def test_builds_at_once_all_land_and_one_is_activated(tmp_path):
    store = tmp_path / "kb"
    with ThreadPoolExecutor(6) as pool:
        published = list(pool.map(lambda value: write(store, value), range(6)))
    assert [each.id for each in published if each.activated] == [active_id(store)]
    assert [Snapshot.open(f"{store}@{each.id}").array("values")[0] for each in published] == list(range(6))
