"""An invented world of people, with a templated corpus and seeds of which some are wrong."""

import json
import random
from itertools import product
from types import SimpleNamespace

import pytest

from tailsieve.knowledge import Validator
from tailsieve.knowledge.build import Recipe, build_snapshot

DECLARED = """
[worksFor]
aliases = ["employed by"]
inverse_aliases = ["employs"]
subject = "person"
object = "company"
single_valued = true

[plays]
subject = "person"

[mentors]
subject = "person"
object = "person"
"""


@pytest.fixture(scope="session")
def world(tmp_path_factory):
    """People 0 to 79 have seeds, and those of the first ten are wrong. `mentors` has no text."""
    folder, rng = tmp_path_factory.mktemp("people"), random.Random(0)
    syllables = product(("Bar", "Dov", "Kel", "Mur", "Tas", "Vin", "Zor"), "aeiou", "dkmnrtv", ("o", "ak"))
    names = iter(rng.sample(["".join(parts) for parts in syllables], 300))
    towns, firms = ([next(names) for _ in range(20)] for _ in range(2))
    people = [
        SimpleNamespace(
            name=f"{next(names)} {next(names)}",
            town=towns[n % 20],
            other_town=towns[(n + rng.randrange(1, 20)) % 20],
            firm=firms[n % 19],
            other_firm=firms[(n + rng.randrange(1, 19)) % 19],
            year=1850 + n,
            instrument=rng.choice(["violin", "oboe", "cello", "flute", "steel guitar"]),
        )
        for n in range(120)
    ]
    documents, seeds = [], [("subject", "relation", "object")]
    for n, p in enumerate(people):
        born = rng.choice(["was born in", "was born at home in"])
        text = (
            f"{p.name} {born} {p.town}. {p.name} was born on 3 May {p.year}. She works for {p.firm}. "
            f"{p.name} visited {p.other_town}. She sued {p.other_firm}. {p.name} plays the {p.instrument}."
        )
        documents.append(json.dumps({"title": p.name, "text": text}))
        if n < 80:
            objects = {
                "birthPlace": p.town,
                "birthDate": f"{p.year}-05-03",
                "worksFor": p.firm if n >= 10 else firms[19],
                "plays": p.instrument,
                "mentors": people[n + 1].name,
            }
            seeds += [(p.name, *pair) for pair in objects.items()]
    members = {"person": [p.name for p in people], "town": towns, "company": firms}
    files = {
        "corpus.jsonl": documents,
        "seeds.tsv": map("\t".join, seeds),
        "isa.tsv": [f"{kind}\t{name}\t5" for kind, found in members.items() for name in found],
        "own.toml": [DECLARED],
    }
    for name, lines in files.items():
        (folder / name).write_text("\n".join(lines) + "\n")
    corpus, seeds = folder / "corpus.jsonl", folder / "seeds.tsv"
    recipe = Recipe(isa=[folder / "isa.tsv"], corpus=[corpus], seeds=[seeds], relations=folder / "own.toml")
    store = folder / "kb"
    build_snapshot(store, recipe)
    return SimpleNamespace(
        people=people, unrelated_firm=firms[19], recipe=recipe, store=store, judge=Validator.open(store).judge
    )
