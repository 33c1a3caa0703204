"""The map step of a build: each source becomes parts of the ledger."""

import logging
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from tailsieve.knowledge.build.recipe import Recipe, Resources, provenance_of
from tailsieve.knowledge.build.shards import mine_corpus
from tailsieve.knowledge.learning.merge import BARRED_KEYS
from tailsieve.knowledge.learning.vectors.workspace import Workspace
from tailsieve.knowledge.progress import Progress
from tailsieve.knowledge.sources.corpus import read_documents
from tailsieve.knowledge.sources.counts import read_counts
from tailsieve.knowledge.sources.facts import Curated, related_words, wordnet_facts, wordnet_places
from tailsieve.knowledge.sources.grammar import record_grammar, wordnet_lexicon
from tailsieve.knowledge.sources.ledger import Ledger, Spelling, write_part
from tailsieve.knowledge.sources.synonyms import named_things, synonym_pairs
from tailsieve.knowledge.sources.taxonomy import Taxonomy, gloss_documents
from tailsieve.knowledge.sources.wordnet import WordNet, read_wordnet
from tailsieve.knowledge.store import Provenance
from tailsieve.knowledge.tables.catalogue import Catalogue, cue_words
from tailsieve.knowledge.tables.terms import Origin
from tailsieve.knowledge.text.keys import among
from tailsieve.knowledge.text.lexicon import Lexicon
from tailsieve.knowledge.text.wordclasses import CLOSED_WORDS

if TYPE_CHECKING:
    from tailsieve.knowledge.build.graph import BuiltGraph

log = logging.getLogger(__name__)

TABLE_ROWS = 1_000_000


class Gathered(NamedTuple):
    lexicon: Lexicon
    parts: list[Path]
    shards: list[Path]  # The parts that came from text.
    sources: list[Provenance]
    curated: Curated
    graph: "BuiltGraph | None"


def _facts(recipe: Recipe, wordnet: WordNet, catalogue: Catalogue) -> Curated:
    facts, places = list(wordnet_facts(wordnet)), list(wordnet_places(wordnet))
    if recipe.starter:
        from tailsieve.knowledge.sources.starter_facts import starter_facts, starter_places

        facts, places = [*starter_facts(wordnet), *facts], [*starter_places(wordnet), *places]
    declared = {relation.name for relation in catalogue.relations}
    curated = Curated([fact for fact in facts if fact.relation in declared])
    for place, around in places:
        curated.around[place].update(around)
    curated.relatives = related_words(
        wordnet, {word for each in catalogue.relations for word in cue_words(each)}
    )
    curated.things, curated.synonyms = list(named_things(wordnet)), list(synonym_pairs(wordnet))
    return curated


def _wordnet(recipe: Recipe) -> tuple[WordNet | None, list[Provenance]]:
    location, sources = recipe.wordnet, []
    if recipe.starter:
        from tailsieve.knowledge.sources import starter

        location, sources = location or starter.starter_wordnet(), starter.starter_provenance()
    if recipe.wordnet:
        sources.append(Provenance("WordNet", "wordnet", "WordNet licence"))
    return read_wordnet(location) if location else None, sources


def _curated(
    recipe: Recipe, catalogue: Catalogue, wordnet: WordNet | None, lexicon: Lexicon, folder: Path
) -> Curated:
    """Writes the curated part."""
    ledger, curated = Ledger(lexicon.stems, Spelling.CURATED), Curated()
    ledger.keys(list(CLOSED_WORDS))
    if wordnet:
        taxonomy, curated = Taxonomy(wordnet, ledger), _facts(recipe, wordnet, catalogue)
        taxonomy.record_nouns()
        if recipe.starter:
            from tailsieve.knowledge.sources.pieces import starter_pieces
            from tailsieve.knowledge.sources.starter import starter_members

            curated.complete, curated.pieces = taxonomy.record_members(starter_members()), starter_pieces()
        record_grammar(wordnet, lexicon, ledger)
    write_part(folder, ledger.files())
    return curated


def _table_parts(recipe: Recipe, lexicon: Lexicon, progress: Progress) -> Iterator[dict[str, bytes]]:
    tables = [(path, ("class", "entity")) for path in recipe.isa]
    for path, columns in [*tables, *((path, ("entity", "attribute")) for path in recipe.attributes)]:
        progress.stage(f"Reading {path.name}")
        rows, unused, example = read_counts(path, columns), 0, None
        while chunk := list(islice(rows, TABLE_ROWS)):
            ledger = Ledger(lexicon.stems, Spelling.LISTED)
            first, second = ledger.keys([row[0] for row in chunk]), ledger.keys([row[1] for row in chunk])
            counts = [row[2] for row in chunk]
            empty = among(first, BARRED_KEYS) | among(second, BARRED_KEYS)
            places = np.flatnonzero(empty | ((first == second) & (columns[0] == "class")))
            unused, example = unused + len(places), example or (chunk[places[0]][:2] if len(places) else None)
            if columns[0] == "class":
                ledger.add("edge", second, first, int(Origin.LISTED), counts)
            else:
                ledger.add("attribute", first, second, counts)
            yield ledger.files()
            progress.advance(len(chunk))
        if unused:
            message = "%s: left out %d row(s) with a term that names nothing or is its own class, such as %s."
            log.warning(message, path, unused, example)


def gather(
    recipe: Recipe,
    catalogue: Catalogue,
    scratch: Path,
    resume: Path,
    space: Workspace,
    resources: Resources,
    progress: Progress,
) -> Gathered:
    """Read every source of the recipe into folders under `scratch`."""
    progress.stage("Reading curated knowledge")
    parts = [scratch / "curated"]
    wordnet, sources = _wordnet(recipe)
    lexicon, curated = wordnet_lexicon(wordnet) if wordnet else Lexicon(), list[Curated]()
    tables, built = _table_parts(recipe, lexicon, progress), None
    if recipe.graph:
        from tailsieve.knowledge.build.graph import build_graph
        from tailsieve.knowledge.learning.graph.handing_on import type_parts

        built = build_graph(recipe, catalogue, lexicon.stems, scratch, space, resources, progress)
        tables = chain(type_parts(built.graph, lexicon.stems), tables)
    for number, files in enumerate(tables):
        parts.append(write_part(scratch / f"table-{number}", files))
    progress.stage("Mining shards of text")

    def curate() -> None:
        curated.append(_curated(recipe, catalogue, wordnet, lexicon, parts[0]))
        curated[0].things += built.synonymous if built else []

    shards = []
    documents = chain(gloss_documents(wordnet) if wordnet else (), *map(read_documents, recipe.corpus))
    for shard in mine_corpus(documents, lexicon, scratch, resume, resources, curate):
        shards.append(shard)
        progress.advance()
    return Gathered(
        lexicon,
        parts + shards,
        shards,
        [*sources, *(provenance_of(*file) for file in recipe.files())],
        curated[0],
        built,
    )
