"""What a network is made of, with variables known by their position.

A `Model` has a table for each variable. A `JointModel` is the full joint, kept as the distinct
rows and their counts. Neither changes once made.
"""

import graphlib
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeAlias

import numpy as np

from bayesnets.core.arrays import Codes, Flags, Floats
from bayesnets.core.errors import InvalidInput
from bayesnets.core.labels import Label, Matcher
from bayesnets.core.limits import check_cells
from bayesnets.core.priors import Prior
from bayesnets.core.variable import Variable

Parents: TypeAlias = tuple[tuple[int, ...], ...]  # a graph: each variable's parents, in order


@dataclass(frozen=True, eq=False)
class Family:
    """A variable's table: an axis for each parent in order, then its own.

    A row of NaN is undefined: it had no data and no prior. `counts` has the same shape, and holds
    the rows in which the whole family was seen; a table set by hand has none.
    """

    parents: tuple[int, ...]
    table: Floats
    counts: Floats | None = None


@dataclass(frozen=True, eq=False)
class _Variables:
    variables: tuple[Variable, ...]
    weighted_by: Label | None = field(default=None, kw_only=True)  # the column, for more rows

    @cached_property
    def names(self) -> Matcher:
        return Matcher([variable.name for variable in self.variables], "variable", "the network")

    @cached_property
    def codes_by_text(self) -> dict[Label, dict[str, tuple[int, int]]]:
        """(position, code) by exact name and state, for the states that are text."""
        return {
            variable.name: {
                x: (at, code) for code, x in enumerate(variable.states) if type(x) is str
            }
            for at, variable in enumerate(self.variables)
        }

    @cached_property
    def sizes(self) -> tuple[int, ...]:
        return tuple(variable.size for variable in self.variables)


@dataclass(frozen=True, eq=False)
class Model(_Variables):
    """A family for each variable. `by_em` says that the tables do not follow from the counts."""

    families: tuple[Family, ...]
    prior: Prior | None = None
    target: int | None = None
    by_em: bool = False

    def __post_init__(self) -> None:
        _ = self.names, self.order  # they refuse a repeated name and a cycle

    @cached_property
    def parents(self) -> Parents:
        return tuple(family.parents for family in self.families)

    @cached_property
    def order(self) -> tuple[int, ...]:
        """The variables, parents first."""
        return parents_first(self.names.labels, self.parents)

    def ancestors(self, variables: Iterable[int]) -> Flags:
        """Marks these variables and all their ancestors."""
        found, pending = np.zeros(len(self.variables), np.bool_), list(variables)
        while pending:
            child = pending.pop()
            if not found[child]:
                found[child] = True
                pending += self.parents[child]
        return found


@dataclass(frozen=True, eq=False)
class JointModel(_Variables):
    """Distinct coded rows in sorted order, without blanks, and how often each occurred."""

    rows: Codes
    counts: Floats
    prior: Prior
    target: int | None = None

    @cached_property
    def parents(self) -> Parents:
        return tuple(tuple(range(child)) for child in range(len(self.variables)))

    @cached_property
    def mass(self) -> float:
        """The prior's imaginary rows, spread evenly over all the cells."""
        return self.prior.joint_mass(math.prod(self.sizes))


AnyModel: TypeAlias = Model | JointModel


def families_of(parents: Iterable[tuple[int, ...]]) -> list[tuple[int, ...]]:
    """The axes of each variable's table."""
    return [(*above, child) for child, above in enumerate(parents)]


def parents_first(names: Sequence[Label], parents: Parents) -> tuple[int, ...]:
    """A topological order; a cycle is an error that spells it out."""
    try:
        return tuple(graphlib.TopologicalSorter(dict(enumerate(parents))).static_order())
    except graphlib.CycleError as error:
        cycle = " -> ".join(repr(names[at]) for at in error.args[1])
        raise InvalidInput(f"The arcs form a cycle: {cycle}. Remove or reverse one.") from None


def check_table_sizes(variables: Sequence[Variable], parents: Parents) -> None:
    """Refuse a graph whose tables would not fit in memory."""
    check_cells(
        (tuple(variables[at].size for at in family) for family in families_of(parents)),
        "The network's tables",
        "Give the variables fewer parents or states, or use bn.full_joint, which is sparse.",
    )
