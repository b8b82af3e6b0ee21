"""`fit`: from a table and a structure to a network."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from bayesnets.api.network import Network
from bayesnets.core.labels import Label
from bayesnets.core.model import families_of
from bayesnets.core.notes import say
from bayesnets.core.priors import DEFAULT_PRIOR, Prior
from bayesnets.learning.estimate import estimate, fixed_graph
from bayesnets.learning.recipes import as_recipe
from bayesnets.tabular.encode import Request, encode
from bayesnets.tabular.frames import Data
from bayesnets.tabular.rows import Rows
from bayesnets.tabular.split import Split, opened
from bayesnets.tabular.stream import stream


def fit(
    data: Data,
    structure: Any,
    *,
    prior: Prior = DEFAULT_PRIOR,
    weights: Any = None,
    states: Mapping[Label, Sequence[Label]] | None = None,
    bins: Mapping[Label, Any] | None = None,
) -> Network:
    """Fit a network to a DataFrame, a file or a Dask DataFrame, by Bayesian estimation.

    A large file, a pattern such as "*.csv" or a Parquet folder is streamed, in bounded memory.
    `structure` is a recipe such as `naive(target)`, a networkx.DiGraph or a list of arcs.
    `weights` is a column name or an array of frequencies. `states` gives a variable's states in
    order, where the data does not show them all. `bins` gives a numeric column a count of bins, a
    list of edges, or "mdl".

    >>> net = bn.fit(bn.datasets.titanic(), [("Gender", "Outcome")], prior=bn.NoPrior())
    >>> round(net.probability({"Outcome": "death"}, given={"Gender": "female"}), 3)
    0.268
    """
    recipe = as_recipe(structure)
    target, features = recipe.target, recipe.features
    with opened(data, weights) as table:
        if isinstance(table, Split):
            request = Request.of(table.names, target, features, weights, states, bins)
            families = families_of(fixed_graph(recipe, len(request.wanted)))
            rows, notes = stream(table, request, families)
        else:
            found = encode(table, target, features, weights=weights, states=states, bins=bins)
            rows, notes = Rows.of(found.data), found.notes
        model, more = estimate(rows, recipe, prior)
    if isinstance(weights, str):
        model = replace(model, weighted_by=weights)
    say(*notes, *more)
    return Network(model, (*notes, *more))
