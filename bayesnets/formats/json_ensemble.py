"""The "auto" classifier's model as JSON values, checked on the way in like any other."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from bayesnets.core.limits import check_cells
from bayesnets.core.variable import Variable
from bayesnets.formats.json_values import flat, floats, positions, require
from bayesnets.inference.ensemble import Clique, Ensemble, View

MOST_BLURRED = 128
LARGEST = 1e100  # far above any count or weight, and far below overflow


def ensemble_to_json(model: Ensemble) -> dict[str, Any]:
    position = {view: at for at, view in enumerate(model.views)}
    return {
        "prior": model.prior.tolist(),
        "offset": model.offset.tolist(),
        "views": [dataclasses.asdict(view) for view in model.views],
        "cliques": [
            {
                "views": [position[view] for view in clique.views],
                "weights": clique.weights,
                "counts": flat(clique.counts),
            }
            for clique in model.cliques
        ],
    }


def ensemble_from_json(body: Mapping[str, Any], variables: Sequence[Variable]) -> Ensemble:
    classes = variables[0].size
    prior, offset = (floats(body[name], [classes], f"the {name}") for name in ("prior", "offset"))
    require(prior.min() > 0 and abs(prior.sum() - 1) < 1e-9, "the prior must sum to one")
    require((abs(offset) < LARGEST).all(), "the offset must be finite")
    views = [_view(item, variables) for item in body["views"]]
    cliques = tuple(_clique(item, views, classes) for item in body["cliques"])
    # Summing out unknown values adds a place to each axis.
    padded = ((*(view.size + 1 for view in clique.views), classes) for clique in cliques)
    check_cells(padded, "The classifier's tables", "Save it again, or get a whole copy.")
    return Ensemble(prior, offset, cliques)


def _view(item: Mapping[str, Any], variables: Sequence[Variable]) -> View:
    (at,) = positions([item["variable"]], len(variables), "a view's variable")
    groups = positions(item["groups"], variables[at].size, "a group")
    require(at > 0 and len(groups) == variables[at].size, "a view groups each state of a feature")
    (blurred,) = positions([item["blurred"]], max(groups) + 2, "the number of blurred groups")
    require(not blurred or max(groups) < MOST_BLURRED, "a blurred view has too many groups")
    return View(at, tuple(groups), blurred)


def _clique(item: Mapping[str, Any], views: Sequence[View], classes: int) -> Clique:
    members = tuple(views[at] for at in positions(item["views"], len(views), "a clique's view"))
    require(len({view.variable for view in members}) == len(members), "a clique repeats a feature")
    weights = floats(item["weights"], [len(members)], "a clique's weights")
    counts = floats(item["counts"], [*(view.size for view in members), classes], "its counts")
    numbers = np.concatenate([weights, counts.ravel()])
    require(
        ((numbers >= 0) & (numbers < LARGEST)).all() and min(weights.sum(), counts.sum()) > 0,
        "a clique needs counts and weights that are finite, not negative and not all zero",
    )
    return Clique(members, counts, tuple(weights.tolist()))
