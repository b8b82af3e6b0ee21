"""Priors: each says how many pseudo-counts to add to the cells of a table."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from bayesnets.core.arrays import Floats
from bayesnets.core.checks import positive
from bayesnets.core.errors import InvalidInput
from bayesnets.core.labels import Label, Matcher
from bayesnets.core.variable import Variable
from bayesnets.core.written import as_array

FOR_NONE = "For no prior, use bn.NoPrior()."


class Prior(ABC):
    @abstractmethod
    def pseudo_counts(
        self, counts: Floats, child: Variable, parents: Sequence[Variable]
    ) -> Floats | float:
        """What to add to a family's counts; anything that broadcasts against them."""

    def estimate(self, counts: Floats, child: Variable, parents: Sequence[Variable]) -> Floats:
        """The posterior mean of the table. A row with no data and no prior is NaN."""
        cells = counts + self.pseudo_counts(counts, child, parents)
        with np.errstate(invalid="ignore"):
            return cells / cells.sum(axis=-1, keepdims=True)

    def joint_mass(self, cells: int) -> float:
        """The pseudo-counts that it spreads evenly over a full joint table with so many cells."""
        raise InvalidInput(
            f"The full joint takes BDeu, Laplace or NoPrior, not {type(self).__name__}. "
            "For a prior on each table, give the complete graph as a list of arcs."
        )


@dataclass(frozen=True)
class BDeu(Prior):
    """`ess` imaginary rows, spread evenly over each table.

    >>> BDeu(4).estimate(np.array([0.0, 6.0]), Variable("coin", ("heads", "tails")), ())
    array([0.2, 0.8])
    """

    ess: float = 5

    def __post_init__(self) -> None:
        positive("ess", self.ess, FOR_NONE)

    def pseudo_counts(self, counts: Floats, child: Variable, parents: Sequence[Variable]) -> float:
        return self.ess / counts.size

    def joint_mass(self, cells: int) -> float:
        return self.ess


@dataclass(frozen=True)
class Laplace(Prior):
    """`alpha` imaginary rows in every cell, root tables included."""

    alpha: float = 1

    def __post_init__(self) -> None:
        positive("alpha", self.alpha, FOR_NONE)

    def pseudo_counts(self, counts: Floats, child: Variable, parents: Sequence[Variable]) -> float:
        return self.alpha

    def joint_mass(self, cells: int) -> float:
        return self.alpha * min(cells, 10**300)


@dataclass(frozen=True)
class NoPrior(Prior):
    """Plain frequencies. A row without data is undefined."""

    def pseudo_counts(self, counts: Floats, child: Variable, parents: Sequence[Variable]) -> float:
        return 0.0

    def joint_mass(self, cells: int) -> float:
        return 0.0


DEFAULT_PRIOR = BDeu()


@dataclass(frozen=True, eq=False)
class Dirichlet(Prior):
    """Your own pseudo-counts: by variable, one number or a table written as for `from_tables`.

    A variable that is not listed gets the default, `BDeu(5)`.

    >>> Dirichlet({"coin": [3, 1]}).estimate(np.zeros(2), Variable("coin", ("heads", "tails")), ())
    array([0.75, 0.25])
    """

    tables: Mapping[Label, Any]

    def __post_init__(self) -> None:
        if not isinstance(self.tables, Mapping):
            raise InvalidInput("Dirichlet takes a mapping from variable to pseudo-counts.")
        object.__setattr__(self, "tables", copy.deepcopy(dict(self.tables)))

    def for_variables(self, names: Matcher) -> "Dirichlet":
        """The same prior under the network's own spelling of each name."""
        return Dirichlet({names.labels[names.index(k)]: v for k, v in self.tables.items()})

    def pseudo_counts(
        self, counts: Floats, child: Variable, parents: Sequence[Variable]
    ) -> Floats | float:
        if child.name not in self.tables:
            return DEFAULT_PRIOR.pseudo_counts(counts, child, parents)
        table = self.tables[child.name]
        if isinstance(table, Real):
            table = np.full(counts.shape, table)
        return as_array(table, child, parents)
