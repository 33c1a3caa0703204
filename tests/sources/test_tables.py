"""Tables and corpora are read as written, or refused with their file and line."""

import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from xopen import xopen

from tailsieve.knowledge.sources.corpus import Document, read_documents
from tailsieve.knowledge.sources.counts import read_counts
from tailsieve.knowledge.sources.tables import Labelled, read_labels, read_seeds
from tailsieve.schemas.errors import TailsieveError
from tailsieve.schemas.events import Candidate, Triple

ISA = ("class", "entity")
terms = st.text(st.sampled_from("ab,\"'é東 0"), min_size=1).map(str.strip).filter(bool)


@pytest.fixture
def saved(tmp_path):
    def save(content, name="table.tsv"):
        with xopen(tmp_path / name, "wb", threads=0) as file:
            file.write(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


@settings(derandomize=True, max_examples=50, deadline=None, database=None)
@given(st.lists(st.tuples(terms, terms, terms), max_size=5), st.sampled_from("\t,"))
def test_whatever_a_csv_writer_wrote_is_read_back(tmp_path_factory, triples, delimiter):
    def save(rows):
        text = io.StringIO()
        csv.writer(text, delimiter=delimiter).writerows(rows)
        path = tmp_path_factory.mktemp("tables") / "table"
        path.write_bytes(text.getvalue().encode("utf-8-sig"))
        return path

    seeds = read_seeds(save([("subject", "relation", "object"), *triples]))
    assert [triple for _, triple in seeds] == [Triple(*t) for t in triples]
    counts = [(left, right, 2.5) for left, _, right in triples]
    assert list(read_counts(save(counts), ISA)) == counts


@pytest.mark.parametrize("name", ["a.tsv", "a.tsv.gz", "a.tsv.xz", "a.tsv.zst"])
def test_compressed_or_not(saved, name):
    assert list(read_counts(saved("agent\t007\t3\n\nnull\tNA\t1", name), ISA)) == [
        ("agent", "007", 3),
        ("null", "NA", 1),
    ]


@pytest.mark.parametrize("name", ["a.gz", "a.xz", "a.zst"])
@pytest.mark.parametrize("damage", [lambda data: data[:-9], lambda data: data[:12] + bytes(40) + data[52:]])
def test_a_damaged_archive_is_an_error(saved, name, damage):
    path = saved("".join(f"bird\tkestrel {n}\t3\n" for n in range(500)), name)
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(TailsieveError, match=name):
        list(read_counts(path, ISA))


def test_stray_quotes_in_probase_swallow_no_rows(saved):
    path = saved('"size\t12" disc\t1\nsong\t"help\t2\nsong\t"a" side\t3\nbird\towl\t4\n')
    assert list(read_counts(path, ISA)) == [
        ('"size', '12" disc', 1),
        ("song", '"help', 2),
        ("song", '"a" side', 3),
        ("bird", "owl", 4),
    ]


@pytest.mark.parametrize("text", ["concept,instance,count\nbird,owl,2", "Entity,Class,Count\nowl,bird,2"])
def test_a_header_on_counts_is_followed(saved, text):
    assert list(read_counts(saved(text), ISA)) == [("bird", "owl", 2)]


def test_blank_terms_in_counts_are_reported(saved, caplog):
    assert list(read_counts(saved("bird\towl\t1\n \tdead\t6\nbird\t\t2\n"), ISA)) == [("bird", "owl", 1)]
    assert "2 row(s) with a blank class or entity, the first on line 2" in caplog.text


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (b"bird\towl", "expected 3 columns"),
        (b"bird\towl\tmany", "the count is 'many'"),
        (b"bird\towl\tnan", "the count is 'nan'"),
        (b"bird\towl\t-1", "the count is '-1'"),
        (b"city\tZ\xfcrich\t1", "it is not UTF-8"),
    ],
)
def test_a_bad_count_row_names_its_place(saved, row, cause):
    with pytest.raises(TailsieveError, match=f"table.tsv, line 3: {cause}"):
        list(read_counts(saved(b"bird\twren\t1\n\n" + row), ISA))


def test_labels_in_any_column_order(saved):
    path = saved('Label, Object ,note,subject,relation,sentence\n1,bird,x,owl,isA,"a,\nb"\n0,bird,,oak,isA\n')
    assert read_labels(path) == [
        Labelled(Candidate("owl", "isA", "bird", sentence="a,\nb"), True),
        Labelled(Candidate("oak", "isA", "bird"), False),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("owl,isA,bird,1", "line 1: the header lacks subject"),
        ("subject,relation,object,label,label", "line 1: the header names 'label' twice"),
        ("subject,relation,object,label\nowl,isA,bird,2", "line 2: `label` is '2'"),
        ("subject,relation,object,label\nowl,isA,,1", "line 2: the object is empty"),
        ("subject,relation,object,label\nParis, Texas,isA,city,1", "line 2: it has 5 columns"),
        ('subject,relation,object,label\n"owl,isA,bird,1\nwren,isA,bird,1', "line 2: the row runs to line 3"),
    ],
)
def test_bad_labels_name_their_place(saved, text, message):
    with pytest.raises(TailsieveError, match=message):
        read_labels(saved(text))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(TailsieveError, match=r"absent\.tsv: No such file"):
        list(read_seeds(tmp_path / "absent.tsv"))


def test_a_corpus_is_plain_text_or_json_lines(saved):
    assert list(read_documents(saved("One.\n\n{two}\n", "a.txt"))) == [Document("One."), Document("{two}")]
    lines = '{"title": "Owl", "text": "A bird.", "id": 1}\n{"text": "More."}\n'
    for name in "a.jsonl.xz", "part-0":
        assert list(read_documents(saved(lines, name))) == [Document("A bird.", "Owl"), Document("More.")]
    with pytest.raises(TailsieveError, match="line 3: expected a JSON object with `text`"):
        list(read_documents(saved(lines + '{"body": "x"}', "a.jsonl")))
