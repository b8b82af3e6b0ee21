"""The first pass over a table in parts: each column's profile, and counts where they come free.

No part knows the variables' states, since a label may first appear in the last. So each counts
by its own values, and a merge lines the tables up by value. With values (b, a) and (a, c), counts
(1, 2) and (3, 4) merge into values (b, a, c) and counts (1, 5, 4). Once the states are known the
tables are regrouped by state, and a graph that was known beforehand needs no second pass.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pandas as pd

from bayesnets.core.arrays import BLANK, Floats, Ints
from bayesnets.core.limits import MAX_AXES, MAX_STATES
from bayesnets.core.variable import Variable
from bayesnets.tabular.count import Coded
from bayesnets.tabular.encode import Part, Request, Totals
from bayesnets.tabular.packing import count_packed
from bayesnets.tabular.profile import Profile, pooled
from bayesnets.tabular.recode import codes_of_values

Members: TypeAlias = tuple[int, ...]

EARLY_CELLS = 2**22  # shared out among the tables; a larger one waits for the next pass


@dataclass(frozen=True, eq=False)
class Summary:
    """Each table has an axis for each member, along the values of that member's profile."""

    lengths: tuple[int, ...]  # of the parts
    totals: Totals
    profiles: list[Profile]
    tables: dict[Members, Floats]
    most_cells: int

    def __add__(self, other: "Summary") -> "Summary":
        pairs = [pooled(*pair) for pair in zip(self.profiles, other.profiles, strict=True)]
        profiles, tables = [profile for profile, _ in pairs], {}
        for members in self.tables.keys() & other.tables.keys():
            shape = tuple(len(profiles[at].frequencies) for at in members)
            if math.prod(shape) > self.most_cells or any(profiles[at].sampled for at in members):
                continue
            ours = regrouped(self.tables[members], [None] * len(shape), shape)
            theirs = regrouped(other.tables[members], [pairs[at][1] for at in members], shape)
            tables[members] = ours + theirs
        totals = Totals._make(a + b for a, b in zip(self.totals, other.totals, strict=True))
        return Summary(self.lengths + other.lengths, totals, profiles, tables, self.most_cells)

    def counts_by_state(
        self, kept: Sequence[int], variables: Sequence[Variable]
    ) -> dict[Members, Floats]:
        """The tables of the columns that were `kept`, by the positions of their variables."""
        counted, places, position = set().union(*self.tables), {}, {}
        for at, (column, variable) in enumerate(zip(kept, variables, strict=True)):
            if column in counted:
                codes = codes_of_values(self.profiles[column].column, variable, strict=False)
                if BLANK not in codes:  # else the next pass finds whether any row holds that value
                    places[column], position[column] = codes, at
        return {
            tuple(position[x] for x in members): regrouped(
                table, [places[x] for x in members], [variables[position[x]].size for x in members]
            )
            for members, table in self.tables.items()
            if all(x in places for x in members)
        }


def summarise(request: Request, families: Sequence[Members], frame: pd.DataFrame) -> Summary:
    """One part's summary. The `families` to count are positions among the wanted columns."""
    part, most = request.read(frame), EARLY_CELLS // max(1, len(families))
    sizes = [len(column.values) for column in part.columns]
    small = [
        members
        for members in families
        if max(sizes[at] for at in members) < MAX_STATES
        and math.prod(sizes[at] + 1 for at in members) <= most
        and len(members) <= MAX_AXES
    ]
    tables, frequencies = {}, {}
    for members, table in zip(small, _counts_with_blanks(part, small), strict=True):
        filled = tuple(
            slice(length - sizes[at], None) for at, length in zip(members, table.shape, strict=True)
        )
        tables[members] = table[filled]
        frequencies[members[-1]] = table.reshape(-1, table.shape[-1]).sum(axis=0)[filled[-1]]
    profiles = [
        Profile.of(column, part.weights, frequencies.get(at)).bounded()
        for at, column in enumerate(part.columns)
    ]
    return Summary((len(frame),), part.totals, profiles, tables, most)


def regrouped(table: Floats, places: Sequence[Ints | None], shape: Sequence[int]) -> Floats:
    """The counts, moved to new places along each axis. With None they stay where they are.

    >>> regrouped(np.array([1.0, 2.0, 4.0]), [np.array([2, 0, 2])], [3])
    array([2., 0., 5.])
    """
    if table.shape == tuple(shape) and all(each is None for each in places):
        return table
    moves = (np.arange(n) if x is None else x for x, n in zip(places, table.shape, strict=True))
    moved = np.zeros(shape)
    np.add.at(moved, np.ix_(*moves), table)
    return moved


def _counts_with_blanks(part: Part, families: Sequence[Members]) -> list[Floats]:
    """Blanks, if any, are a first value along their axis, so that every table holds every row."""
    if not families:
        return []
    line = {at: line for line, at in enumerate(set().union(*families))}
    codes, variables = np.empty((len(line), part.totals.kept), np.int16), []
    for at, out in zip(line, codes, strict=True):
        out[:], size = part.columns[at].positions, len(part.columns[at].values)
        if not size or out.min(initial=0) == BLANK:
            out += 1
            size += 1
        variables.append(Variable(at, tuple(range(size))))
    data = Coded(tuple(variables), codes, part.weights)
    return count_packed(data, [[line[at] for at in members] for members in families])
