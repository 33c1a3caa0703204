"""The AIC paper's equations, written plainly: dictionaries for vectors, and `predict_proba`."""

import numpy as np
from sklearn.linear_model import LogisticRegression


def vector(vectors, term):
    part = slice(vectors.start[term], vectors.start[term + 1]) if term >= 0 else slice(0)
    return dict(zip(vectors.ids[part].tolist(), vectors.weights[part].tolist(), strict=True))


def cosine(one, another):
    """Eq. 5, 6 and 7, each over one context: an entity's vector against the sum of its class's seeds'."""
    if not (one and another):
        return None
    dot = sum(weight * another.get(term, 0) for term, weight in one.items())
    return dot / (np.linalg.norm(list(one.values())) * np.linalg.norm(list(another.values())))


def similarities(tables, entity, class_id):
    """IM, AM and CM."""
    contexts = (
        (getattr(tables.entity, name), getattr(tables.seeds, name))
        for name in ("isa", "attribute", "concept")
    )
    return [cosine(vector(own, entity), vector(seeds, class_id)) for own, seeds in contexts]


def probability(weights, features):
    """Eq. 10: a logistic regression, whose last weight is the intercept."""
    model = LogisticRegression()
    model.classes_, model.coef_, model.intercept_ = np.array([0, 1]), weights[None, :-1], weights[-1:]
    return model.predict_proba([features])[0, 1]
