"""A made-up graph in which people work for a firm of their own town, in a job of its trade."""

from itertools import product
from random import Random


def name_maker(seed):
    every = ["".join(parts).title() for parts in product(*["bdfgklmnprtvz", "aeiou"] * 2, "klmnr")]
    return iter(Random(seed).sample(every, len(every))).__next__


def company_facts(people=600, seed=0):
    rng, name = Random(seed), name_maker(seed)
    countries, jobs = [name() for _ in range(5)], [[name().lower() for _ in range(2)] for _ in range(10)]
    towns = {name(): rng.choice(countries) for _ in range(30)}
    firms = {f"{name()} Works": (rng.choice(list(towns)), rng.choice(jobs)) for _ in range(60)}
    facts = [(each, "type", "country") for each in countries]
    for town, country in towns.items():
        facts += [(town, "type", "town"), (town, "part of", country)]
    for firm, (town, _) in firms.items():
        facts += [
            (firm, "type", "company"),
            (firm, "seat", town),
            (firm, "staff", str(rng.randrange(20, 900))),
        ]
    for _ in range(people):
        person, firm = f"{name()} {name()}", rng.choice(list(firms))
        town, trade = firms[firm]
        facts += [(person, "type", "person"), (person, "employer", firm), (person, "residence", town)]
        facts += [(person, "citizenship", towns[town])]
        facts += [(person, "occupation", job) for job in rng.sample(trade, rng.choice((1, 2)))]
        facts += [
            (
                person,
                "date of birth",
                f"{rng.randrange(1950, 2000)}-0{rng.randrange(1, 9)}-1{rng.randrange(9)}",
            )
        ]
    return [*facts, ("company", "subclass of", "organization"), ("organization", "subclass of", "agent")]


def write_table(path, facts):
    path.write_text("".join("\t".join(row) + "\n" for row in [("subject", "relation", "object"), *facts]))
    return path
