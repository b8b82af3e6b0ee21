"""The same table from several models, and where they disagree."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from bayesnets.answers.table import (
    Table,
    decided,
    decision_grid,
    decision_notes,
    event_text,
    measures,
    probability_grid,
    probability_notes,
    rows_text,
    tidy,
)
from bayesnets.answers.text import Block, Cell, Grid, Printed, probability_text
from bayesnets.core.files import PathLike
from bayesnets.core.labels import Label, printable
from bayesnets.core.notes import counted

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Printed):
    """Same-shaped tables by the name of their model, as `bn.compare` returns them.

    A model takes no part in the comparison of a cell for which it has no data.
    """

    tables: dict[Label, Table]

    @property
    def difference(self) -> dict[Label, pd.DataFrame]:
        """Each later model's probabilities minus the first's, by the later model's name."""
        later = itertools.islice(self.tables.items(), 1, None)
        first = self._first.probability.to_numpy()
        return {name: table.probability - first for name, table in later}

    @cached_property
    def differs(self) -> pd.DataFrame:
        """True for the cells where two models' decisions differ."""
        return self._where(lambda a, b: _labels(a) != _labels(b))

    @cached_property
    def apart(self) -> pd.DataFrame:
        """True for the cells where two models' intervals do not overlap."""
        return self._where(_below)

    @property
    def disagreements(self) -> pd.DataFrame:
        """A row for each cell whose decisions differ.

        It has the cell's states, each model's decision under the model's name, each model's
        probability of the event, and the `support` if a model knows it.
        """
        named = self.tables.items()
        frames = [
            (name, table.decision.astype(object).mask(table.fallback)) for name, table in named
        ]
        frames += [(f"{name} probability", table.probability) for name, table in named]
        frames += [("support", t.support) for _, t in named if t.support is not None][:1]
        return tidy(self._first, frames)[self.differs.to_numpy().ravel()].reset_index(drop=True)

    def to_frame(self) -> pd.DataFrame:
        """Each table's tidy frame, one after another, with the `model` in the first column."""
        frames = []
        for name, table in self.tables.items():
            model = pd.DataFrame([[name] * table.probability.size]).T
            frames.append(tidy(table, [("model", model), *measures(table).items()]))
        frame = pd.concat(frames, ignore_index=True)
        model = frame.columns[len(self._first.rows + self._first.columns)]
        frame.insert(0, model, frame.pop(model))
        return frame

    def plot(self, path: PathLike | None = None) -> "Figure":
        """Heat maps side by side, also saved if there is a path (.svg, .png or .pdf)."""
        from bayesnets.answers.heatmap import heat_maps

        return heat_maps(self.tables, path, self.differs.to_numpy(), self.apart.to_numpy())

    def to_html(self, *, whole: bool = True) -> str:
        """An HTML fragment with its own styles, in which a mark is a warning and not praise."""
        return f'<div class="bn-compared">{super().to_html(whole=whole)}</div>'

    def blocks(self) -> list[Block]:
        different, apart = self.differs.to_numpy(), self.apart.to_numpy()

        def differs(row: int, column: int) -> str:
            return "*" if different[row, column] else ""

        def marks(row: int, column: int) -> str:
            return differs(row, column) + ("!" if apart[row, column] else "")

        notes = probability_notes(self.tables.values())
        notes += ["*: the models' decisions differ."] * bool(different.any())
        notes += ["!: the models' intervals do not overlap."] * bool(apart.any())
        fallbacks = decision_notes(self.tables.values())
        probabilities, decisions = [], []
        for at, (name, table) in enumerate(self.tables.items(), 1):
            last = at == len(self.tables)
            probabilities.append(
                probability_grid(table, f"{name}: {table.title}", notes * last, marks)
            )
            title = f"{name}: {decided(table)}"
            decisions.append(decision_grid(table, title, fallbacks * last, differs))
        return [*probabilities, *decisions, self._disagreement_block()]

    @property
    def _first(self) -> Table:
        return next(iter(self.tables.values()))

    def _where(self, test: Callable[[Table, Table], Any]) -> pd.DataFrame:
        like = self._first.probability
        found = np.zeros(like.shape, dtype=bool)
        for a, b in itertools.permutations(self.tables.values(), 2):
            found |= test(a, b) & ~a.fallback.to_numpy() & ~b.fallback.to_numpy()
        return pd.DataFrame(found, like.index, like.columns)

    def _disagreement_block(self) -> Block:
        frame, names = self.disagreements, self._first.rows + self._first.columns
        if frame.empty:
            return "The decisions agree in every cell for which the models have data."
        start, models = len(names), len(self.tables)

        def cell(row: int, column: int) -> Cell:
            value = frame.iat[row, start + column if column < models else -1]
            if pd.isna(value):
                return Cell("no data" if column < models else "", muted=True)
            if column == models:
                return Cell(rows_text(value))
            probability = probability_text(frame.iat[row, start + models + column])
            return Cell(f"{printable(value)} ({probability})")

        heads = [*self.tables, "n"][: frame.shape[1] - start - models]
        index = pd.MultiIndex.from_frame(frame.iloc[:, :start]) if names else frame.index
        return Grid(
            pd.DataFrame(0, index, pd.Index(heads, tupleize_cols=False)),
            f"The decisions differ in {counted(len(frame), 'cell')}",
            (f"In parentheses: Pr({event_text(self._first)}).",),
            cell,
        )


def _labels(table: Table) -> Any:
    return table.decision.to_numpy(dtype=object, na_value=None)


def _below(a: Table, b: Table) -> Any:
    return a.upper is not None and b.lower is not None and a.upper.to_numpy() < b.lower.to_numpy()
