"""A batch's texts and names as one table of tokens. Each is read once, however many candidates share it."""

from collections.abc import Sequence
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from tailsieve.knowledge.compiled import Array, kernel, large_kernel
from tailsieve.knowledge.evidence.blocks import Block
from tailsieve.knowledge.tables.terms import Tables, Trait
from tailsieve.knowledge.tables.thesaurus import MOST_NAME_WORDS, Keyed
from tailsieve.knowledge.tables.vectors import FULL, HALF
from tailsieve.knowledge.text import roles
from tailsieve.knowledge.text import wordclasses as tags
from tailsieve.knowledge.text.keys import chain, find, find_all, term_keys
from tailsieve.knowledge.text.lexicon import Lexicon
from tailsieve.knowledge.text.quantities import OPENERS, QUANTITY, find_quantities
from tailsieve.knowledge.text.tagging import tag_tokens
from tailsieve.knowledge.text.tokens import Tokens, tokenise
from tailsieve.knowledge.text.words import WORD, read_words

TOKEN = np.dtype(
    [
        *((name, WORD[name]) for name in WORD.names or ()),
        ("key", np.uint64),  # As a term of the snapshot.
        ("opening", np.int32),  # The first token of its sentence, and the `END` that closes it.
        ("closing", np.int32),
        ("topic", np.int32),  # The name that a pronoun here would stand for, or -1.
        ("quantity", np.int32),  # The quantity that it is part of, or -1.
        ("thing", np.int32),  # The thesaurus's number for a name that starts here, or 0.
        ("thing_size", np.uint8),
        ("initial", np.uint8),
        ("tag", np.uint8),
        ("verb", np.uint8),  # The share of its uses as a verb, in 255ths.
    ],
    align=True,
)
# Tags as bytes.
END, COMMA, OPEN, CLOSE, QUOTE = map(ord, (tags.END, tags.COMMA, tags.OPEN, tags.CLOSE, tags.QUOTE))
MARK, POSSESSIVE, NAME, VERB, ADVERB = map(
    ord, (tags.MARK, tags.POSSESSIVE, tags.NAME, tags.VERB, tags.ADVERB)
)
THE, A, DETERMINER, OF = map(ord, (tags.THE, tags.A, tags.DETERMINER, tags.OF))
BE, AUXILIARY, AND = map(ord, (tags.BE, tags.AUXILIARY, tags.CONJUNCTION))
GAP = 3  # The `END`s after each piece, so that a look past its edge never reaches another's words.
MARKS = (END, COMMA, OPEN, CLOSE, QUOTE, MARK, POSSESSIVE)
PREPOSITIONS = tuple(tags.PREPOSITIONS.encode())
_LEXICON = Lexicon()
_UNKNOWN_VERB = 64
_FULL_LINE = 10  # Tokens. A shorter line may be a heading or an item of a list.
_NEWLINE, _HYPHEN, _STOP = b"\n-."


class Table(NamedTuple):
    """What the kernels read."""

    tokens: Array
    letters: Array
    quantities: Array


class Dictionary(NamedTuple):
    """What a snapshot knows of words. Only WordNet gives it their parts of speech."""

    tables: Tables
    things: Keyed
    has_grammar: bool


class Passages(NamedTuple):
    """The tokens of piece i are `split.starts[i] : split.starts[i + 1]`."""

    split: Tokens
    table: Table

    def text(self, first: int, end: int) -> str:
        return self.split.joined[self.split.offsets[first, 0] : self.split.offsets[end - 1, 1]]


@kernel
def is_name(token: Block) -> bool:
    is_plain = token["roles"] & (roles.NAMELIKE | roles.OPENS) == roles.OPENS or token["roles"] & roles.MONTH
    return bool(token["tag"] == NAME and not is_plain)


@kernel
def _is_false_end(tokens: Array, codes: Array, offsets: Array, opening: int, at: int) -> bool:
    """A line that was wrapped, or the stop of an abbreviation."""
    before, after, code = tokens[at - 1], tokens[at + 1], codes[offsets[at, 0]]
    goes_on = after["tag"] == COMMA or (after["length"] > 0 and after["initial"] == codes[offsets[at + 1, 0]])
    goes_on &= not after["roles"] & roles.NUMERIC
    if code == _NEWLINE:
        is_unfinished = before["tag"] == COMMA or before["roles"] & roles.LIGHT != 0
        is_unfinished |= (
            at - opening >= _FULL_LINE and before["length"] > 0 and not before["roles"] & roles.CAPITALISED
        )
        return bool(before["tag"] != END and (goes_on or (is_unfinished and after["length"] > 0)))
    return bool(goes_on) and (
        after["tag"] == COMMA or (code == _STOP and before["length"] <= 4 and is_name(before))
    )


@large_kernel
def _mark_sentences(tokens: Array, codes: Array, offsets: Array, first: int, end: int) -> None:
    opening, has_word = first, False
    for at in range(first, end):
        token = tokens[at]
        if (
            token["tag"] == END
            and first < at < end - 1
            and _is_false_end(tokens, codes, offsets, opening, at)
        ):
            token["tag"] = QUOTE
        if at > first and offsets[at, 0] - 1 == offsets[at - 1, 1] and codes[offsets[at, 0] - 1] == _HYPHEN:
            token["roles"] |= roles.HYPHENED
        if token["tag"] == VERB:
            token["verb"] = FULL
        if not has_word and token["length"]:
            token["roles"], has_word = token["roles"] | roles.OPENS, True
        if token["tag"] == END:
            for each in range(opening, at + 1):
                tokens[each]["opening"], tokens[each]["closing"] = opening, at
            opening, has_word = at + 1, False


@large_kernel
def _mark_topics(tokens: Array, first: int, end: int) -> None:
    """The topic is the last name to have led a sentence. `CROWDED`: another could be meant as well."""
    topic, is_led, is_crowded, in_phrase = -1, False, False, False
    for at in range(first, end):
        token, before = tokens[at], tokens[max(at - 1, first)]
        token["topic"] = topic
        token["roles"] |= roles.CROWDED * is_crowded
        is_word = token["tag"] not in MARKS
        if is_name(token) and not (at > first and is_name(before)):
            if not is_led and not in_phrase:
                topic, is_led, is_crowded = at, True, False
            elif not in_phrase and before["tag"] not in (COMMA, OPEN, QUOTE, THE, A, NAME):
                is_crowded = True
        elif token["tag"] == POSSESSIVE and topic >= 0 and at - topic <= 4:
            is_crowded = True
        elif token["roles"] & roles.REFERS and not in_phrase:
            is_led = True
        if token["tag"] in (END, COMMA):
            is_led, in_phrase = is_led and token["tag"] == COMMA, False
        elif is_word and token["tag"] != THE and not is_name(token):
            in_phrase = token["roles"] & roles.PLACES != 0 or (in_phrase and not is_led)


@large_kernel
def _mark_things(tokens: Array, names: Keyed, first: int, end: int, is_text: bool) -> None:
    for at in range(first, end):
        needed = roles.ACRONYM if tokens[at]["roles"] & roles.LIGHT else roles.CAPITALISED
        if tokens[at]["length"] == 0 or (is_text and not tokens[at]["roles"] & needed):
            continue
        key = np.uint64(0)
        for last in range(at, min(at + MOST_NAME_WORDS, end)):
            if tokens[last]["length"] == 0:
                break
            key = chain(key, tokens[last]["spelling"])
            entry = find(names.keys, key)
            if entry >= 0:
                tokens[at]["thing"], tokens[at]["thing_size"] = int(names.numbers[entry]), last + 1 - at


@large_kernel
def _mark(tokens: Array, codes: Array, offsets: Array, starts: Array, texts: int, names: Keyed) -> None:
    for piece in range(len(starts) - 1):
        first, end = starts[piece], starts[piece + 1]
        _mark_sentences(tokens, codes, offsets, first, end)
        _mark_things(tokens, names, first, end, piece < texts)
        if piece < texts:
            _mark_topics(tokens, first, end)


def _word_table(vocabulary: list[str], known: Dictionary) -> tuple[Array, Array]:
    (read, letters), tables = read_words(vocabulary), known.tables
    words = np.zeros(len(read), TOKEN)
    words[list(WORD.names or ())] = read
    words["key"], words["quantity"] = term_keys(list(map(str.lower, vocabulary)), tables.stems), -1
    words["initial"] = letters[read["at"]] * (read["length"] > 0)
    terms = find_all(tables.terms, words["key"])
    traits, is_known = tables.traits[terms], terms >= 0
    words["verb"] = np.where(is_known & known.has_grammar, traits[:, Trait.VERB], _UNKNOWN_VERB)
    is_capitalised = np.fromiter(map(str.isupper, map(itemgetter(0), vocabulary)), bool, len(read))
    is_acronym = np.fromiter(map(str.isupper, vocabulary), bool, len(read)) & (read["length"] > 1)
    is_plain = read["roles"] & (roles.LIGHT | roles.TITLE | roles.SUFFIX | roles.NUMERIC | roles.MONTH) > 0
    is_namelike = is_capitalised & ~is_plain & (~is_known | (traits[:, Trait.NAME] >= HALF))
    words["roles"] |= (
        roles.CAPITALISED * is_capitalised
        | roles.ACRONYM * is_acronym
        | roles.NAMELIKE * is_namelike
        | roles.KNOWN * is_known
    )
    return words, letters


def read_passages(texts: Sequence[str], names: Sequence[str], known: Dictionary) -> Passages:
    """The texts are the first pieces, and the names follow. No quantity is read yet."""
    split = tokenise([*texts, *names], GAP)
    words, letters = _word_table(split.vocabulary, known)
    tokens = words.take(split.ids)
    tokens["tag"] = np.frombuffer(tag_tokens(split, _LEXICON).tags.encode(), np.uint8)
    _mark(tokens, split.codes, split.offsets, split.starts, len(texts), known.things)
    return Passages(split, Table(tokens, letters, np.zeros(0, QUANTITY)))


def has_numbers(passages: Passages) -> Array:
    """For each piece."""
    bits = np.bitwise_or.reduceat(passages.table.tokens["roles"], passages.split.starts[:-1])
    return np.asarray(bits & roles.NUMERIC > 0)


@large_kernel
def _mark_quantities(tokens: Array, places: Array) -> None:
    for quantity in range(len(places)):
        for at in range(places[quantity, 0], places[quantity, 1]):
            tokens[at]["quantity"] = quantity


def with_quantities(passages: Passages, pieces: Array) -> Passages:
    """Reads those of these pieces."""
    if not len(pieces):
        return passages
    split, is_read = passages.split, np.zeros(len(passages.split.bases), bool)
    is_read[pieces] = True
    openers = np.fromiter(map(OPENERS.__contains__, map(str.lower, split.vocabulary)), bool)
    may_open = openers[split.ids] | (passages.table.tokens["roles"] & (roles.NUMERIC | roles.MONTH) > 0)
    may_open &= is_read.repeat(np.diff(split.starts))
    found = list(find_quantities(split.joined, split.offsets[may_open, 0].tolist()))
    starts, stops, quantities = zip(*found, strict=True) if found else ((), (), ())
    firsts = np.searchsorted(split.offsets[:, 1], np.array(starts, np.int32), side="right")
    places = np.column_stack([firsts, np.searchsorted(split.offsets[:, 0], np.array(stops, np.int32))])
    _mark_quantities(passages.table.tokens, places)
    return Passages(split, passages.table._replace(quantities=np.array(list(quantities), QUANTITY)))
