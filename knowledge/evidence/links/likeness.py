"""How far a word of a text can be a word of an argument, from 0 to 1."""

from tailsieve.knowledge.compiled import Array, kernel, large_kernel
from tailsieve.knowledge.evidence.blocks import Block
from tailsieve.knowledge.evidence.passages import MARKS, Table
from tailsieve.knowledge.text import roles
from tailsieve.knowledge.text.words import ending_of, endings

SURE = 0.75  # From here a mention can carry a plain statement.
OTHER_NAME, _OTHER_FORM, _OTHER_SPELLING, _SHORTENED, _LOOKALIKE = 0.9, 0.85, 0.8, 0.6, 0.5
_PEOPLES = endings("nese vian ians eans ans ian ean ese ish ers ite an ns er ic is n i")
_SHORTEST_MISSPELT, _SHORTEST_MISSPELT_TWICE, _SHORTEST_STEM = 5, 8, 4
_MOST_JOINED, _LONGEST_CODE = 4, 3


@kernel
def shared_start(letters: Array, one: Block, other: Block) -> int:
    count, most = 0, min(one["length"], other["length"])
    while count < most and letters[one["at"] + count] == letters[other["at"] + count]:
        count += 1
    return count


@kernel
def _skip_equal(letters: Array, at: int, end: int, other_at: int, other_end: int) -> int:
    count = 0
    while (
        at + count < end and other_at + count < other_end and letters[at + count] == letters[other_at + count]
    ):
        count += 1
    return count


@large_kernel
def _edits(letters: Array, one: Block, other: Block) -> int:
    """The letters changed, added, dropped or exchanged between two words: 1, 2, or 3 for more."""
    at, other_at = int(one["at"]), int(other["at"])
    end, other_end, least = at + one["length"], other_at + other["length"], 3
    start = _skip_equal(letters, at, end, other_at, other_end)
    for step, other_step in ((1, 1), (1, 0), (0, 1)):
        left, right = at + start + step, other_at + start + other_step
        same = _skip_equal(letters, left, end, right, other_end)
        if left + same == end and right + same == other_end:
            return 1
        for second, other_second in ((1, 1), (1, 0), (0, 1)):
            last, other_last = left + same + second, right + same + other_second
            rest = _skip_equal(letters, last, end, other_last, other_end)
            if last + rest == end and other_last + rest == other_end:
                least = 2
    return least


@kernel
def _is_people_of(letters: Array, people: Block, place: Block, shared: int) -> bool:
    """Kenyan of Kenya, and Italian of Italy."""
    first, end = people["at"] + shared, people["at"] + people["length"]
    is_stem = shared >= max(_SHORTEST_STEM, place["length"] - 2)
    return bool(is_stem and end > first and ending_of(letters, first, end, _PEOPLES) == end - first)


@kernel
def _is_within(letters: Array, code: Block, word: Block) -> bool:
    """MD has letters of Maryland, in their order."""
    done = 0
    for at in range(word["at"], word["at"] + word["length"]):
        done += int(done < code["length"] and letters[at] == letters[code["at"] + done])
    return bool(done == code["length"])


@large_kernel
def word_likeness(letters: Array, given: Block, found: Block) -> float:
    if given["spelling"] == found["spelling"] or given["key"] == found["key"]:
        return 1.0
    both, either = given["roles"] & found["roles"], given["roles"] | found["roles"]
    if either & (roles.LIGHT | roles.NUMERIC) and min(given["length"], found["length"]) > 1:
        return 0.0
    is_other = given["thing_size"] == found["thing_size"] == 1 and given["thing"] != found["thing"]
    shared = shared_start(letters, given, found)
    shorter = min(given["length"], found["length"])
    if shorter == 1:  # An initial, which no small word spells out.
        is_small = (given if given["length"] > 1 else found)["roles"] & (roles.LIGHT | roles.REFERS) != 0
        return _OTHER_SPELLING * (shared == 1 and both & roles.CAPITALISED != 0 and not is_small)
    if given["root"] == found["root"] and not both & roles.NAMELIKE:
        return _OTHER_FORM
    if found["roles"] & roles.CAPITALISED and (
        _is_people_of(letters, found, given, shared) or _is_people_of(letters, given, found, shared)
    ):
        return _LOOKALIKE if is_other else _OTHER_FORM
    if is_other:
        return 0.0
    if (
        found["roles"] & roles.ACRONYM
        and found["length"] <= _LONGEST_CODE
        and given["roles"] & roles.CAPITALISED
    ):
        return _LOOKALIKE * _is_within(letters, found, given)
    if shorter >= _SHORTEST_MISSPELT - 1 and abs(given["length"] - found["length"]) <= 2:
        edits = _edits(letters, given, found)
        if edits == 1 and shorter >= _SHORTEST_MISSPELT:
            # Two short names that differ by a letter are as likely to be two things.
            is_two = both & roles.KNOWN or shorter < _SHORTEST_MISSPELT_TWICE
            return _LOOKALIKE if is_two and both & roles.CAPITALISED else _OTHER_SPELLING
        if edits == 1 or (edits == 2 and shorter >= _SHORTEST_MISSPELT_TWICE - 2):
            return (
                _OTHER_SPELLING
                if shorter >= _SHORTEST_MISSPELT_TWICE and not both & roles.KNOWN
                else _LOOKALIKE
            )
    is_cut = shared == shorter and shorter >= (3 if both & roles.CAPITALISED else _SHORTEST_MISSPELT)
    return _SHORTENED * (is_cut or shared > _SHORTEST_MISSPELT)


@large_kernel
def spelt_by(table: Table, word: Block, first: int, end: int) -> int:
    """How many tokens from `first` make the word, run together or by their initials. 0 if none do."""
    tokens, letters, done = table.tokens, table.letters, 0
    for at in range(first, min(first + _MOST_JOINED, end)):
        part = tokens[at]
        stop = word["at"] + word["length"]
        same = _skip_equal(letters, word["at"] + done, stop, part["at"], part["at"] + part["length"])
        done += same
        if (
            done == word["length"]
            and at > first
            and same >= part["length"] - (part["roles"] & roles.ENDS_IN_S > 0)
        ):
            return at + 1 - first
        if same < part["length"] or not same:
            break
    if not word["roles"] & roles.ACRONYM and (word["length"] > 4 or not word["roles"] & roles.NAMELIKE):
        return 0  # Extractors write IBM as Ibm.
    done = 0
    for at in range(first, end):
        part = tokens[at]
        if part["initial"] == letters[word["at"] + done] and (done or part["roles"] & roles.CAPITALISED):
            done += 1
            if done == word["length"]:
                return at + 1 - first if done > 1 and part["roles"] & roles.CAPITALISED else 0
        elif not done or not (part["roles"] & roles.LIGHT or part["tag"] in MARKS[1:]):
            break
    return 0
