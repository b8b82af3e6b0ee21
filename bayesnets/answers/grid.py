"""What a print is made of, before it becomes terminal text, HTML or Markdown."""

import itertools
import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, Literal, NamedTuple, TypeAlias

import pandas as pd

from bayesnets.core.labels import Label, identity, printable

# Past these limits a print shows only a corner of the grid, unless it is asked for the whole.
MOST_ROWS, MOST_COLUMNS = 60, 20
_CORNER = 12, 8
_NUMERIC = re.compile(r"[-+<>(]?\.?(\d+(?![a-z\d])|\de|inf$)")


@dataclass(frozen=True)
class Cell:
    """A value with small lines under it. `shade`, from 0 to 1, tints it in HTML."""

    text: str
    details: tuple[str, ...] = ()
    mark: str = ""
    muted: bool = False
    shade: float | None = None


@dataclass(frozen=True, eq=False)
class Grid:
    """A frame to print. A MultiIndex gives grouped headers; an unnamed RangeIndex is left out.

    The frame holds text, numbers or Cells. Where `cell(row, column)` is given it takes their
    place, and is asked only for the positions that are shown. By default columns of text are
    set to the left and the rest to the right.
    """

    frame: pd.DataFrame
    title: str = ""
    notes: tuple[str, ...] = ()
    cell: Callable[[int, int], Cell] | None = None
    align: Literal["left", "center", "right"] | None = None


Block: TypeAlias = Grid | str  # text is a paragraph


class Span(NamedTuple):
    """A label that heads `size` neighbouring rows or columns."""

    text: str
    start: int
    size: int


@dataclass(frozen=True)
class Axis:
    """The names of an index's levels, and each position's label on each level."""

    names: tuple[str, ...]
    keys: Sequence[tuple[Label, ...]]

    @classmethod
    def of(cls, index: pd.Index) -> "Axis":
        keys = list(index) if isinstance(index, pd.MultiIndex) else [(key,) for key in index]
        return cls(tuple("" if name is None else printable(name) for name in index.names), keys)

    def spans(self, level: int) -> list[Span]:
        """The runs of positions that share their labels down to this level."""
        last = level == len(self.names) - 1

        def group(at: int) -> object:
            return at if last else tuple(map(identity, self.keys[at][: level + 1]))

        runs = (list(run) for _, run in itertools.groupby(range(len(self.keys)), group))
        return [Span(printable(self.keys[run[0]][level]), run[0], len(run)) for run in runs]

    def labels(self, level: int) -> list[str]:
        """Each position's label, or nothing where it continues a run."""
        return [text for span in self.spans(level) for text in [span.text] + [""] * (span.size - 1)]


class Sheet(NamedTuple):
    """The shown part of a grid, with all of its text made printable."""

    title: str
    rows: Axis
    columns: Axis
    cells: list[list[Cell]]
    aligns: list[str]
    notes: list[str]


def laid_out(grid: Grid, whole: bool) -> Sheet:
    frame = grid.frame
    if not whole and frame.shape[1] > MOST_COLUMNS:
        frame = frame.iloc[: _CORNER[0], : _CORNER[1]]
    elif not whole and len(frame) > MOST_ROWS:
        frame = frame.iloc[: _CORNER[0]]
    height, width = frame.shape
    values = [frame.iloc[:, at].tolist() for at in range(width)]
    cell = grid.cell or (lambda row, column: values[column][row])
    numbered = isinstance(frame.index, pd.RangeIndex) and frame.index.name is None
    cut = [
        f"{shown} of {size:,} {what}"
        for shown, size, what in zip(
            frame.shape, grid.frame.shape, ("rows", "columns"), strict=True
        )
        if shown < size
    ]
    notes = [f"Only the first {' and '.join(cut)} are shown; to_text() has all."] if cut else []
    return Sheet(
        printable(grid.title),
        Axis((), [()] * height) if numbered else Axis.of(frame.index),
        Axis.of(frame.columns),
        [[_as_cell(cell(row, column)) for column in range(width)] for row in range(height)],
        [grid.align or _side(column) for column in values],
        [printable(note) for note in (*notes, *grid.notes)],
    )


def _side(values: list[Any]) -> str:
    words = (isinstance(value, str) and not _NUMERIC.match(value) for value in values)
    return "left" if 2 * sum(words) > len(values) else "right"


def _as_cell(value: Any) -> Cell:
    if isinstance(value, Cell):
        details = tuple(map(printable, value.details))
        return Cell(printable(value.text), details, printable(value.mark), value.muted, value.shade)
    if value is None or value is pd.NA or (isinstance(value, float) and math.isnan(value)):
        return Cell("")
    if isinstance(value, Real) and not isinstance(value, bool):
        return Cell(f"{value:,}" if isinstance(value, Integral) else f"{value:,.3f}")
    return Cell(printable(value))
