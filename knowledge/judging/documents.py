"""Filters LangChain's `GraphDocument`s in process. It imports nothing of LangChain's."""

from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from typing import Any, Protocol, TypeVar, get_args

from tailsieve.schemas import dialect
from tailsieve.schemas.checks import as_candidate, check_limits
from tailsieve.schemas.dialect import Dialect, Translator
from tailsieve.schemas.errors import TailsieveError
from tailsieve.schemas.events import Candidate, Decision, Verdict
from tailsieve.schemas.faults import UNREADABLE

Document = TypeVar("Document", bound="_Model")


class _Model(Protocol):
    def model_dump(self) -> dict[str, Any]: ...


def _with_only(document: Any, items: dict[int, Any]) -> Any:
    """The items are the document's relationships, and then its lone nodes."""
    relationships = [each for at, each in enumerate(document.relationships) if at in items]
    ends = {end.id for each in relationships for end in (each.source, each.target)}
    lone = {(item["node"]["id"], item["node"]["type"]) for item in items.values() if "node" in item}
    nodes = [each for each in document.nodes if each.id in ends or (each.id, each.type) in lone]
    return document.model_copy(update={"nodes": nodes, "relationships": relationships})


def filter_documents(
    judge: Callable[[list[Candidate]], list[Verdict]],
    documents: Iterable[Document],
    keep: Collection[Decision],
) -> list[Document]:
    """What a worker would dead-letter, such as a blank name, counts as an abstention."""
    if not set(keep) <= set(get_args(Decision)):
        raise TailsieveError(f"`keep` is {keep!r}. Give a list of some of {', '.join(get_args(Decision))}.")
    given, translator = list(documents), Translator(Dialect("langchain"))
    parts = [next(translator.split(each.model_dump()), dialect.Document([], {})) for each in given]
    candidates = dict[tuple[int, int], Candidate]()
    for number, (items, shared) in enumerate(parts):
        for place, item in enumerate(items):
            with suppress(*UNREADABLE):
                check_limits(candidate := as_candidate(translator.read(item, shared)))
                candidates[number, place] = candidate
    decisions = dict(
        zip(candidates, (each.decision for each in judge(list(candidates.values()))), strict=True)
    )
    return [
        _with_only(
            document,
            {at: item for at, item in enumerate(items) if decisions.get((number, at), "abstain") in keep},
        )
        for number, (document, (items, _)) in enumerate(zip(given, parts, strict=True))
    ]
