"""Finds the mentions of an argument in its text."""

import numpy as np

from tailsieve.knowledge.compiled import Array, kernel, large_kernel
from tailsieve.knowledge.evidence.blocks import Block, block
from tailsieve.knowledge.evidence.links.likeness import OTHER_NAME, spelt_by, word_likeness
from tailsieve.knowledge.evidence.passages import AND, CLOSE, COMMA, END, MARKS, OPEN, Table, is_name
from tailsieve.knowledge.text import roles
from tailsieve.knowledge.text.quantities import compare_quantities

# `reach` is the end with the argument's qualifier. `clashes`: it is part of another name.
MENTION = np.dtype(
    [
        ("first", int),
        ("end", int),
        ("reach", int),
        ("quality", float),
        ("is_pronoun", bool),
        ("clashes", bool),
    ],
    align=True,
)
# One of an argument's words. `seen` is its best likeness anywhere in the text.
PART = np.dtype([("at", int), ("weight", float), ("seen", float), ("qualifies", bool)], align=True)
ARGUMENT = block(
    "best", "seen", "size", "is_name", "is_value", "names_missing", "names_seen", "values_missing",
    "qualifier_missing", "clashes", "named", "here",
)  # fmt: skip
MOST_PARTS = 48
_NAME_WEIGHT, _SUFFIX_WEIGHT, _INITIAL_WEIGHT = 1.5, 0.1, 0.3
_SURNAME, _FIRST_NAME, _PRONOUN, DOUBTFUL, _CLASHING = 0.85, 0.75, 0.8, 0.5, 0.3
_COUNTABLE = 10  # A count up to this, within a phrase, may be the writer's own tally.
_WIDEST_GAP, _LONGEST_QUALIFIED = 3, 6


@kernel
def _bit(token: Block) -> int:
    return 1 << (int(token["initial"]) & 63)


@large_kernel
def _read_parts(tokens: Array, first: int, end: int, parts: Array, found: Block) -> int:
    """The words that identify an argument. What follows a name's comma, or stands in brackets, qualifies."""
    is_list = has_content = False
    for at in range(first, end):
        is_list |= tokens[at]["tag"] == AND
        has_content |= tokens[at]["length"] > 0 and not tokens[at]["roles"] & roles.LIGHT
    count = depth = capitals = core = 0
    after_comma = False
    for at in range(first, end):
        token, bits = tokens[at], tokens[at]["roles"]
        is_rest = count > 0 and token["quantity"] >= 0 and token["quantity"] == tokens[at - 1]["quantity"]
        depth += int(token["tag"] == OPEN and count > 0) - int(token["tag"] == CLOSE and depth > 0)
        is_named = 0 < capitals == core <= _LONGEST_QUALIFIED
        after_comma |= token["tag"] == COMMA and is_named and not is_list and not is_rest
        is_word = token["length"] > 0 and token["tag"] not in MARKS
        if is_rest or not is_word or count == len(parts) or (has_content and bits & roles.LIGHT):
            continue
        part = parts[count]
        is_value = token["quantity"] >= 0
        part["at"], part["seen"] = at, 0.0
        part["qualifies"] = depth > 0 or (after_comma and not is_value)
        part["weight"] = _NAME_WEIGHT if is_value or bits & roles.NAMELIKE else 1.0
        if count and bits & roles.SUFFIX:
            part["weight"] = _SUFFIX_WEIGHT
        elif bits & roles.TITLE or (token["length"] == 1 and not is_value):
            part["weight"] = _INITIAL_WEIGHT
        count += 1
        if not part["qualifies"]:
            core, capitals = (
                core + 1,
                capitals
                + int(bits & (roles.CAPITALISED | roles.HYPHENED * (capitals > 0)) != 0 and not is_value),
            )
            found.is_value += is_value
    found.size, found.is_name = core, capitals > 0 and capitals + found.is_value == core
    found.is_value = found.is_value > 0 and capitals == 0 and core <= 3
    return count


@large_kernel
def _match(table: Table, parts: Array, end: int, at: int, stop: int, taken: int) -> tuple[int, float, int]:
    """The parts that the text has at a token, as bits; their likeness; and how many tokens they take."""
    tokens, token = table.tokens, table.tokens[at]
    bits, best, size = 0, 0.0, 1
    for place in range(len(parts)):
        first = parts[place]["at"]
        word, own, likeness, length = tokens[first], 0, 0.0, 1
        # The Americans of "African Americans" are not the United States.
        is_same_thing = word["thing"] == token["thing"] > 0 and not (
            place and word["roles"] & roles.ENDS_IN_S
        )
        if word["quantity"] >= 0 and token["quantity"] >= 0:
            likeness = compare_quantities(
                table.quantities[word["quantity"]], table.quantities[token["quantity"]]
            )
            while tokens[at + length]["quantity"] == token["quantity"]:
                length += 1
        elif is_same_thing and word["spelling"] != token["spelling"]:
            own, likeness, length = word["thing_size"], OTHER_NAME, int(token["thing_size"])
        elif word["initial"] == token["initial"]:
            likeness = word_likeness(table.letters, word, token)
            if (
                word["thing"]
                and word["thing"] == token["thing"]
                and word["thing_size"] != token["thing_size"]
            ):
                own, likeness, length = word["thing_size"], OTHER_NAME, int(token["thing_size"])
            elif likeness < 1 and word["length"] > 1 and token["length"] > 1:
                own = spelt_by(table, token, first, end)
                length = 1 if own else max(spelt_by(table, word, at, stop), 1)
                likeness = OTHER_NAME if own or length > 1 else likeness
        covered = 1 << place
        for later in range(place + 1, len(parts) if own > 1 else 0):
            covered |= int(parts[later]["at"] < first + own) << later
        if likeness > 0 and likeness - 0.01 * (covered & taken != 0) > best - 0.01 * (bits & taken != 0):
            bits, best, size = covered, likeness, length
    return bits, best, size


@kernel
def _is_bridged(tokens: Array, first: int, end: int, is_onward: bool, is_phrase: bool) -> bool:
    """Whether a mention can run on over these tokens: small words, or a middle name."""
    for at in range(first, end):
        token = tokens[at]
        if token["tag"] == END:
            return is_onward and end - first == 1 and tokens[at - 1]["length"] <= 3
        if token["roles"] & (roles.RELATIVE | roles.FINITE) and not is_phrase:
            return False
        is_small = token["tag"] in MARKS or token["roles"] & roles.LIGHT != 0
        if not is_small and not (is_onward and (is_phrase or token["roles"] & roles.CAPITALISED != 0)):
            return False
    return end - first <= _WIDEST_GAP + is_onward


@kernel
def _stands_instead(token: Block, missing: Block) -> bool:
    """Another name or number is where the argument has this one."""
    if missing["roles"] & roles.NUMERIC:
        return bool(token["roles"] & roles.NUMERIC)
    return bool(is_name(token) and token["roles"] & roles.NAMELIKE and token["length"] > 1)


@large_kernel
def _close(tokens: Array, parts: Array, taken: int, score: float, found: Block, mention: Block) -> None:
    """Gives a run of matched words its quality."""
    total, low, high = 0.0, -1, 0
    for place in range(len(parts)):
        if not parts[place]["qualifies"]:
            total += parts[place]["weight"]
            if parts[place]["weight"] >= 1:
                low, high = place if low < 0 else low, place
    mention["quality"], low = score / total, max(low, 0)
    has_first, has_last = taken >> low & 1, taken >> high & 1
    first, last = tokens[mention["first"]], tokens[mention["end"] - 1]
    if found.is_name and not (has_first and has_last):
        own = tokens[parts[high if has_last else low]["at"]]
        is_capitalised = (last if has_last else first)["roles"] & roles.CAPITALISED != 0
        is_exact = own["spelling"] == (last if has_last else first)["spelling"]
        if is_capitalised and is_exact and (has_last or (has_first and own["roles"] & roles.NAMELIKE)):
            is_plain = (
                has_last and not own["roles"] & roles.NAMELIKE and tokens[mention["first"] - 1]["length"]
            )
            mention["quality"] = max(mention["quality"], _FIRST_NAME if is_plain or has_first else _SURNAME)
        mention["clashes"] = (
            not has_first and _stands_instead(tokens[mention["first"] - 1], tokens[parts[low]["at"]])
        ) or (not has_last and _stands_instead(tokens[mention["end"]], tokens[parts[high]["at"]]))
    before = tokens[mention["first"] - 1]  # York is not New York.
    mention["clashes"] |= found.is_name > 0 and is_name(before) and before["roles"] & roles.PREFIX != 0
    mention["quality"] *= _CLASHING if mention["clashes"] else 1.0


@kernel
def _widen(tokens: Array, first: int, own_first: int, mention: Block) -> None:
    """Takes in the small words that the argument starts with."""
    while own_first > first and tokens[own_first - 1]["spelling"] == tokens[mention["first"] - 1]["spelling"]:
        if tokens[mention["first"] - 1]["tag"] == END:
            break
        own_first, mention["first"] = own_first - 1, mention["first"] - 1


@kernel
def _pronoun_quality(token: Block, mentions: Array, unnamed: float) -> float:
    """A pronoun stands for the topic. With no name before it, it has the quality `unnamed`."""
    is_named = False
    for each in range(len(mentions) - 1, -1, -1):
        mention = mentions[each]
        if not mention["is_pronoun"] and mention["quality"] >= DOUBTFUL:
            if mention["first"] - 2 <= token["topic"] < mention["reach"] and token["topic"] >= 0:
                return DOUBTFUL if token["roles"] & roles.CROWDED else min(_PRONOUN, mention["quality"])
            is_named = True
    if token["topic"] < 0 and not is_named:
        return unnamed
    return DOUBTFUL * 0.9 * is_named


@large_kernel
def _sum_up(tokens: Array, quantities: Array, parts: Array, mentions: Array, found: Block) -> None:
    total = 0.0
    for place in range(len(parts)):
        part = parts[place]
        word, is_missing = tokens[part["at"]], part["seen"] == 0
        if part["qualifies"]:
            found.qualifier_missing = max(found.qualifier_missing, is_missing)
            continue
        total += part["weight"]
        found.seen += part["weight"] * part["seen"]
        is_count = word["quantity"] >= 0 and quantities[word["quantity"]]["value"] <= _COUNTABLE
        is_count &= not (found.is_name or (found.is_value and found.size == 1))
        found.values_missing += is_missing and word["quantity"] >= 0 and not is_count
        if word["roles"] & roles.NAMELIKE and word["quantity"] < 0 and word["length"] > 1:
            found.names_missing += is_missing
            found.names_seen += not is_missing
    found.seen /= max(total, 1e-9)
    clashes = False
    for each in range(len(mentions)):
        clashes |= mentions[each]["clashes"]
        found.named = max(found.named, mentions[each]["quality"] * (not mentions[each]["is_pronoun"]))
        found.best = max(found.best, mentions[each]["quality"])
    found.clashes = clashes and found.best < DOUBTFUL


@large_kernel
def locate(
    table: Table, name: Array, text: Array, unnamed: float, room: Array, mentions: Array, found: Block
) -> int:
    """Writes the mentions in their order, and counts them. `name` and `text` are ranges of tokens."""
    tokens = table.tokens
    parts = room[: _read_parts(tokens, name[0], name[1], room, found)]
    initials, has_values, has_things = 0, False, False
    for place in range(len(parts)):
        word = tokens[parts[place]["at"]]
        initials |= _bit(word)
        has_values, has_things = has_values or word["quantity"] >= 0, has_things or word["thing"] > 0
    count = taken = last_bits = 0
    score, at, is_phrase = 0.0, int(text[0]), not found.is_name and found.size > 2
    while at < text[1] and count < len(mentions) - 1 and len(parts):
        token, mention, bits, likeness, size = tokens[at], mentions[count], 0, 0.0, 1
        may_match = initials & _bit(token) or (has_values and token["quantity"] >= 0)
        if (may_match or (has_things and token["thing"])) and token["tag"] not in MARKS:
            bits, likeness, size = _match(table, parts, name[1], at, text[1], taken)
        is_pronoun = not bits and token["roles"] & roles.REFERS != 0 and not found.is_value
        if taken and (bits or is_pronoun or at == text[1] - 1):
            is_onward = bits > last_bits and not is_pronoun
            if (
                not bits
                or bits & taken
                or not _is_bridged(tokens, mention["reach"], at, is_onward, is_phrase)
            ):
                _close(tokens, parts, taken, score, found, mention)
                count, taken = count + int(score > 0), 0
                mention = mentions[count]
        if bits:
            gain = 0.0
            for place in range(len(parts)):
                if bits >> place & 1:
                    parts[place]["seen"] = max(parts[place]["seen"], likeness)
                    gain += likeness * parts[place]["weight"] * (not parts[place]["qualifies"])
            if gain and not taken:
                mention["first"], mention["is_pronoun"], mention["clashes"], score = at, False, False, 0.0
                if bits & 1:
                    _widen(tokens, name[0], parts[0]["at"], mention)
            if gain or taken:
                mention["end"], mention["reach"] = at + size if gain else mention["end"], at + size
                score, taken, last_bits = score + gain, taken | bits, bits
        elif is_pronoun:
            mention["first"], mention["end"], mention["reach"] = at, at + 1, at + 1
            mention["quality"] = _pronoun_quality(token, mentions[:count], unnamed)
            mention["is_pronoun"], mention["clashes"] = True, False
            count += mention["quality"] > 0
        at += size
    _sum_up(tokens, table.quantities, parts, mentions[:count], found)
    return count
