"""Merges synonymous attributes (section 4.1 of the AIC paper)."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping


def spelling_variants(names: Mapping[int, str]) -> Iterator[tuple[int, int]]:
    """Pairs such as "birth date", "birthdate" and "date of birth", or "colour" and "color"."""
    first: dict[str, int] = {}
    for attribute, name in names.items():
        head, _, owner = name.lower().partition(" of ")
        form = (owner + head).replace(" ", "").replace("-", "")
        for british, american in (("our", "or"), ("tre", "ter"), ("isation", "ization"), ("ence", "ense")):
            if len(form) > 5 and form.endswith(british):
                form = form.removesuffix(british) + american
        if first.setdefault(form, attribute) != attribute:
            yield first[form], attribute


def representatives(
    counts: Mapping[int, float], synonyms: Iterable[tuple[int, int]], contrasts: Iterable[tuple[int, int]]
) -> dict[int, int]:
    """The commonest attribute of each connected component. No link may join two that are known to differ."""
    differs = defaultdict(set)
    for one, another in contrasts:
        differs[one].add(another)
        differs[another].add(one)
    component = {attribute: {attribute} for attribute in counts}
    for one, another in synonyms:
        if one in component and another in component and component[one] is not component[another]:
            joined = component[one] | component[another]
            if not any(differs[attribute] & component[another] for attribute in component[one]):
                component.update(dict.fromkeys(joined, joined))
    return {
        attribute: max(group, key=lambda member: (counts[member], member))
        for attribute, group in component.items()
        if len(group) > 1
    }
