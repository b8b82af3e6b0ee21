"""Models to and from pgmpy, and its variable elimination as an engine."""

import itertools
import math
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import numpy as np

from bayesnets.core.arrays import BLANK, Floats
from bayesnets.core.errors import InvalidInput, TooLarge
from bayesnets.core.labels import Label, identity, listed, plain
from bayesnets.core.limits import check_cells
from bayesnets.core.model import Family, Model
from bayesnets.core.variable import Variable
from bayesnets.formats.defined import check_defined
from bayesnets.formats.draft import Cells, probabilities
from bayesnets.inference.evidence import Evidence
from bayesnets.inference.undefined import agreed_rows, two_fillings

_SAFE = 1e-250  # a total below this may have lost terms to underflow


def _pgmpy() -> SimpleNamespace:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # it warns of its own deprecated modules
        from pgmpy import models
        from pgmpy.factors import discrete
        from pgmpy.inference import VariableElimination
    return SimpleNamespace(
        Network=models.DiscreteBayesianNetwork,
        Field=models.DiscreteMarkovNetwork,
        Table=discrete.TabularCPD,
        Factor=discrete.DiscreteFactor,
        Elimination=VariableElimination,
    )


def to_pgmpy(model: Model) -> Any:
    """A checked `DiscreteBayesianNetwork` with the same names, states and tables."""
    check_defined(model, "pgmpy", "set those tables with with_table")
    for labels in (model.names.labels, *(variable.states for variable in model.variables)):
        if len(set(labels)) < len(labels):
            raise InvalidInput(
                f"pgmpy takes True for 1 and False for 0, so it cannot tell apart "
                f"{listed(labels)}. Make them text."
            )
    if None in model.names.labels:
        raise InvalidInput("pgmpy cannot have a variable named None. Rename it.")
    pgmpy = _pgmpy()
    network = pgmpy.Network()
    network.add_nodes_from(model.names.labels)
    for child, family in zip(model.variables, model.families, strict=True):
        parents = [model.variables[at] for at in family.parents]
        network.add_edges_from([(parent.name, child.name) for parent in parents])
        table = pgmpy.Table(
            child.name,
            child.size,
            family.table.reshape(-1, child.size).T,
            evidence=[parent.name for parent in parents] or None,
            evidence_card=[parent.size for parent in parents] or None,
            state_names={each.name: list(each.states) for each in (child, *parents)},
        )
        network.add_cpds(table)
    network.check_model()
    return network


def from_pgmpy(network: Any) -> Model:
    """Each variable's states are in the order of its own table, whatever its children's say."""
    pgmpy = _pgmpy()
    if not isinstance(network, pgmpy.Network) or not len(network):
        raise InvalidInput(
            "from_pgmpy takes a DiscreteBayesianNetwork with at least one variable, "
            f"and this {type(network).__name__} is not one."
        )
    tables = {table.variable: table for table in network.get_cpds()}
    variables = {}
    for name in network:
        if not isinstance(tables.get(name), pgmpy.Table):
            raise InvalidInput(f"{name!r} has no TabularCPD. Fit the pgmpy model, or add one.")
        variables[name] = Variable(plain(name), tuple(map(plain, _states(tables[name], name))))
    positions = {name: at for at, name in enumerate(variables)}
    families = []
    for name, child in variables.items():
        above = tables[name].variables[1:]
        if set(above) != set(network.predecessors(name)):
            raise InvalidInput(
                f"The CPD of {name!r} has the parents [{listed(above)}], but the graph has "
                f"[{listed(network.predecessors(name))}]. Make them agree."
            )
        values = np.moveaxis(np.array(tables[name].values.tolist(), dtype=np.float64), 0, -1)
        for axis, parent in enumerate(above):
            values = values.take(_order(tables[name], parent, variables[parent]), axis)
        table, _ = probabilities(Cells(values), child, [variables[parent] for parent in above])
        families.append(Family(tuple(positions[parent] for parent in above), table))
    return Model(tuple(variables.values()), tuple(families))


def _states(table: Any, name: Label) -> list[Label]:
    size = table.cardinality[table.variables.index(name)]
    return list(table.state_names.get(name, range(size)))


def _order(table: Any, name: Label, parent: Variable) -> list[int]:
    """Where each of the parent's states lies in a child's table."""
    states = list(map(plain, _states(table, name)))
    places = {identity(state): at for at, state in enumerate(states)}
    if len(states) != parent.size or places.keys() != set(map(identity, parent.states)):
        raise InvalidInput(
            f"{name!r} has the states {listed(parent.states)}, but the CPD of {table.variable!r} "
            f"gives it {listed(states)}. Give both the same state_names."
        )
    return [places[identity(state)] for state in parent.states]


@dataclass(frozen=True)
class PgmpyEngine:
    """pgmpy's variable elimination, one row at a time.

    Given a Bayesian network, pgmpy drops evidence that has no bearing on the query, even if it is
    impossible, and hides an underflow by normalising. So it is given the tables as the factors of a
    Markov network, with the evidence entered, and returns their plain sum.
    """

    model: Model

    def posterior(self, query: Sequence[int], evidence: Evidence) -> Floats:
        """Rows by the cells of the query, in C order; NaN if the row is impossible or undefined.

        As in the exact engine, an answer stands if it is the same whatever undefined rows hold.
        """
        tables = [family.table for family in self.model.families]
        if not any(np.isnan(table).any() for table in tables):
            return self._posterior(query, evidence, tables)
        return agreed_rows(*(self._posterior(query, evidence, x) for x in two_fillings(self.model)))

    def _posterior(self, query: Sequence[int], evidence: Evidence, tables: list[Floats]) -> Floats:
        shape = tuple(self.model.sizes[at] for at in query)
        check_cells([(evidence.rows, *shape)], "The answer", "Ask about fewer variables or rows.")
        answers = np.empty((evidence.rows, math.prod(shape)))
        for row, codes in enumerate(evidence.codes.T.tolist()):
            seen = {at: c for at, c in zip(evidence.columns, codes, strict=True) if c != BLANK}
            with np.errstate(all="ignore"):
                answers[row] = _answer(query, self._factors(query, seen, evidence.soft, tables))
        return answers

    def _factors(
        self,
        query: Sequence[int],
        seen: Mapping[int, int],
        soft: Mapping[int, Floats],
        tables: list[Floats],
    ) -> dict[tuple[int, ...], Floats]:
        """Logarithms, by scope. Those of equal scope are added up, so a star cannot underflow."""
        needed = np.flatnonzero(self.model.ancestors([*query, *seen, *soft])).tolist()
        pieces = [((*self.model.parents[at], at), tables[at]) for at in needed]
        pieces += [((at,), likelihood) for at, likelihood in soft.items()]
        pieces += [
            ((at,), np.arange(self.model.sizes[at]) == seen[at]) for at in query if at in seen
        ]
        fixed = {at: code for at, code in seen.items() if at not in query}
        factors: dict[tuple[int, ...], Floats] = {}
        for scope, table in pieces:
            rest = tuple(at for at in scope if at not in fixed)
            values = table[tuple(fixed.get(at, slice(None)) for at in scope)]
            factors[rest] = factors.get(rest, 0.0) + np.log(values, dtype=np.float64)
        return factors


def _answer(query: Sequence[int], logs: Mapping[tuple[int, ...], Floats]) -> Floats | float:
    if any(values.max() == -np.inf for values in logs.values()):
        return np.nan
    cells = _eliminate(query, {scope: np.exp(x - x.max()) for scope, x in logs.items() if scope})
    if _SAFE < cells.sum() < np.inf:
        return cells / cells.sum()
    possible = {scope: np.where(x > -np.inf, 1.0, 0.0) for scope, x in logs.items() if scope}
    if _eliminate(query, possible).sum() == 0:
        return np.nan
    raise TooLarge(
        "The evidence is too improbable for pgmpy, whose numbers would underflow. "
        "Use engine='exact', which has no such limit."
    )


def _eliminate(query: Sequence[int], factors: Mapping[tuple[int, ...], Floats]) -> Floats:
    if not factors:
        return np.ones(1)
    pgmpy = _pgmpy()
    field = pgmpy.Field()
    for scope, values in factors.items():
        names = list(map(str, scope))
        field.add_nodes_from(names)
        field.add_edges_from(list(itertools.combinations(names, 2)))
        field.add_factors(pgmpy.Factor(names, values.shape, values))
    asked = list(map(str, query))
    try:
        result = pgmpy.Elimination(field).query(asked or [names[0]], show_progress=False)
    except MemoryError:
        raise TooLarge("pgmpy ran out of memory on this query. Use engine='exact'.") from None
    values = np.array(result.values.tolist(), dtype=np.float64)
    return values.ravel() if query else values.sum(keepdims=True)
