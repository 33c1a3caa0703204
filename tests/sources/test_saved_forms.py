"""A table as Excel or a person saves it gives the same result, or a message with the line and cause."""

import csv
import io
import json
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tailsieve.knowledge.sources.candidates import read_candidate_records
from tailsieve.knowledge.sources.counts import read_counts
from tailsieve.knowledge.sources.lines import BadLine
from tailsieve.knowledge.sources.tables import read_labels, read_seeds
from tailsieve.knowledge.text.dates import parse_date
from tailsieve.schemas.dialect import Dialect
from tailsieve.schemas.errors import TailsieveError

TERMS = ["NA", "null", "007", "Paris, Texas", "a; b", '12" disc', "Zürich", "東京", "é" * 300]


def candidates(path, dialect=None):
    records = list(read_candidate_records(path, dialect or Dialect()))
    for record in records:
        if isinstance(record, BadLine):
            raise record
    return [json.loads(data) for _, data in records]


def isa(path):
    return list(read_counts(path, ("class", "entity")))


# Each kind of table: its reader, its header and its rows.
TABLES = {
    "labels": (read_labels, ["subject", "relation", "object", "label"], [[t, "isA", t, 1] for t in TERMS]),
    "seeds": (
        lambda path: [seed for _, seed in read_seeds(path)],
        ["subject", "relation", "object"],
        [[t, "spouse", "Bo"] for t in TERMS],
    ),
    "candidates": (
        candidates,
        ["subject", "relation", "object", "subject_type"],
        [[t, "isA", "thing", "kind"] for t in TERMS],
    ),
    "isa": (isa, ["class", "entity", "count"], [["thing", t, 3] for t in TERMS]),
    "attributes": (
        lambda path: list(read_counts(path, ("entity", "attribute"))),
        ["entity", "attribute", "count"],
        [[t, "size", 3] for t in TERMS],
    ),
}


def written(rows, delimiter="\t", **dialect):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, **dialect).writerows(rows)
    return text.getvalue()


@pytest.fixture(scope="module")
def save(tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved")

    def write(content, name="table.csv"):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return folder / name

    return write


@pytest.mark.parametrize("kind", [*TABLES, "isa with no header"])
@settings(derandomize=True, max_examples=80, deadline=None, database=None)
@given(
    delimiter=st.sampled_from("\t,;|"),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig"]),
    case=st.sampled_from([str, str.upper, lambda name: f" {name.replace('_', ' ').title()} "]),
    title=st.sampled_from([[], [["My table"]], [["Exported 1 May, by us"], [""], ["Draft"]]]),
    rng=st.randoms(use_true_random=False),
)
def test_a_saved_table_reads_as_the_clean_one(
    save, kind, delimiter, ending, quoting, encoding, case, title, rng
):
    read, header, rows = TABLES[kind.split()[0]]
    expected = read(save(written([header, *rows])))
    order, head = rng.sample(range(len(header)), len(header)), [list(map(case, header))]
    if "no header" in kind:
        order, head = range(3), []
    before, after = [""] * rng.randrange(2), [""] * rng.randrange(3)
    table = [[*before, *(row[place] for place in order), *after] for row in [*head, *rows]]
    for blank in rng.sample([[], [""] * len(table[0]), *table[: len(head)]], rng.randrange(3)):
        table.insert(rng.randrange(len(table) + 1), blank)
    text = written([*title, *table], delimiter, lineterminator=ending, quoting=quoting)
    assert len(expected) == len(TERMS) and read(save(text.encode(encoding))) == expected


def test_terms_stay_as_typed(save):
    for kind in ("isa", "candidates"):
        read, header, rows = TABLES[kind]
        found = read(save(written([header, *rows], ",")))
        assert [row[1] if kind == "isa" else row["subject"] for row in found] == TERMS


def test_excels_separator_line_and_a_tsv_with_no_quoting(save):
    assert candidates(save("sep=;\nsubject;relation;object\na;b;c"))[0]["object"] == "c"
    assert candidates(save('subject\trelation\tobject\n"Al" Smith\tb\tc'))[0]["subject"] == '"Al" Smith'


@pytest.mark.parametrize(
    ("spellings", "good"), [("1 1.0 TRUE Yes y good Correct", True), ("0 0,0 false NO n Bad wrong", False)]
)
def test_labels_as_people_spell_them(save, spellings, good):
    rows = "".join(f"a;isA;b;{label}\n" for label in spellings.split())
    assert {row.good for row in read_labels(save(f"subject;relation;object;label\n{rows}"))} == {good}


@pytest.mark.parametrize(
    ("delimiter", "cells", "counts"),
    [
        (",", ["1,234", "1.234"], [1234, 1.234]),
        (";", ["1.234", "2,5", "1,500"], [1234, 2.5, 1.5]),
        ("\t", ["1,234", "1,234,567", "1 234", "1'234", "1e3"], [1234, 1234567, 1234, 1234, 1000]),
        ("\t", ["1.234", "0.125"], [1.234, 0.125]),
    ],
)
def test_counts_take_the_columns_decimal_mark(save, delimiter, cells, counts):
    assert [row[2] for row in isa(save(written([["a", "b", cell] for cell in cells], delimiter)))] == counts


@pytest.mark.parametrize(
    "cells",
    [
        ["1990-02-01", "1879-03-14"],
        ["01/02/1990", "14/03/1879"],
        ["2/1/1990", "3/14/1879"],
        ["01.02.1990", "14.03.1879"],
        ["1 Feb 1990", "March 14th, 1879"],
        ["01-Feb-1990", "1879/03/14 00:00:00"],
    ],
)
def test_dates_take_the_columns_order(save, cells):
    path = save(
        written([["subject", "relation", "object", "label"], *(["Al", "born", cell, 1] for cell in cells)])
    )
    for objects in (
        [seed.object for _, seed in read_seeds(path)],
        [row.candidate.object for row in read_labels(path)],
        [row["object"] for row in candidates(path)],
    ):
        assert list(map(parse_date, objects)) == [(19900201,), (18790314,)]
    assert [row.get("original_object", row["object"]) for row in candidates(path)] == cells


@pytest.mark.parametrize("read", [read_labels, read_seeds, candidates])
@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["01/02/1990"], "day first or month first"),
        (["01/02/1990", "13/02/1990", "02/13/1990"], "day first or month first"),
        (["14-Mar-79"], "no century"),
        (["32905"], "number for a day"),
    ],
)
def test_an_unclear_date_names_its_place(save, read, cells, cause):
    rows = [
        ["Births"],
        ["subject", "relation", "object", "label"],
        *(["Al", "born", cell, 1] for cell in cells),
    ]
    with pytest.raises(TailsieveError, match=f"table.csv, line 3: `object` is '{cells[0]}', .*{cause}"):
        read(save(written(rows)))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a\tb\t2\na\tc\t1.234", "line 2: the count is '1.234', but could be 1234 or a fraction"),
        ("a;b;1,234", "line 1: the count is '1,234', but could be 1234"),
        ("a\tb\na\tc\t1", "line 1: expected 3 columns"),
        ('"two\nlines"\tb\t1', "line 1: expected 3 columns"),
        ("a b 1\nc d 2", "line 1: expected 3 columns"),
        ("a\tb\t1\nTotal\t1", "line 2: expected 3 columns"),
        (f"a\tb\t1\na\t{'b' * 1001}\t1", "line 2: a term is over the limit of 1,000"),
    ],
)
def test_unclear_counts_name_their_place(save, text, message):
    with pytest.raises(TailsieveError, match=message):
        isa(save(text))


def test_a_line_that_could_be_a_row_is_not_passed_over_in_silence(save, caplog):
    assert len(read_seeds(save("Al,spouse,Bo\nsubject,relation,object\nCy,spouse,Di"))) == 1
    assert isa(save("bird owl 3\nbird\twren\t2")) == [("bird", "wren", 2)]
    assert caplog.text.count("line 1 was taken for a title") == 2


@pytest.mark.parametrize("kind", TABLES)
def test_other_encodings_and_workbooks_are_named(save, kind):
    read, header, rows = TABLES[kind]
    for encoding in ("utf-16", "cp1252"):
        with pytest.raises(TailsieveError, match=r"line \d+: .*save the file as UTF-8"):
            read(save(written([header, *rows]).encode(encoding, errors="replace")))
    with pytest.raises(TailsieveError, match="Save it as CSV"):
        read(save(b"PK\x03\x04", "table.xlsx"))


@pytest.mark.parametrize("name", ["a.json", "a.jsonl", "a"])
@pytest.mark.parametrize("indent", [0, 2, "\t"])
def test_indented_json_is_read_a_record_at_a_time(save, name, indent):
    records = [{"sentences": [{"text": 'a "}" b'}]}, [{"subject": "a"}, {"subject": "b"}]]
    for order in (records, records[::-1]):
        assert candidates(save("\r\n".join(json.dumps(each, indent=indent) for each in order), name)) == order


def test_a_first_line_that_was_cut_takes_no_other_with_it(save):
    records = read_candidate_records(save('{"subject": "a",\n{"subject": "b"}\n', "a.jsonl"), Dialect())
    assert list(records) == [(1, b'{"subject": "a",'), (2, b'{"subject": "b"}')]


@pytest.mark.parametrize("kind", [*TABLES, "reverb"])
def test_a_damaged_table_gives_rows_or_a_message(save, kind):
    """Seeded fuzzing."""
    reverb = (lambda path: candidates(path, Dialect("reverb")), [1] * 18, [[1] * 18] * 3)
    rng, (read, header, rows), outcomes = random.Random(kind), TABLES.get(kind, reverb), set()
    marks = [*(bytes([byte]) for byte in b'\t,;"\n\r\0\xff {[1.'), b"", "²".encode(), b"1,000", b"1/2/1990"]
    for _ in range(400):
        data = written([header, *rows[:4]], rng.choice("\t\t,;")).encode()
        for _ in range(rng.randrange(1, 5)):
            at = rng.randrange(len(data))
            data = data[:at] + rng.choice(marks) + data[at + rng.randrange(3) :]
        try:
            outcomes.add(type(read(save(data))))
        except (json.JSONDecodeError, UnicodeDecodeError):
            assert data.lstrip().startswith((b"{", b"["))  # It was passed on as JSON.
        except TailsieveError as error:
            assert "table.csv" in str(error)
            outcomes.add(TailsieveError)
    assert outcomes == {list, TailsieveError}
