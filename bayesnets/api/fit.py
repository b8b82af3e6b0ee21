"""`fit`: from a table and a structure to a network."""

from collections.abc import Mapping, Sequence
from typing import Any

from bayesnets.api.network import Network
from bayesnets.core.labels import Label
from bayesnets.core.notes import say
from bayesnets.core.priors import DEFAULT_PRIOR, Prior
from bayesnets.learning.estimate import estimate
from bayesnets.learning.recipes import as_recipe
from bayesnets.tabular.encode import encode
from bayesnets.tabular.frames import Data


def fit(
    data: Data,
    structure: Any,
    *,
    prior: Prior = DEFAULT_PRIOR,
    weights: Any = None,
    states: Mapping[Label, Sequence[Label]] | None = None,
    bins: Mapping[Label, Any] | None = None,
) -> Network:
    """Fit a network to a DataFrame or a file, by Bayesian estimation.

    `structure` is a recipe such as `naive(target)`, a networkx.DiGraph or a list of arcs.
    `weights` is a column name or an array of frequencies. `states` gives a variable's states in
    order, where the data does not show them all. `bins` gives a numeric column a count of bins, a
    list of edges, or "mdl".

    >>> net = bn.fit(bn.datasets.titanic(), [("Gender", "Outcome")], prior=bn.NoPrior())
    >>> round(net.probability({"Outcome": "death"}, given={"Gender": "female"}), 3)
    0.268
    """
    recipe = as_recipe(structure)
    found = encode(data, recipe.target, recipe.features, weights=weights, states=states, bins=bins)
    model, notes = estimate(found.data, recipe, prior)
    say(*found.notes, *notes)
    return Network(model, (*found.notes, *notes))
