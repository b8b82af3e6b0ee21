"""The ways in which each feature may be read.

Labels are read as they are. A number is searched in 2 and 4 sharp bands, which is quick, and is
counted in 5, 10, 20... blurred ones, so that a thin cell learns from its neighbours.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real

import numpy as np

from bayesnets.core.variable import Variable
from bayesnets.inference.ensemble import View
from bayesnets.tabular.count import Coded

Members = tuple[int, ...]  # a clique's views, as rising positions in `Views.every`

COARSEST = 5  # blurred bands


def bins_for(rows: float) -> int:
    """How finely to cut numbers in the first place; bands are runs of these bins."""
    return 20 if rows < 1000 else 40 if rows < 5000 else 80


@dataclass(frozen=True, eq=False)
class Views:
    """`every[0]` is the target's. Those in `star` start with a family each.

    The keys of `searched` may join cliques; each has its blurred stand-ins, the finer first.
    """

    every: tuple[View, ...]
    star: tuple[int, ...]
    searched: dict[int, tuple[int, int]]

    @property
    def most_cells(self) -> int:
        """In a clique's table, for each class."""
        return min(2**13, 2**17 // self.every[0].size)

    def rows(self, data: Coded) -> Coded:
        """The same rows with a line for each view."""
        sizes = [view.size for view in self.every]
        numbered = {size: Variable(size, tuple(range(size))) for size in set(sizes)}
        codes = np.empty((len(sizes), data.rows), np.int16)
        for line, view in zip(codes, self.every, strict=True):
            line[:] = view.read(data.codes)
        return Coded(tuple(numbered[size] for size in sizes), codes, data.weights)

    def blurred(self, members: Members) -> Members:
        """The finest stand-ins for a clique whose table is not too large, or else itself."""
        for stand_ins in zip(*(self.searched[line] for line in members), strict=True):
            if math.prod(self.every[line].size for line in stand_ins) <= self.most_cells:
                return stand_ins
        return members


def views_of(data: Coded) -> Views:
    """Views of each feature that varies."""
    lines = {View(0, tuple(range(data.variables[0].size))): 0}
    star: list[int] = []
    searched: dict[int, tuple[int, int]] = {}

    def line(at: int, bands: int, *, blurred: bool) -> int:
        variable = data.variables[at]
        values = variable.size - variable.has_blank_state
        bands = min(bands, values)
        # The blank state, if there is one, comes out in a band of its own.
        groups = tuple(code * bands // values for code in range(variable.size))
        return lines.setdefault(View(at, groups, bands * blurred), len(lines))

    varies = data.codes.min(axis=1) < data.codes.max(axis=1)
    for at in (np.flatnonzero(varies[1:]) + 1).tolist():
        variable = data.variables[at]
        values = variable.states[: variable.size - variable.has_blank_state]
        banded = len(values) >= COARSEST and (variable.edges is not None or _numbers(values))
        # Whole numbers may be mere codes, and with many rows even single bins are well filled.
        if not banded or variable.edges is None or data.total > 100 * len(values):
            whole = line(at, len(values), blurred=False)
            star.append(whole)
            if not banded or variable.edges is None:
                searched[whole] = whole, whole
        if banded:
            scales = range(min(len(values) * 2 // 15, 7).bit_length() + 1)
            soft = [line(at, COARSEST << scale, blurred=True) for scale in scales]
            star += soft
            searched[line(at, 2, blurred=False)] = soft[0], soft[0]
            searched[line(at, 4, blurred=False)] = soft[:2][-1], soft[0]
    return Views(tuple(lines), tuple(dict.fromkeys(star)), searched)


def _numbers(values: Sequence[object]) -> bool:
    return all(isinstance(value, Real) for value in values)
