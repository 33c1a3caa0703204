"""The type check written plainly: one candidate at a time, with dictionaries and `predict_proba`.

It shares the snapshot and the key of a word with the real scorer, and none of its scoring code.
"""

import math
import re
from functools import reduce

import numpy as np
from sklearn.linear_model import LogisticRegression

from tailsieve.knowledge.scoring.features import FEATURES
from tailsieve.knowledge.scoring.tables import Origin, Trait
from tailsieve.knowledge.text import wordclasses as tags
from tailsieve.knowledge.text.keys import regular_singular, word_key
from tailsieve.knowledge.text.spelling import unaccent

CLAUSE = set(tags.PRONOUN + tags.BE + tags.AUXILIARY + tags.SUBORDINATOR + tags.NEGATION)
FLAWS = ("list", "preposition", "clause", "opens_closed", "ends_closed")
MAIN = ["graph." + name for name in ("curated", "attested", "margin", "path_curated", "affinity")]
MAIN += ["context.isa", "context.concept", "context.words"]


def chain(key, word):
    state = (key * 0x9E3779B97F4A7C15 + word) % 2**64
    state = (state ^ state >> 32) * 0xD6E8FEB86659FD93 % 2**64
    return state ^ state >> 32


def place(keys, key):
    at = int(np.searchsorted(keys, np.uint64(key)))
    return at if at < len(keys) and keys[at] == key else None


def vector(vectors, term):
    if term is None:
        return {}
    part = slice(vectors.start[term], vectors.start[term + 1])
    return dict(zip(vectors.ids[part].tolist(), (vectors.weights[part] / 255).tolist(), strict=True))


def cosine(one, another):
    return (
        min(sum(weight * another.get(term, 0) for term, weight in one.items()), 1)
        if one and another
        else None
    )


def affinity(one, shared):
    return math.sqrt(min(sum(weight**2 * shared.get(term, 0) for term, weight in one.items()), 1))


def margin(isa, wanted):
    return math.sqrt(isa[wanted] / max(isa.values())) if wanted in isa else 0


class Phrase:
    """Terms without inner full stops or apostrophes, which the tests of keys cover."""

    def __init__(self, reference, text):
        self.reference = reference
        words = re.findall(
            r"[A-Za-z0-9#&+\x80-\U0010ffff]+", re.sub(r"'[sS]\b|'|\.(?!\w)", "", unaccent(text))
        )
        article = len(words) > 1 and words[0].lower() in ("a", "an", "the")
        words = words[article:]
        self.keys = [reference.singular_key("and" if word == "&" else word.lower()) for word in words]
        self.closed = len(words) == 1 and words[0].lower() in tags.CLOSED_WORDS
        if self.closed and (article or (len(words[0]) > 1 and words[0].isupper())):
            self.keys = [chain(self.keys[0], word_key("the"))]
        kind_of = [[reference.singular_key(word), word_key("of")] for word in tags.KIND_WORDS]
        if len(words) > 2 and self.keys[:2] in kind_of and self.part(0, len(words)) is None:
            self.keys = self.keys[2:]
        self.length = len(self.keys)
        self.ids = [self.part(at, at + 1) for at in range(self.length)]
        self.tags = [chr(round(reference.trait(word, Trait.TAG) * 255)) for word in self.ids]
        breaks = [
            at for at, tag in enumerate(self.tags) if at and (tag in tags.PREPOSITIONS or tag in CLAUSE)
        ]
        self.closed |= "\0" not in self.tags
        self.head_end = min(breaks, default=self.length)
        self.head, self.term = self.ids[self.head_end - 1], self.part(0, self.length)
        self.listed, self.digits = bool(re.search("[,/;]", text)), bool(re.search("[0-9]", text))

    def part(self, first, end):
        return place(self.reference.tables.terms.keys, reduce(chain, self.keys[first:end]))

    def ending(self, vectors):
        firsts = range(max(self.head_end - 4, int(self.head_end == self.length)), self.head_end)
        return next(
            (t for t in (self.part(first, self.head_end) for first in firsts) if vector(vectors, t)), None
        )

    def opening(self, vectors):
        ends = range(min(self.head_end - 1, 4), 0, -1)
        return next((t for t in (self.part(0, end) for end in ends) if vector(vectors, t)), None)

    def shape(self, is_term):
        trait, word = self.reference.trait, not (is_term and self.length > 1)
        flaws = {
            "list": self.listed or tags.CONJUNCTION in self.tags,
            "preposition": any(tag in tags.PREPOSITIONS for tag in self.tags),
            "clause": any(tag in CLAUSE for tag in self.tags),
            "opens_closed": self.tags[0] != "\0",
            "ends_closed": self.tags[-1] != "\0",
            "unknown_words": self.ids.count(None) / self.length,
        }
        return {name: value * (not is_term) for name, value in flaws.items()} | {
            "length": math.log(self.length),
            "digits": self.digits,
            "head_adjective": word * trait(self.head, Trait.ADJECTIVE),
            "head_verb": word * trait(self.head, Trait.VERB),
            "head_name": 0.8 if self.head is None else trait(self.head, Trait.NAME),
        }


class Reference:
    def __init__(self, validator):
        self.tables, self.classifier = validator.types.tables, validator.types.classifier
        self.models = {}

    def singular_key(self, word):
        at = place(self.tables.stems.words.keys, word_key(word))
        return word_key(regular_singular(word)) if at is None else int(self.tables.stems.singular[at])

    def trait(self, term, trait):
        return 0 if term is None else int(self.tables.traits[term, trait]) / 255

    def edge(self, entity, wanted):
        """Curated certainty, and the three other origins' counts on the scale of the features."""
        edges = self.tables.edges
        if entity is not None and wanted is not None:
            start = int(edges.start[entity])
            at = int(np.searchsorted(edges.ids[start : edges.start[entity + 1]], wanted)) + start
            if at < edges.start[entity + 1] and edges.ids[at] == wanted:
                row = edges.weights[at].tolist()
                return row[Origin.CURATED] / 255, [count / 60 for count in row[Origin.LISTED :]]
        return 0, [0, 0, 0]

    def attested(self, entity, wanted):
        best = max(self.edge(entity, wanted)[1])
        return best and min(max((best * 60 - self.trait(entity, Trait.EVIDENCE) * 255 + 78) / 50, 0), 1)

    def graph(self, entity, wanted):
        isa, shared = vector(self.tables.entity.isa, entity), vector(self.tables.affinity, wanted)
        kinds = vector(self.tables.kinds, entity).items()
        curated, (listed, defined, pattern) = self.edge(entity, wanted)
        return {
            "curated": curated,
            "attested": self.attested(entity, wanted),
            "listed": listed,
            "defined": defined > 0,
            "pattern": pattern,
            "margin": margin(isa, wanted),
            "path_curated": math.sqrt(sum(weight * self.edge(kind, wanted)[0] for kind, weight in kinds)),
            "path_attested": math.sqrt(sum(weight * self.attested(kind, wanted) for kind, weight in kinds)),
            "affinity": affinity(isa, shared),
            "best_affinity": max((shared.get(term, 0) for term in isa), default=0),
            "described": math.sqrt(vector(self.tables.entity.words, entity).get(wanted, 0)),
        }

    def support(self, part, wanted):
        if part is None:
            return {}
        isa = vector(self.tables.entity.isa, part)
        shared = affinity(isa, vector(self.tables.affinity, wanted))
        return {
            "same": part == wanted,
            "curated": self.edge(part, wanted)[0],
            "margin": margin(isa, wanted),
            "affinity": shared,
        }

    def namesakes(self, name, wanted):
        shared = vector(self.tables.affinity, wanted)
        last, first = (vector(self.tables.namesakes, word) for word in (name.head, name.ids[0]))
        found = {"last": last.get(wanted, 0), "last_affinity": affinity(last, shared)}
        if name.head_end == 1:
            return found | {"alone": found["last_affinity"]}
        return found | {"first": first.get(wanted, 0), "first_affinity": affinity(first, shared)}

    def modifiers(self, entity, name, kind):
        words = vector(self.tables.entity.words, entity)
        places = [at for at in range(kind.length) if at != kind.head_end - 1 and kind.tags[at] == "\0"]
        missed = [
            kind.ids[at] for at in places if kind.ids[at] not in words and kind.keys[at] not in name.keys
        ]
        if not places:
            return {}
        return {
            "present": 1,
            "matched": 1 - len(missed) / len(places),
            "all_matched": not missed,
            "missed": bool(words and missed),
            "name_missed": max((self.trait(word, Trait.NAME) for word in missed if words), default=0),
        }

    def measure(self, name, kind):
        """The features by name, the cosines, and the finding."""
        tables, trait = self.tables, self.trait
        is_entity, is_class = (
            bool(vector(tables.entity.isa, name.term)),
            bool(vector(tables.seeds.isa, kind.term)),
        )
        ending, opening = name.ending(tables.entity.isa), name.opening(tables.entity.isa)
        entity = name.term if is_entity or ending is None else ending
        wanted = kind.term if is_class else None
        if (
            kind.length > 1
            and trait(wanted, Trait.MEMBERS) * 255 < 26.5
            and kind.ending(tables.seeds.isa) is not None
        ):
            wanted = kind.ending(tables.seeds.isa)
        broad = kind.head if vector(tables.seeds.isa, kind.head) else wanted
        cosines = {
            context: cosine(vector(own, entity), vector(seeds, wanted))
            for context, own, seeds in zip(tables.entity._fields, tables.entity, tables.seeds, strict=True)
        }
        context = {key: math.sqrt(value or 0) for key, value in cosines.items()}
        graph, shape = self.graph(entity, wanted), name.shape(is_entity)
        curated, (reverse_curated, reverse_counts) = (
            self.edge(name.term, kind.term)[0],
            self.edge(kind.term, name.term),
        )
        evidence, uses, cited = (
            2 * trait(entity, Trait.EVIDENCE),
            2 * trait(entity, Trait.USES),
            2 * trait(wanted, Trait.CITED),
        )
        head_class = self.support(entity, broad) if kind.length > 1 else {}
        doubt = max(1 - max(graph["curated"], head_class.get("curated", 0)) / 0.4, 0)
        sections = {
            "graph": graph,
            "context": context,
            "has": {key: value is not None for key, value in cosines.items()},
            "weighted": {
                "isa": context["isa"] * evidence,
                "attribute": context["attribute"] * 4 * trait(entity, Trait.ATTRIBUTES),
                "concept": context["concept"] * uses,
            },
            "entity": {
                "uses": uses,
                "evidence": evidence,
                "curated": trait(entity, Trait.CURATED),
                "members": 2 * trait(entity, Trait.CITED),
                "backed_off": entity != name.term,
                "name_mismatch": abs(shape["head_name"] - trait(wanted, Trait.MEMBER_NAMES)),
            },
            "class": {
                "uses": 2 * trait(wanted, Trait.USES),
                "members": 2 * trait(wanted, Trait.MEMBERS),
                "cited": cited,
                "agreement": trait(wanted, Trait.AGREEMENT),
                "backed_off": wanted != kind.term,
                "unknown": wanted is None,
            },
            "against": {
                "uncurated": -doubt
                * trait(entity, Trait.CURATED)
                * math.log(1 - 0.95 * trait(broad, Trait.COMPLETE)),
                "unattested": doubt * (1 - graph["margin"]) * evidence * cited,
            },
            "reverse": {
                "same": name.term is not None and name.term == kind.term,
                "curated": max(reverse_curated - curated, 0),
                "attested": max(reverse_counts),
            },
            "ending": self.support(ending, broad),
            "opening": self.support(opening, broad),
            "head_class": head_class,
            "namesake": self.namesakes(name, broad) if wanted is not None else {},
            "modifier": self.modifiers(entity, name, kind),
            "entity_shape": shape,
            "class_shape": kind.shape(is_class),
        }
        likeness = (context["concept"] + context["words"]) * (1 - graph["margin"])
        sections["against"]["neighbour"] = sections["against"]["uncurated"] * likeness
        both_parts = min(sections[part].get("affinity", 0) for part in ("ending", "opening"))
        sections["against"]["run_on"] = (not is_entity) * both_parts * trait(name.ids[0], Trait.NAME)
        found = {
            f"{section}.{key}": value for section, values in sections.items() for key, value in values.items()
        }
        for side in ("entity", "class"):
            found |= {f"{side}_backed_off.{key}": found[key] * found[f"{side}.backed_off"] for key in MAIN}

        has = sections["has"]
        has_context = has["isa"] or has["attribute"] or has["words"] or (has["concept"] and uses > 0.3)
        is_adjective = name.length == 1 and shape["head_adjective"] > 0.9
        if (name.closed and not is_entity) or (is_adjective and not graph["curated"] + graph["attested"]):
            return found, cosines, "not_an_entity"
        if curated >= 0.4:
            return found, cosines, "known_fact"
        if reverse_curated >= 0.4 and reverse_curated > 2 * curated:
            return found, cosines, "swapped"
        if wanted is None:
            return found, cosines, "unknown_class"
        if (
            not (has_context or shape["head_adjective"] + shape["head_verb"] > 0.5)
            or shape["unknown_words"] > 0.5
        ):
            flaws = {key: value for key, value in found.items() if key.partition("_shape.")[2] in FLAWS}
            return flaws | {"against.no_evidence": 1}, cosines, "no_evidence"
        return found, cosines, "partly_known" if shape["unknown_words"] else None

    def model(self, row):
        if row not in self.models:
            model = self.models[row] = LogisticRegression()
            weights = self.classifier.weights[row]
            model.classes_, model.coef_, model.intercept_ = np.array([0, 1]), weights[None, :-1], weights[-1:]
        return self.models[row]

    def judge(self, subject, kind):
        """Decision, reason, score and the three cosines."""
        name, kind = Phrase(self, subject), Phrase(self, kind)
        found, cosines, finding = self.measure(name, kind)
        rows = (
            place(self.classifier.keys, key)
            for key in (reduce(chain, kind.keys), kind.keys[kind.head_end - 1])
        )
        row = next((row + 1 for row in rows if row is not None), 0)
        score = self.model(row).predict_proba([[found.get(feature, 0) for feature in FEATURES]])[0, 1]
        if finding in ("swapped", "not_an_entity"):
            score *= 0.05
        elif finding == "known_fact":
            score = max(score, 0.9)
        evidence = [cosines[context] for context in ("isa", "attribute", "concept")]
        if finding in ("no_evidence", "unknown_class"):
            return "abstain", finding, score, evidence
        if round(score, 4) >= self.classifier.thresholds[row]:
            return "accept", finding if finding == "known_fact" else "context_match", score, evidence
        if finding == "partly_known":
            return "abstain", "no_evidence", score, evidence
        return (
            "reject",
            finding if finding in ("swapped", "not_an_entity") else "context_mismatch",
            score,
            evidence,
        )
