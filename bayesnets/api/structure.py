"""Learning a graph from a table, how far to trust its arcs, and scoring a graph."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from bayesnets.core.arrays import BLANK
from bayesnets.core.checks import whole_number
from bayesnets.core.errors import InvalidInput
from bayesnets.core.labels import Label, listed
from bayesnets.core.model import AnyModel
from bayesnets.core.notes import say
from bayesnets.core.priors import BDeu
from bayesnets.learning.recipes import feature_list
from bayesnets.learning.search.confidence import bootstrap
from bayesnets.learning.search.options import checked_options
from bayesnets.learning.search.run import find_graph
from bayesnets.learning.search.scores import as_score, graph_score
from bayesnets.tabular.count import Coded, blanks_as_states
from bayesnets.tabular.encode import encode
from bayesnets.tabular.frames import Data, as_frame, weights_of
from bayesnets.tabular.recode import recode
from bayesnets.tabular.screening import check_not_frequencies

if TYPE_CHECKING:
    import networkx as nx

MOST_RESAMPLES = 100_000


def learn_structure(
    data: Data,
    *,
    method: str = "orderings",
    score: str | BDeu = "bic",
    required: Iterable[tuple[Label, Label]] = (),
    forbidden: Iterable[tuple[Label, Label]] = (),
    tiers: Iterable[Iterable[Label]] = (),
    max_parents: int | None = None,
    significance: float = 0.01,
    time_limit: float | None = None,
    seed: int | None = 0,
    features: Iterable[Label] | None = None,
    weights: Any = None,
    states: Mapping[Label, Sequence[Label]] | None = None,
    bins: Mapping[Label, Any] | None = None,
) -> "nx.DiGraph":
    """The graph that the data supports, over all columns or over `features`.

    `method` is "orderings", "hill-climbing", "chow-liu", "pc" (which tests at `significance`) or
    "ges". `score` is "bic", "aic", "bdeu", "k2" or `bn.BDeu(ess)`. No arc points from a later one
    of the `tiers` to an earlier. After `time_limit` seconds the best graph so far is returned.
    An arc is `reversible` if neither the data nor the constraints can tell its direction.

    >>> graph = bn.learn_structure(bn.datasets.titanic(), tiers=[["Gender", "Age"], ["Outcome"]])
    >>> graph.edges["Gender", "Outcome"]
    {'reversible': False}
    """
    import networkx as nx

    options = checked_options(
        method=method,
        score=score,
        required=required,
        forbidden=forbidden,
        tiers=tiers,
        max_parents=max_parents,
        significance=significance,
        time_limit=time_limit,
        seed=seed,
    )
    encoded = encode(data, None, feature_list(features), weights=weights, states=states, bins=bins)
    say(*encoded.notes)
    found = find_graph(encoded.data, options)
    say(*found.notes)
    names = [variable.name for variable in encoded.data.variables]
    graph = nx.DiGraph()
    graph.add_nodes_from(names)
    graph.add_edges_from(
        (names[parent], names[child], {"reversible": (parent, child) in found.reversible})
        for child, above in enumerate(found.parents)
        for parent in above
    )
    return graph


def arc_confidence(
    data: Data,
    *,
    resamples: int = 100,
    features: Iterable[Label] | None = None,
    weights: Any = None,
    states: Mapping[Label, Sequence[Label]] | None = None,
    bins: Mapping[Label, Any] | None = None,
    **options: Any,
) -> pd.DataFrame:
    """How often `learn_structure`, with these options, links each pair in resampled rows.

    A row for each pair that was ever linked, strongest first. `frequency` counts either direction;
    `direction` is the share of those graphs that point this way, and 0.5 means "cannot tell".

    >>> bn.arc_confidence(bn.datasets.titanic(), features=["Gender", "Outcome"])
       parent    child  frequency  direction
    0  Gender  Outcome        1.0        0.5
    """
    resamples = whole_number("resamples", resamples, 1, MOST_RESAMPLES)
    checked = checked_options(**options)
    encoded = encode(data, None, feature_list(features), weights=weights, states=states, bins=bins)
    say(*encoded.notes)
    links, notes = bootstrap(encoded.data, checked, resamples)
    say(*notes)
    names = [variable.name for variable in encoded.data.variables]
    return pd.DataFrame(
        {
            "parent": pd.Series([names[link.parent] for link in links], dtype=object),
            "child": pd.Series([names[link.child] for link in links], dtype=object),
            "frequency": np.array([link.frequency for link in links]),
            "direction": np.array([link.direction for link in links]),
        }
    )


def score_model(model: AnyModel, data: Data, score: str | BDeu, weights: Any = None) -> float:
    """The score of the model's graph on the data, read with the model's states and bin edges.

    A blank is a state of its own, so that any two graphs are scored on the same rows.
    """
    frame = as_frame(data)
    if weights is None:
        check_not_frequencies(frame, model.names.labels)
    frequencies = weights_of(frame, weights)
    rows = recode(frame, model.variables, unknown="error")
    if absent := [v.name for at, v in enumerate(model.variables) if at not in rows.present]:
        raise InvalidInput(f"A score needs every variable. Add {listed(absent)} to the data.")
    coded = Coded(model.variables, rows.codes, frequencies)
    if not coded.total:
        raise InvalidInput("There are no rows to score the graph on.")
    rule = as_score(score, coded.total)
    if blank := [
        v.name for v, line in zip(model.variables, rows.codes, strict=True) if line.min() == BLANK
    ]:
        say(f"Scored the blanks in {listed(blank)} as a state of their own.")
    return graph_score(blanks_as_states(coded), model.parents, rule)
