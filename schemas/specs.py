"""JSON Schemas and the AsyncAPI document, generated from the event types.

`python -m tailsieve.schemas.specs FOLDER` writes them.
"""

import json
import sys
from importlib import metadata
from pathlib import Path
from typing import Any

import msgspec

from tailsieve.schemas.checks import MAX_CANDIDATES, MAX_SENTENCE, MAX_SOURCE_TEXT, MAX_TERM
from tailsieve.schemas.dead_letter import DeadLetter
from tailsieve.schemas.events import Candidate, Verdict

EVENTS = {"candidate": Candidate, "verdict": Verdict, "dead-letter": DeadLetter}
OUTPUTS = {
    "accepted": ("Verdict", "Facts that probably hold."),
    "rejected": ("Verdict", "Facts that probably do not hold."),
    "abstained": ("Verdict", "Facts that the snapshot cannot judge."),
    "dead-letters": ("DeadLetter", "Input that got no verdict."),
}


def json_schema(event: type) -> dict[str, Any]:
    definitions = _definitions([event], "#/$defs/{name}")
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", **definitions.pop(event.__name__)}
    return {**schema, "$defs": definitions} if definitions else schema


def asyncapi() -> dict[str, Any]:
    candidate = _ref("components/schemas/Candidate")
    several = {"type": "array", "items": candidate, "minItems": 1, "maxItems": MAX_CANDIDATES}
    channels = {
        "candidates": _channel("{topic}", "Candidates", "One candidate a record, or an array of them.")
        | {"parameters": {"topic": {"description": "The value of `--topic`.", "default": "candidates"}}}
    }
    operations = {"receive-candidates": {"action": "receive", "channel": _ref("channels/candidates")}}
    prefix = {"description": "`--output-prefix`, or the input topic's name.", "default": "candidates"}
    for name, (message, description) in OUTPUTS.items():
        channels[name] = _channel("{prefix}." + name, message, description)
        channels[name]["parameters"] = {"prefix": prefix}
        operations[f"send-{name}"] = {"action": "send", "channel": _ref(f"channels/{name}")}
    return {
        "asyncapi": "3.0.0",
        "info": {
            "title": "Tailsieve",
            "version": metadata.version("tailsieve"),
            "description": "Records are JSON or msgpack. Read the outputs with `read_committed`.",
        },
        "defaultContentType": "application/json",
        "channels": channels,
        "operations": operations,
        "components": {
            "messages": {
                "Candidates": {"payload": {"oneOf": [candidate, several]}},
                "Verdict": {"payload": _ref("components/schemas/Verdict")},
                "DeadLetter": {"payload": _ref("components/schemas/DeadLetter")},
            },
            "schemas": _definitions(list(EVENTS.values()), "#/components/schemas/{name}"),
        },
    }


def documents() -> dict[str, str]:
    """The text of each generated file, by name."""
    specs = {f"{name}.schema.json": json_schema(event) for name, event in EVENTS.items()}
    specs["asyncapi.json"] = asyncapi()
    return {name: json.dumps(spec, indent=2) + "\n" for name, spec in specs.items()}


def _definitions(events: list[type], ref_template: str) -> dict[str, Any]:
    """The types' schemas, with the limits that the decoder enforces apart from the types."""
    _, definitions = msgspec.json.schema_components(events, ref_template=ref_template)
    if "Candidate" in definitions:
        fields = definitions["Candidate"]["properties"]
        for term in ("subject", "relation", "object"):
            fields[term] |= {"type": ["string", "number"], "maxLength": MAX_TERM, "pattern": r"\S"}
        fields["sentence"]["maxLength"] = MAX_SENTENCE
        fields["source_text"]["maxLength"] = MAX_SOURCE_TEXT
    if "Verdict" in definitions:
        definitions["Verdict"]["properties"]["score"] |= {"minimum": 0, "maximum": 1}
    return definitions


def _channel(address: str, message: str, description: str) -> dict[str, Any]:
    messages = {message: _ref(f"components/messages/{message}")}
    return {"address": address, "description": description, "messages": messages}


def _ref(path: str) -> dict[str, str]:
    return {"$ref": f"#/{path}"}


if __name__ == "__main__":
    for file_name, text in documents().items():
        Path(sys.argv[1], file_name).write_text(text, encoding="utf-8")
