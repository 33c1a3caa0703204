import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tailsieve.knowledge.tables.texts import Texts
from tailsieve.knowledge.text.buffers import cut
from tailsieve.knowledge.text.keys import KeyIndex, find_all

KEYS = st.integers(0, 2**64 - 1) | st.integers(0, 20) | st.integers(2**64 - 20, 2**64 - 1)


@given(st.binary(max_size=400), st.lists(st.tuples(st.integers(0, 400), st.integers(-1, 400))))
def test_runs_of_bytes_are_cut_as_python_slices_them(data, runs):
    runs = [(start, size) for start, size in runs if start + size <= len(data)]
    starts, sizes = np.array(runs, int).reshape(-1, 2).T
    assert cut(np.frombuffer(data, np.uint8), starts, sizes) == [
        None if size < 0 else data[start : start + size] for start, size in runs
    ]


@given(st.lists(st.text(), min_size=1))
def test_texts_come_back_in_any_order(texts):
    assert Texts.of([texts]).pick(np.arange(len(texts) - 1, -2, -1)) == [*texts[::-1], ""]


@given(st.lists(KEYS), st.lists(KEYS))
def test_a_key_is_found_at_its_first_place_however_the_keys_crowd(keys, others):
    keys.sort()
    found = find_all(KeyIndex.of(np.array(keys, np.uint64)), np.array(keys + others, np.uint64))
    assert found.tolist() == [keys.index(key) if key in keys else -1 for key in keys + others]
