"""A conditional probability table, with how far to trust each cell."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from bayesnets.answers.rule import in_words
from bayesnets.answers.text import (
    Block,
    Cell,
    Grid,
    Printed,
    Printout,
    interval_text,
    probability_text,
)
from bayesnets.core.files import PathLike
from bayesnets.core.labels import Label, printable

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False, repr=False)
class Table(Printed):
    """Pr(event | row, column, given) for every row and column, as same-shaped DataFrames.

    `lower` and `upper` bound each `probability` at the given `level`, `support` counts the rows
    behind it, and `decision` is the most probable state of the event's variable. `fallback` is
    True where the cell has no data, so that its probability is the prior's, or undefined.

    >>> joint = bn.fit(bn.datasets.titanic(), bn.full_joint("Outcome"))
    >>> table = joint.table({"Outcome": "death"}, rows="Class", columns="Gender")
    >>> table.decision.loc["3rd", "female"], int(table.support.loc["3rd", "female"])
    ('death', 196)
    """

    event: dict[Label, tuple[Label, ...]]
    given: dict[Label, str]
    rows: tuple[Label, ...]
    columns: tuple[Label, ...]
    probability: pd.DataFrame
    decision: pd.DataFrame
    fallback: pd.DataFrame
    lower: pd.DataFrame | None = None
    upper: pd.DataFrame | None = None
    support: pd.DataFrame | None = None
    level: float = 0.95

    @property
    def title(self) -> str:
        """The question in notation, such as `Pr(Outcome = death | Class, Gender)`."""
        conditions = ", ".join([*map(printable, self.rows + self.columns), *self._fixed()])
        return f"Pr({event_text(self)} | {conditions})" if conditions else f"Pr({event_text(self)})"

    @property
    def classification(self) -> Printout:
        """The decisions as a table to print, with fallbacks in parentheses."""
        title = ", given ".join(filter(None, (decided(self), ", ".join(self._fixed()))))
        return Printout([decision_grid(self, f"Decision: {title}", decision_notes([self]))])

    @property
    def rule(self) -> str:
        """The decisions in words.

        >>> naive = bn.fit(bn.datasets.titanic(), bn.naive("Outcome"))
        >>> naive.table({"Outcome": "death"}, rows="Class", columns="Gender").rule
        'Predict survival if Gender is female; otherwise death.'
        """
        cells = tidy(self, [("decision", self.decision.astype(object).mask(self.fallback))])
        return in_words(cells.iloc[:, :-1], cells.iloc[:, -1])

    def to_frame(self) -> pd.DataFrame:
        """A row for each cell: its states, then its probability, interval, support and decision.

        Where a variable has the name of one of those columns, that column gains an underscore.
        """
        return tidy(self, measures(self).items())

    def plot(self, path: PathLike | None = None) -> "Figure":
        """An annotated heat map, also saved if there is a path (.svg, .png or .pdf)."""
        from bayesnets.answers.heatmap import heat_maps

        return heat_maps({"": self}, path)

    def blocks(self) -> list[Block]:
        return [probability_grid(self, self.title, probability_notes([self]))]

    @cached_property
    def _arrays(self) -> dict[str, Any]:
        return {name: frame.to_numpy() for name, frame in measures(self).items()}

    def _fixed(self) -> list[str]:
        return [printable(f"{name} = {value}") for name, value in self.given.items()]


Marks = Callable[[int, int], str]


def measures(table: Table) -> dict[str, pd.DataFrame]:
    """The frames that the table has, by the name of their field."""
    names = ("probability", "lower", "upper", "support", "decision", "fallback")
    return {name: frame for name in names if (frame := getattr(table, name)) is not None}


def tidy(table: Table, frames: Iterable[tuple[Label, pd.DataFrame]]) -> pd.DataFrame:
    """A row for each of the table's cells, with a column for each variable and each frame."""
    height, width = table.probability.shape
    rows, columns = np.divmod(np.arange(height * width), width)
    found: dict[Label, Any] = {}
    for names, index, positions in (
        (table.rows, table.probability.index, rows),
        (table.columns, table.probability.columns, columns),
    ):
        found |= {name: index.get_level_values(at)[positions] for at, name in enumerate(names)}
    for name, frame in frames:
        while name in found:
            name = f"{name}_"
        found[name] = frame.to_numpy().ravel()
    return pd.DataFrame(found)


def event_text(table: Table) -> str:
    return ", ".join(
        f"{printable(name)} = {' or '.join(map(printable, states))}"
        for name, states in table.event.items()
    )


def rows_text(rows: float) -> str:
    """A count of rows, which weights can make fractional."""
    return f"{rows:,.0f}" if rows >= 100 else f"{rows:.3g}"


def decided(table: Table) -> str:
    """What the table's decisions are."""
    if len(table.event) == 1:
        return f"most probable {printable(next(iter(table.event)))}"
    return f"whether {event_text(table)} is more probable than not"


def cell_of(table: Table, row: int, column: int, mark: str = "") -> Cell:
    """A cell as prints and plots show it: the probability above its interval and its rows."""
    value = {name: array[row, column] for name, array in table._arrays.items()}
    if value["fallback"]:
        return Cell("no data" if _counted(table) else "undefined", muted=True)
    details = []
    if "lower" in value:
        details.append(interval_text(value["lower"], value["upper"]))
    if "support" in value:
        details.append(f"n = {rows_text(value['support'])}")
    probability = float(value["probability"])
    shade = None if math.isnan(probability) else probability
    return Cell(probability_text(probability), tuple(details), mark, shade=shade)


def probability_grid(
    table: Table, title: str, notes: Iterable[str] = (), marks: Marks = lambda *_: ""
) -> Grid:
    def cell(row: int, column: int) -> Cell:
        return cell_of(table, row, column, marks(row, column))

    if table.columns:
        return Grid(headed(table), title, tuple(notes), cell, "center")

    def part(row: int, column: int) -> Cell:
        whole = cell(row, 0)
        if column:
            return Cell("".join(whole.details[column - 1 : column]).removeprefix("n = "))
        return replace(whole, details=())

    # With one cell to a row, its lines fit side by side.
    parts = {"probability": table.probability, "interval": table.lower, "n": table.support}
    heads = [name for name, frame in parts.items() if frame is not None]
    return Grid(pd.DataFrame(0, headed(table).index, heads), title, tuple(notes), part)


def decision_grid(
    table: Table, title: str, notes: Iterable[str] = (), marks: Marks = lambda *_: ""
) -> Grid:
    def cell(row: int, column: int) -> Cell:
        decision = table._arrays["decision"][row, column]
        if pd.isna(decision):
            return Cell(cell_of(table, row, column).text, muted=True)
        if table._arrays["fallback"][row, column]:
            return Cell(f"({printable(decision)})", muted=True)
        return Cell(printable(decision), mark=marks(row, column))

    frame = headed(table)
    frame = frame if table.columns else frame.set_axis(["decision"], axis="columns")
    return Grid(frame, title, tuple(notes), cell, "center")


def headed(table: Table) -> pd.DataFrame:
    """The probabilities, without the labels that only stand in for an absent axis."""
    frame = table.probability if table.rows else table.probability.reset_index(drop=True)
    return frame if table.columns else frame.set_axis([event_text(table)], axis="columns")


def probability_notes(tables: Iterable[Table]) -> list[str]:
    """What a reader must know about the cells of these tables."""
    notes: dict[str, bool] = {}
    for table in tables:
        interval = f"(a, b): {table.level * 100:g}% interval. It holds only if the graph is right."
        for note, applies in (
            (interval, table.lower is not None),
            ("n: the rows behind the cell.", table.support is not None),
            ("Where n = 0, the estimate is extrapolated from other cells.", _extrapolates(table)),
            (_NO_DATA if _counted(table) else _UNDEFINED, table.fallback.to_numpy().any()),
        ):
            notes[note] = notes.get(note) or applies
    return [note for note, applies in notes.items() if applies]


def decision_notes(tables: Iterable[Table]) -> list[str]:
    fell_back = any((t.fallback.to_numpy() & t.decision.notna().to_numpy()).any() for t in tables)
    return ["In parentheses: a fallback, since the cell has no data."] if fell_back else []


def _extrapolates(table: Table) -> bool:
    return table.support is not None and (table.support.eq(0) & ~table.fallback).any(axis=None)


def _counted(table: Table) -> bool:
    return table.lower is not None or table.support is not None


_NO_DATA = "no data: the model learned nothing about this cell from any row."
_UNDEFINED = "undefined: the model calls this combination impossible, or knows nothing of it."
