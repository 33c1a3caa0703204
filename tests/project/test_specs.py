"""The published schemas match the types, and say what the decoder does."""

import json
import re
from functools import reduce
from pathlib import Path

import msgspec
import pytest
from jsonschema import Draft202012Validator

from tailsieve.schemas import specs
from tailsieve.schemas.dead_letter import DeadLetter
from tailsieve.schemas.events import Evidence, Source, Verdict
from tests.fixtures.decoding import Item, OneByOne

PUBLISHED = Path(__file__).parents[2] / "docs" / "schemas"
FACT = {"subject": "kestrel", "relation": "isA", "object": "bird"}


def schema(name):
    document = json.loads((PUBLISHED / f"{name}.schema.json").read_text())
    Draft202012Validator.check_schema(document)
    return Draft202012Validator(document)


def test_published_files_have_not_drifted():
    published = {path.name: path.read_text() for path in PUBLISHED.glob("*.json")}
    assert published == specs.documents(), "Run `make schemas`."


@pytest.mark.parametrize(
    ("change", "valid"),
    [
        ({"id": 7, "sentence": None, "mine": [1]}, True),
        ({"subject": "x" * 1000}, True),
        ({"subject": "x" * 1001}, False),
        ({"object": " "}, False),
        ({"relation": ["isA"]}, False),
        ({"sentence": "x" * 20_001}, False),
    ],
)
def test_schema_and_decoder_agree(change, valid):
    (entry,) = OneByOne().entries(json.dumps(FACT | change).encode())
    assert isinstance(entry, Item) is schema("candidate").is_valid(FACT | change) is valid


def test_output_events_fit_their_schemas():
    source = Source("candidates", 0, 41, 0)
    verdict = Verdict("c", "accept", 0.9, "context_match", Evidence(0.7, None, 0.5), FACT, "0" * 12, source)
    letter = DeadLetter("malformed", "cut short", source, "record", b"\xff", 1, False)
    verdict, letter = json.loads(msgspec.json.encode([verdict, letter]))
    assert schema("verdict").is_valid(verdict)
    assert schema("dead-letter").is_valid(letter)
    assert not schema("verdict").is_valid(verdict | {"decision": "maybe"})


def test_every_asyncapi_reference_resolves():
    document = specs.asyncapi()
    references = re.findall(r'"\$ref": "#/([^"]+)"', json.dumps(document))
    assert references
    assert all(reduce(dict.get, reference.split("/"), document) for reference in references)
