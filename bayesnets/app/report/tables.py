"""The models' tables over a few telling columns, without the cells that could be one person."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bayesnets.analysis.compare import compare
from bayesnets.answers.comparison import Comparison
from bayesnets.answers.table import Table, decision_notes, measures, probability_notes
from bayesnets.answers.text import Block, Cell, Grid
from bayesnets.api.network import Network
from bayesnets.app.report.contest import JOINT
from bayesnets.app.report.material import Material
from bayesnets.core.arrays import Flags, Floats
from bayesnets.core.labels import Label, Matcher
from bayesnets.learning.tree import gain
from bayesnets.tabular.count import count

MOST_VARIABLES, MOST_CELLS, MOST_ACROSS = 3, 48, 7


@dataclass(frozen=True, eq=False)
class Tables:
    """A grid of probabilities and one of decisions for each model, and what goes under them."""

    title: str
    variables: tuple[Label, ...]
    probabilities: Sequence[Block]
    probability_notes: Sequence[str]
    decisions: Sequence[Block]
    decision_notes: Sequence[str]
    disagreements: Block


def headline_state(material: Material, state: Label | None) -> Label:
    """By default the rarer of two states, as that is mostly the event, or else the commonest."""
    target = material.target
    if state is not None:
        owner = f"{target.name!r} with {material.min_rows} or more rows"
        return target.common[Matcher(target.common, "state", owner).index(state)]
    rarer = len(target.states) == 2 and not target.rare.any()
    return target.states[1 - target.counts.argmax() if rarer else target.counts.argmax()]


def compared(material: Material, networks: Mapping[str, Network], state: Label) -> Tables | None:
    """None if no cell can be shown."""
    down, across = _axes(material)
    if not down:
        return None
    counting = {"support_from": material.frame, "weights": material.options["weights"]}
    found = compare(networks, {material.target.name: state}, down, across, **counting).tables
    rows = measures(found[JOINT])["support"].to_numpy()
    hidden = too_few(rows, material.min_rows)
    worthy = (rows > 0) & ~hidden
    if not worthy.any():
        return None
    kept = np.ix_(worthy.any(axis=1), worthy.any(axis=0))
    hidden = hidden[kept]
    tables = [_part(table, kept) for table in found.values()]
    # As a fallback, a cell takes no part in the marks or in the list of disagreements.
    masked = (replace(table, fallback=table.fallback | hidden) for table in tables)
    comparison = Comparison(dict(zip(found, masked, strict=True)))
    *grids, disagreements = comparison.blocks()
    shown = [_hiding(grid, name, hidden) for grid, name in zip(grids, [*found] * 2, strict=True)]
    notes = probability_notes(tables)
    for note, cells in (
        ("*: the models' decisions differ.", comparison.differs.to_numpy()),
        ("!: the models' intervals do not overlap.", comparison.apart.to_numpy()),
        (
            "hidden: so few rows that the cell could point to a person, or give such a cell away.",
            hidden,
        ),
    ):
        notes += [note] if cells.any() else []
    if hidden.size < rows.size:
        notes.append("Rows and columns with nothing but empty or hidden cells are left out.")
    half = len(found)
    return Tables(
        tables[0].title,
        (*down, *across),
        shown[:half],
        notes,
        shown[half:],
        decision_notes(tables),
        disagreements,
    )


def too_few(rows: Floats, least: int) -> Flags:
    """Cells with some rows but fewer than `least`, and one more if the total would betray them.

    >>> too_few(np.array([0, 1, 7, 90]), 5).tolist()
    [False, True, True, False]
    """
    hidden = (rows > 0) & (rows < least) & (least > 1)
    if 0 < rows[hidden].sum() < least:
        hidden.flat[np.where(rows >= least, rows, np.inf).argmin()] = True
    return hidden


def _axes(material: Material) -> tuple[list[Label], list[Label]]:
    """The table's rows and columns. Each is the one that adds most to those before, and fits."""
    columns, coded = material.columns, material.coded
    chosen: list[int] = []

    def fits(at: int) -> bool:
        every = [columns[each] for each in (*chosen, at)]
        room = min(MOST_CELLS, material.rows / material.min_rows) if chosen else MOST_CELLS
        new = at not in chosen and len(columns[at].common) > 1
        whole = math.prod(len(column.states) for column in every)
        return new and math.prod(len(x.common) for x in every) <= room and whole <= 20 * MOST_CELLS

    def merit(at: int) -> float:
        """The gain in bits, less twice what so many cells would gain by chance (Akaike's rule)."""
        cells = count(coded, [*chosen, at, 0]).reshape(-1, len(material.target.states))
        luck = cells.any(axis=1).sum() * (cells.shape[1] - 1) / (math.log(2) * coded.total)
        return float(gain(cells, coded.total) - luck)

    while len(chosen) < MOST_VARIABLES and (fitting := [*filter(fits, range(1, len(columns)))]):
        chosen.append(max(fitting, key=merit))
    picked = [columns[at] for at in chosen]
    picked.sort(key=lambda column: -len(column.common))
    split = next(
        at
        for at in range(1, len(picked) + 2)
        if math.prod(len(column.common) for column in picked[at:]) <= MOST_ACROSS
    )
    names = [column.name for column in picked]
    return names[:split], names[split:]


def _part(table: Table, kept: Any) -> Table:
    rows, columns = (positions.ravel() for positions in kept)
    return replace(table, **{name: x.iloc[rows, columns] for name, x in measures(table).items()})


def _hiding(grid: Any, name: Label, hidden: Flags) -> Grid:
    def cell(row: int, column: int) -> Cell:
        spread = hidden.shape[1] == 1  # a lone column's interval and count stand beside it
        if hidden[row, 0 if spread else column]:
            return Cell("" if spread and column else "hidden", muted=True)
        return grid.cell(row, column)

    return replace(grid, title=str(name), notes=(), cell=cell)
