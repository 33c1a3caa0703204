"""Boosted trees from scikit-learn, as `Trees`."""

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.store.sections import read_only
from tailsieve.knowledge.tables.trees import DEPTH, SPLITS, Trees, log_odds

_TOTAL_STEP, _CHECKED = 10.0, 200


def _copy_tree(nodes: Array, trees: Trees, tree: int) -> None:
    """A leaf above the lowest level fills all the leaves below it."""
    waiting = [(0, 0)]
    for source, target in waiting:
        node = nodes[source]
        if target >= SPLITS:
            trees.leaves[tree, target - SPLITS] = node["value"]
            continue
        children = (source, source) if node["is_leaf"] else (node["left"], node["right"])
        waiting += zip(children, (2 * target + 1, 2 * target + 2), strict=True)
        threshold = np.float32(node["num_threshold"])
        is_raised = np.float64(threshold) > node["num_threshold"]
        trees.features[tree, target] = node["feature_idx"]
        trees.thresholds[tree, target] = (
            np.nextafter(threshold, np.float32(-np.inf)) if is_raised else threshold
        )


def fit_trees(features: Array, good: Array, weights: Array | None, count: int) -> Trees:
    model = HistGradientBoostingClassifier(
        learning_rate=_TOTAL_STEP / count,
        max_iter=count,
        max_depth=DEPTH,
        l2_regularization=5,
        max_features=0.2,
        max_bins=63,
        early_stopping=False,
        random_state=0,
    ).fit(features, good, sample_weight=weights)
    trees = Trees.blank(count)
    # scikit-learn has no public view of these trees, hence the check.
    for tree, (predictor,) in enumerate(model._predictors):
        _copy_tree(predictor.nodes, trees, tree)
    trees.leaves[0] += model._baseline_prediction.item()
    sample = np.array(features[:_CHECKED])
    if not np.allclose(log_odds(read_only(trees), sample), model.decision_function(sample)):
        raise RuntimeError("This scikit-learn lays its trees out in a way that Tailsieve does not know")
    return trees
