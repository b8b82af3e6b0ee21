"""Drawing networks, plain graphs and arc confidences."""

from collections.abc import Mapping
from dataclasses import replace
from numbers import Real
from typing import TYPE_CHECKING, Any

import pandas as pd

from bayesnets.answers.diagram import check_size
from bayesnets.answers.drawing import Drawing
from bayesnets.answers.graphs import Arc, Graph, side_by_side, with_differences
from bayesnets.core.errors import InvalidInput
from bayesnets.core.files import PathLike
from bayesnets.core.labels import Label, identity, listed
from bayesnets.core.model import JointModel, Model

if TYPE_CHECKING:
    from bayesnets.api.network import Network

_CONFIDENCE_COLUMNS = ("parent", "child", "frequency", "direction")
_CLEAR_DIRECTION = 2 / 3  # an arc gets an arrow if it points that way twice as often as the other


def draw(
    graphs: Any,
    path: PathLike | None = None,
    *,
    given: Mapping[Any, Any] | None = None,
    differences: bool = False,
    min_confidence: float = 0.1,
) -> Drawing:
    """Draw a network, a fitted classifier, a `networkx.DiGraph` or a `bn.arc_confidence` table.

    A mapping of names to those is drawn side by side; for two, `differences` marks the arcs that
    only one has and those that are reversed. With `given`, networks show their posteriors. An
    edge's `confidence` sets its weight, and below `min_confidence` it is left out. An edge that is
    `reversible` has no arrow. The path may end in .svg, .png, .pdf or .dot.

    >>> people = bn.datasets.titanic()
    >>> recipes = {"naive": bn.naive("Outcome"), "empirical": bn.full_joint("Outcome")}
    >>> bn.draw({name: bn.fit(people, recipe) for name, recipe in recipes.items()}, "both.svg")
    <Drawing of 4 nodes and 3 arcs; 4 nodes and 6 arcs>
    """
    named = graphs if isinstance(graphs, Mapping) else {"": graphs}
    if not named or (differences and len(named) != 2):
        raise InvalidInput(
            f"draw needs {'two graphs to mark differences' if differences else 'a graph'}, but got "
            f'{len(named)}. Pass them by name, as in {{"naive": naive, "learned": learned}}.'
        )
    _check_share(min_confidence, "min_confidence")
    found = {}
    for name, source in named.items():
        graph = _graph_of(source, given)
        kept = [a for a in graph.arcs if a.confidence is None or a.confidence >= min_confidence]
        found[name] = replace(graph, arcs=kept)
    return (with_differences if differences else side_by_side)(found).save(path)


def _graph_of(source: Any, given: Mapping[Any, Any] | None) -> Graph:
    if isinstance(getattr(source, "model", None), Model | JointModel):
        return _from_network(source, given)
    if given is not None:
        raise InvalidInput("given= needs a network with tables. Fit one with bn.fit first.")
    if isinstance(source, pd.DataFrame):
        return _from_confidence(source)
    import networkx

    graph = source if isinstance(source, networkx.Graph) else getattr(source, "graph", None)
    if not isinstance(graph, networkx.DiGraph):
        raise InvalidInput(
            f"Cannot draw a {type(source).__name__}. Pass a network, a fitted classifier, "
            "a networkx.DiGraph, a table from bn.arc_confidence, or a mapping of names to those."
        )
    arcs = [
        _arc(parent, child, data.get("confidence"), bool(data.get("reversible")))
        for parent, child, data in graph.edges(data=True)
    ]
    return Graph(list(graph), arcs, getattr(source, "target_", graph.graph.get("target")))


def _from_network(net: "Network", given: Mapping[Any, Any] | None) -> Graph:
    model = net.model
    names = model.names.labels
    check_size(len(names), sum(map(len, model.parents)))
    arcs = [
        Arc(names[parent], name)
        for name, parents in zip(names, model.parents, strict=True)
        for parent in parents
    ]
    if given is None:
        return Graph(names, arcs, net.target)
    marginals = net.marginals(given)
    evidence = [names[model.names.index(name)] for name in dict(given)]
    return Graph(names, arcs, net.target, [marginals[name] for name in names], evidence)


def _from_confidence(frame: pd.DataFrame) -> Graph:
    if not set(_CONFIDENCE_COLUMNS) <= set(frame.columns):
        raise InvalidInput(
            f"A table to draw needs the columns {listed(_CONFIDENCE_COLUMNS)}, as "
            "bn.arc_confidence returns. To draw a network for your data, call bn.fit first."
        )
    arcs = []
    for parent, child, frequency, direction in zip(
        *(frame[name].tolist() for name in _CONFIDENCE_COLUMNS), strict=True
    ):
        _check_share(direction, f"The direction of {parent!r} -> {child!r}")
        ends = (parent, child) if direction >= 0.5 else (child, parent)
        arcs.append(_arc(*ends, frequency, max(direction, 1 - direction) < _CLEAR_DIRECTION))
    names = {identity(name): name for arc in arcs for name in arc[:2]}
    return Graph(list(names.values()), arcs)


def _arc(parent: Label, child: Label, confidence: Any, reversible: bool) -> Arc:
    if confidence is not None:
        _check_share(confidence, f"The confidence in {parent!r} -> {child!r}")
    return Arc(parent, child, confidence, reversible)


def _check_share(value: Any, what: str) -> None:
    if not isinstance(value, Real) or not 0 <= float(value) <= 1:
        raise InvalidInput(f"{what} must be a number from 0 to 1, not {value!r}.")
