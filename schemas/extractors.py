"""The shapes in which extractors write their facts."""

import sys
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from types import MappingProxyType
from typing import Any, NamedTuple

from tailsieve.schemas.checks import TERMS
from tailsieve.schemas.events import MENTIONED_WITH

Fields = dict[Any, Any]
MISSING: Any = object()
SOURCE_TEXT = "source_text"


class Fixed(NamedTuple):
    """A value that every candidate takes, in place of a path."""

    text: str


Layout = Mapping[str, str | Fixed]
"""Where each of a candidate's fields lies in a triple."""


@lru_cache(maxsize=1024)
def finder(path: str | Fixed) -> Callable[[Any], Any]:
    """Gives what lies at a dotted path, in which a number is a place in a list; or `MISSING`."""
    if isinstance(path, Fixed):
        return lambda _: path.text
    steps = [(step, int(step) if step.isdecimal() else sys.maxsize) for step in path.split(".")]

    def find(value: Any) -> Any:
        if isinstance(value, dict) and path in value:
            return value[path]
        for name, place in steps:
            if isinstance(value, dict):
                value = value.get(name, MISSING)
            elif isinstance(value, list) and place < len(value):
                value = value[place]
            else:
                return MISSING
        return value

    return find


def look_up(value: Any, path: str | Fixed) -> Any:
    return finder(path)(value)


def _terms_found(layout: Layout, item: Any) -> tuple[bool, int]:
    """Whether it has all three, and how many it has of its own."""
    found = [look_up(item, path) is not MISSING for term in TERMS if isinstance(path := layout[term], str)]
    return all(found), sum(found)


def common_fields(document: Fields) -> Fields:
    """A document's sentence and the like hold for all its triples. Its other fields travel as `record`."""
    names = ("sentence", SOURCE_TEXT, "extractor", "negated")
    shared = {name: document.pop(name) for name in names if name in document}
    return shared | ({"record": document} if document else {})


def _texts_in(value: Any) -> list[str]:
    """A text, an object with a `text`, or a list of either."""
    parts = value if isinstance(value, list) else [value]
    texts = (each.get("text") if isinstance(each, dict) else each for each in parts)
    return [text for text in texts if isinstance(text, str) and text]


def source_text(item: Any, *paths: str) -> Fields:
    """All the text at these paths, as a candidate's field."""
    found = [value for path in paths if (value := finder(path)(item)) is not MISSING]
    texts = [text for value in found for text in _texts_in(value)]
    return {SOURCE_TEXT: "\n\n".join(texts)} if texts else {}


class Shape(NamedTuple):
    """A record holds documents. Each is one triple, or lists several at the path `listed`.

    `share` gives the fields that listed triples take from the rest of their document. `texts` are the paths
    at which a triple has its own source text.
    """

    title: str
    layouts: Sequence[Layout]
    listed: str | None = None
    only_listed: bool = False
    share: Callable[[Fields], Fields] = common_fields
    subdivide: Callable[[Any], list[Any]] = lambda document: [document]
    further: Callable[[Any], list[Any]] = lambda _: []  # A document's triples beside those listed.
    types: Mapping[str, str | None] = MappingProxyType({})  # The classes that its tags stand for, if any.
    texts: Sequence[str] = ()

    def nearest_layout(self, item: Any) -> int:
        """The place of the one of which it has the most."""
        found = [_terms_found(layout, item) for layout in self.layouts]
        return found.index(max(found))

    def lists(self, document: Any) -> bool:
        return self.listed is not None and isinstance(look_up(document, self.listed), list | None)

    def is_triple(self, item: Any) -> bool:
        return any(_terms_found(layout, item)[0] for layout in self.layouts)

    def fits(self, document: Any) -> bool:
        if any(map(self.lists, self.subdivide(document))):
            return True
        return not self.only_listed and self.is_triple(document)


def _langchain_share(document: Fields) -> Fields:
    source = document.get("source")
    kept = {
        name: source[name] for name in ("id", "metadata") if isinstance(source, dict) and source.get(name)
    }
    return source_text(source, "page_content") | ({"record": kept} if kept else {})


def _lone_nodes(document: Fields) -> list[Any]:
    """The nodes that no relationship has, each once. Those of the others are checked as claims."""
    nodes, relationships = document.get("nodes"), document.get("relationships") or ()
    if not (nodes and isinstance(nodes, list)):
        return []
    name, linked = finder("id"), set[str]()
    for end in ("source.id", "target.id", "head", "tail"):
        linked.update(map(str, map(finder(end), relationships)))
        if not (nodes := [each for each in nodes if str(name(each)) not in linked]):
            break
    return list({(str(name(each)), str(look_up(each, "type"))): {"node": each} for each in nodes}.values())


def _stored_relations(store: Any) -> list[Any]:
    """LlamaIndex's persisted graph stores, as nodes: one for the relations of each chunk."""
    if not isinstance(store, dict):
        return [store]
    if isinstance(simple := store.get("graph_dict"), dict):
        edges = (
            (name, edge) for name, own in simple.items() for edge in (own if isinstance(own, list) else [own])
        )
        return [
            {
                "metadata": {
                    "relations": [[name, *edge] if isinstance(edge, list) else edge for name, edge in edges]
                }
            }
        ]
    nodes, relations = store.get("nodes"), store.get("relations")
    if not (isinstance(nodes, dict) and isinstance(relations, dict)):
        return [store]

    def node(id: Any) -> Fields:
        own = nodes.get(str(id))
        return (
            {"name": own.get("name", id), "label": own.get("label")}
            if isinstance(own, dict)
            else {"name": id}
        )

    by_chunk: dict[str, list[Any]] = {}
    for each in relations.values():
        ends = [node(each.get(end)) for end in ("source_id", "target_id")] if isinstance(each, dict) else []
        by_chunk.setdefault(str(look_up(each, "properties.triplet_source_id")), []).append(
            [*ends[:1], each, *ends[1:]]
        )
    texts = ((look_up(nodes.get(chunk), "text"), own) for chunk, own in (by_chunk or {"": []}).items())
    return [{"metadata": {"relations": own}, "text": text} for text, own in texts]


def _spacy_relations(found: Any) -> list[Any]:
    """REBEL's spaCy component keeps them in a map, by the places of their ends."""
    for each in (parts := list(found.values()) if isinstance(found, dict) else []):
        if not (isinstance(each, dict) and "head_span" in each):
            return [found]
    return parts or [found]


def _llamaindex_share(node: Fields) -> Fields:
    return source_text(node, "text", "text_resource") | (
        {"record": {"id_": node["id_"]}} if "id_" in node else {}
    )


def _corenlp_sentences(document: Any) -> list[Any]:
    sentences = look_up(document, "sentences")
    if not isinstance(sentences, list):
        return [document]
    name = {"docId": document["docId"]} if "docId" in document else {}
    return [{"openie": [], **name, **each} if isinstance(each, dict) else each for each in sentences or [{}]]


def _corenlp_share(sentence: Fields) -> Fields:
    shared = common_fields({name: sentence[name] for name in ("docId", "index") if name in sentence})
    tokens = sentence.get("tokens")
    if tokens and isinstance(tokens, list) and all(isinstance(token, dict) for token in tokens):
        words = (
            f"{each.get('originalText') or each.get('word', '')}{each.get('after', ' ')}" for each in tokens
        )
        shared["sentence"] = " ".join("".join(words).split())
    return shared


def _layout(subject: str, relation: str | Fixed, object: str, **others: str) -> Layout:
    return {"subject": subject, "relation": relation, "object": object, **others}


_NAMED, _IN_ORDER = _layout(*TERMS), _layout("0", "1", "2")
_HEAD_AND_TAIL = {"subject_type": "head_type", "object_type": "tail_type"}
_DENIAL = {"negated": "properties.negated"}
_REBEL_TAGS = {
    "per": "person", "peop": "person", "org": "organization", "loc": "location", "cel": "celestial body",
    "dis": "disease", "eve": "event",
    **dict.fromkeys(("misc", "unk", "other", "concept", "date", "time", "num", "media")),
}  # fmt: skip
OWN = "tailsieve"
SHAPES = {
    OWN: Shape("a plain candidate", [_NAMED]),
    "langchain": Shape(
        "LangChain's output",
        [
            _layout(
                "source.id",
                "type",
                "target.id",
                subject_type="source.type",
                object_type="target.type",
                **_DENIAL,
            ),
            _layout("head", "relation", "tail", **_HEAD_AND_TAIL),
            _layout("node.id", Fixed("isA"), "node.type"),
        ],
        listed="relationships",
        share=_langchain_share,
        further=_lone_nodes,
        types={"node": None},
    ),
    "llamaindex": Shape(
        "LlamaIndex's output",
        [
            _layout("source_id", "label", "target_id", **_DENIAL),
            _layout(
                "0.name",
                "1.label",
                "2.name",
                subject_type="0.label",
                object_type="2.label",
                negated="1.properties.negated",
            ),
            _IN_ORDER,
        ],
        listed="metadata.relations",
        share=_llamaindex_share,
        subdivide=_stored_relations,
        types={"entity": None},
    ),
    "rebel": Shape(
        "REBEL's output",
        [_layout("head", "type", "tail", **_HEAD_AND_TAIL), _layout("head_span", "relation", "tail_span")],
        subdivide=_spacy_relations,
        types=_REBEL_TAGS,
    ),
    "graphrag": Shape(
        "GraphRAG's output",
        [
            *(_layout(name, Fixed("isA"), "type") for name in ("title", "name")),
            _layout("source", Fixed(MENTIONED_WITH), "target"),
        ],
        texts=("description", "text_units", "text_unit", "text"),
    ),
    "corenlp": Shape(
        "CoreNLP's output",
        [_NAMED],
        listed="openie",
        only_listed=True,
        share=_corenlp_share,
        subdivide=_corenlp_sentences,
    ),
    "triples": Shape("a list of `triples`", [_IN_ORDER, _NAMED], listed="triples", only_listed=True),
}
