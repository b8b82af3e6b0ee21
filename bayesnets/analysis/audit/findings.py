"""The values, columns and pairs that reveal most, and the order in which to drop columns."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from bayesnets.analysis.audit.clues import Search, cell_gains, cells_of, clear, surprise
from bayesnets.core.arrays import Flags, Floats, Ints
from bayesnets.core.labels import Label
from bayesnets.tabular.count import Coded, count

MOST_PAIRS = 100  # of each kind in the table: those that tell only together, and the others
_TELLING = ["rows", "points_to", "share", "overall"]


@dataclass(frozen=True, eq=False)
class Findings:
    """`risk` is the chance of a false claim, for each of the three kinds of clue as a whole."""

    data: Coded
    search: Search
    risk: float
    min_rows: int  # a rarer value or combination is searched, but never named

    def values(self) -> pd.DataFrame:
        columns, states, cells = self._values
        variables = self.data.variables
        rows = [
            (variables[at].name, variables[at].states[state], *self._telling(line, self._shares))
            for at, state, line in zip(columns, states, cells, strict=True)
        ]
        frame = _frame(rows, ["column", "value"], _TELLING)
        gain = cell_gains(cells, self._shares).clip(0) / self.data.total
        return _ranked(
            frame.assign(gain=gain, leak=self._value_leaks)[frame["rows"] >= self.min_rows]
        )

    def columns(self) -> pd.DataFrame:
        columns, states, cells = self._values
        variables = self.data.variables
        blank = np.array([v.size - 1 if v.has_blank_state else -1 for v in variables])
        filled = states != blank[columns]
        sums = (
            np.bincount(columns, x, len(variables))[1:] for x in (filled, filled * cells.sum(1))
        )
        frame = pd.DataFrame(dict(zip(("values", "rows"), sums, strict=True)), dtype=np.int64)
        frame.insert(0, "column", pd.Series([v.name for v in variables[1:]], dtype=object))
        return _ranked(frame.assign(gain=self.search.gain[1:], leak=self._column_leaks[1:]))

    def pairs(self) -> pd.DataFrame:
        search = self.search
        order = np.argsort(-search.pair_gain, kind="stable")
        kinds = (self._together, self._pair_leaks & ~self._together)
        kept = np.concatenate([order[kind[order]][:MOST_PAIRS] for kind in kinds])
        rows = [self._pair(search.pairs[at]) for at in kept]
        frame = _frame(rows, ["column", "other", "value", "other_value"], _TELLING).assign(
            gain=search.pair_gain[kept],
            alone=search.gain[search.pairs[kept]].max(axis=1, initial=0),
            only_together=self._together[kept],
        )
        return _ranked(frame)

    def drops(self, most: int) -> tuple[list[int], list[bool]]:
        """The worst columns in turn, and whether a clue is left before the first and after each.

        The worst is the one that reveals most, alone or as the stronger half of a pair whose
        columns tell more together than apart.
        """
        search, left = self.search, np.ones(len(self.data.variables), bool)
        halves = search.pairs[np.arange(len(search.pairs)), search.gain[search.pairs].argmax(1)]
        order: list[int] = []
        leaking: list[bool] = []
        while True:
            pairs = self._pair_leaks & left[search.pairs].all(axis=1)
            worth = np.where(self._column_leaks & left, search.gain, -1)
            joined = pairs & ((search.beyond_both > 0) | (worth.max() < 0))
            np.maximum.at(worth, halves[joined], search.pair_gain[joined])
            leaking.append(bool(worth.max() >= 0))
            if len(order) == most or not leaking[-1]:
                return order, leaking
            order.append(int(worth.argmax()))
            left[order[-1]] = False

    @property
    def values_tried(self) -> int:
        return len(self._values[0])

    @cached_property
    def _shares(self) -> Floats:
        return count(self.data, [0]) / self.data.total

    @cached_property
    def _values(self) -> tuple[Ints, Ints, Floats]:
        """Each value that occurs: its column, its state, and its rows by group."""
        owner, cells = cells_of(self.data, [[at] for at in range(1, len(self.data.variables))])
        states, seen = np.arange(len(owner)) - np.searchsorted(owner, owner), cells.any(axis=1)
        return owner[seen] + 1, states[seen], cells[seen]

    @cached_property
    def _value_leaks(self) -> Flags:
        columns, _, cells = self._values
        # The two values of a yes-or-no column make the same tests, if there are two groups.
        twice = (np.bincount(columns)[columns] == 2) & (cells.shape[1] == 2)
        tests = cells.size - int(twice.sum())
        return clear(surprise(cells, count(self.data, [0])).max(axis=1), tests, self.risk)

    @cached_property
    def _column_leaks(self) -> Flags:
        leaks = clear(self.search.evidence, len(self.data.variables) - 1, self.risk)
        leaks[self._values[0][self._value_leaks]] = True
        return leaks

    @cached_property
    def _pair_leaks(self) -> Flags:
        return clear(self.search.beyond_better, len(self.search.pairs), self.risk)

    @cached_property
    def _together(self) -> Flags:
        """The pairs that tell over twice what their columns do, added up."""
        search = self.search
        return self._pair_leaks & (search.pair_gain > 2 * search.gain[search.pairs].sum(axis=1))

    def _pair(self, pair: Ints) -> tuple[Any, ...]:
        """Its columns, the stronger first, and the combination that adds most to that column."""
        first, second = sorted(pair.tolist(), key=lambda at: -self.search.gain[at])
        a, b = self.data.variables[first], self.data.variables[second]
        table = count(self.data, [first, second, 0])
        alone = table.sum(axis=1) / table.sum(axis=(1, 2)).clip(1)[:, None]
        cells, alone = table.reshape(a.size * b.size, -1), alone.repeat(b.size, axis=0)
        shown = np.flatnonzero(cells.sum(axis=1) >= self.min_rows)
        if not len(shown):
            return a.name, b.name, None, None, 0, None, np.nan, np.nan
        best = shown[cell_gains(cells[shown], alone[shown]).argmax()]
        states = a.states[best // b.size], b.states[best % b.size]
        return a.name, b.name, *states, *self._telling(cells[best], alone[best])

    def _telling(self, line: Floats, expected: Floats) -> tuple[int, Label, float, float]:
        """The rows, the group most above what is expected, and its share here and overall."""
        rows = line.sum()
        group = int(((line - rows * expected) / np.sqrt(expected + 1e-300)).argmax())
        label = self.data.variables[0].states[group]
        return int(rows), label, line[group] / rows, self._shares[group]


def _frame(rows: list[tuple[Any, ...]], labels: list[str], others: list[str]) -> pd.DataFrame:
    """Labels keep their own types, so 1 does not become 1.0 beside another column's 0.5."""
    frame = pd.DataFrame(rows, columns=[*labels, *others], dtype=object)
    return frame.astype({"rows": np.int64, "share": float, "overall": float})


def _ranked(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.sort_values("gain", ascending=False, kind="stable", ignore_index=True)
