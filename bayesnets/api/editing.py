"""Models written or changed by hand."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from bayesnets.api.given import Event, event_of
from bayesnets.core.errors import InvalidInput
from bayesnets.core.labels import Matcher, as_list, listed, plain
from bayesnets.core.model import Family, Model, check_table_sizes, parents_first
from bayesnets.core.variable import Variable
from bayesnets.core.written import as_probabilities


def from_tables(
    states: Mapping[Any, Any], parents: Mapping[Any, Any], tables: Mapping[Any, Any]
) -> Model:
    if not states or not all(isinstance(x, Mapping) for x in (states, parents, tables)):
        raise InvalidInput("from_tables takes three mappings by variable: states, parents, tables.")
    variables = tuple(Variable(plain(name), tuple(as_list(x))) for name, x in states.items())
    names = Matcher([variable.name for variable in variables], "variable", "states=")
    arcs = {names.index(k): tuple(map(names.index, as_list(x))) for k, x in parents.items()}
    graph = tuple(arcs.get(at, ()) for at in range(len(variables)))
    for variable, above in zip(variables, graph, strict=True):
        if len(set(above)) < len(above):
            raise InvalidInput(f"{variable.name!r} has the same parent twice. List each once.")
    parents_first(names.labels, graph)
    check_table_sizes(variables, graph)
    written = {names.index(name): table for name, table in tables.items()}
    if absent := [name for at, name in enumerate(names.labels) if at not in written]:
        raise InvalidInput(f"There is no table for {listed(absent)}. Give each variable one.")
    families = (_family(variables, at, above, written[at]) for at, above in enumerate(graph))
    return Model(variables, tuple(families))


def with_table(model: Model, at: int, table: Any) -> Model:
    return _changed(model, {at: _family(model.variables, at, model.parents[at], table)})


def intervened(model: Model, settings: Event) -> Model:
    """Each variable loses its parents, and takes its state for certain."""
    marks = event_of(model, settings)
    for at, chosen in marks.items():
        if np.count_nonzero(chosen) != 1:
            raise InvalidInput(f"do sets {model.variables[at].name!r} to one state. Give one.")
    return _changed(model, {at: Family((), chosen) for at, chosen in marks.items()})


def _family(variables: tuple[Variable, ...], at: int, above: tuple[int, ...], table: Any) -> Family:
    return Family(above, as_probabilities(table, variables[at], [variables[p] for p in above]))


def _changed(model: Model, families: Mapping[int, Family]) -> Model:
    return replace(model, families=tuple(families.get(*old) for old in enumerate(model.families)))
