"""The shapes in which extractors write their facts."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from tailsieve.schemas.checks import TERMS

Fields = dict[Any, Any]
MISSING: Any = object()
SOURCE_TEXT = "source_text"


class Fixed(NamedTuple):
    """A value that every candidate takes, in place of a path."""

    text: str


Layout = Mapping[str, str | Fixed]
"""Where each of a candidate's fields lies in a triple."""


def look_up(value: Any, path: str | Fixed) -> Any:
    """What lies at a dotted path, in which a number is a place in a list; or `MISSING`."""
    if isinstance(path, Fixed):
        return path.text
    if isinstance(value, dict) and path in value:
        return value[path]
    for step in path.split("."):
        if isinstance(value, dict):
            value = value.get(step, MISSING)
        elif isinstance(value, list) and step.isdecimal() and int(step) < len(value):
            value = value[int(step)]
        else:
            return MISSING
    return value


def _terms_found(layout: Layout, item: Any) -> int:
    return sum(look_up(item, layout[term]) is not MISSING for term in TERMS)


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
    texts = [text for path in paths for text in _texts_in(look_up(item, path))]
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
    untyped: str | None = None  # The type of a node that has none.
    texts: Sequence[str] = ()

    def layout_of(self, item: Any) -> Layout:
        return max(self.layouts, key=lambda layout: _terms_found(layout, item))

    def lists(self, document: Any) -> bool:
        return self.listed is not None and isinstance(look_up(document, self.listed), list | None)

    def is_triple(self, item: Any) -> bool:
        return _terms_found(self.layout_of(item), item) == len(TERMS)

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
        ],
        listed="relationships",
        share=_langchain_share,
        untyped="node",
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
        untyped="entity",
    ),
    "rebel": Shape("REBEL's output", [_layout("head", "type", "tail", **_HEAD_AND_TAIL)]),
    "graphrag": Shape(
        "a GraphRAG entity",
        [_layout(name, Fixed("isA"), "type") for name in ("title", "name")],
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


def is_graphrag_edge(document: Any) -> bool:
    return (
        isinstance(document, dict)
        and all(isinstance(document.get(name), str) for name in ("source", "target", "description"))
        and not any(name in document for name in ("relation", "type", "label"))
    )
