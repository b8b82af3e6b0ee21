"""Delimited text and sheets, whose types must be found: one pass to survey, and one to convert.

A small table, or one that is wanted whole, keeps its cells from the first pass for the second.
"""

import itertools
import math
from collections.abc import Collection, Iterator, Sequence
from functools import partial

import pyarrow as pa

from bayesnets.core.compiled import thread_count, threaded
from bayesnets.core.labels import Label
from bayesnets.core.progress import progress
from bayesnets.core.variable import BLANK_STATE
from bayesnets.tabular.read import body
from bayesnets.tabular.read.body import Body
from bayesnets.tabular.read.grid import Grid
from bayesnets.tabular.read.layout import layout_of
from bayesnets.tabular.read.markers import BLANKS, among_codes, unguarded
from bayesnets.tabular.read.numbers import unit_of
from bayesnets.tabular.read.options import Options
from bayesnets.tabular.read.source import (
    Columns,
    Source,
    Wanted,
    check_same_columns,
    found_among,
)
from bayesnets.tabular.read.survey import Cells, Hints, Survey, surveyed
from bayesnets.tabular.read.treatment import Evidence, Habits, Treatment, treatment_of


def untyped_source(
    grids: Sequence[Grid],
    names: Sequence[Label] | None,
    options: Options,
    wanted: Wanted,
    whole: bool,
) -> Source:
    expected = [*(variable.name for variable in wanted.variables), *(wanted.columns or ())]
    bodies: list[Body] = []
    for grid in grids:
        layout = layout_of(grid, names, options.skip, options.header, expected)
        bodies.append(Body(grid, layout, options.footer))
        check_same_columns(bodies[0].layout.names, grids[0].name, layout.names, grid.name)
        expected = layout.names if layout.header else expected
    notes = [note for each in bodies for note in (*each.grid.notes, *each.layout.notes)]
    hints = _hints(bodies, options, wanted)
    surveys, kept = _first_pass(bodies, hints, whole, notes)
    treatments = _treatments(bodies, hints, surveys, options.decimal)
    notes += [note for treatment in treatments.values() for note in treatment.notes]
    if options.footer is None:
        notes += _sums(surveys, treatments, grids[-1].name)

    def blocks(named: Sequence[Label], written: bool) -> Iterator[tuple[Columns, Columns]]:
        def convert(columns: Columns, cells: dict[Label, Cells], name: Label) -> pa.ChunkedArray:
            return treatments[name].apply(cells.get(name) or Cells(columns[name], hints[name]))

        for columns, cells in kept or ((each, {}) for each in _blocks(bodies, False, [])):
            converted = threaded(partial(convert, columns, cells), named, _threads(columns))
            as_written = {name: unguarded(column) for name, column in columns.items() if written}
            yield as_written, dict(zip(named, converted, strict=True))

    with_blanks = {name for name, treatment in treatments.items() if treatment.has_blanks}
    rows = next(iter(surveys.values())).rows
    return Source(list(hints), rows, tuple(notes), with_blanks, blocks)


def _hints(bodies: Sequence[Body], options: Options, wanted: Wanted) -> dict[Label, Hints]:
    names, owner = bodies[0].layout.names, bodies[0].grid.name
    text = set(names if options.text is True else found_among(names, options.text or (), owner))
    rows = (dict(zip(x.layout.names, row, strict=True)) for x in bodies for row in x.layout.sample)
    sample = list(itertools.islice(rows, 100))
    hints = {}
    for name, variable in wanted.among(names, owner).items():
        binned = variable is not None and variable.edges is not None
        states = (
            [x for x in variable.states if isinstance(x, str)] if variable and not binned else []
        )
        keep, declared = frozenset([*options.keep, *states]), frozenset(options.blanks)
        blanks = BLANKS - keep | declared | {""}
        unit = unit_of([row[name] for row in sample if row[name] not in blanks])
        # Beside a model's own labels, "NA" can be a new one only if those are codes too.
        declared |= blanks & {"NA"} if states and not among_codes(states) else set()
        as_text = name in text or any(state != BLANK_STATE for state in states)
        hints[name] = Hints(name, blanks, declared, keep, as_text, name in text, binned, unit)
    return hints


def _blocks(bodies: Sequence[Body], whole: bool, notes: list[str]) -> Iterator[Columns]:
    for each in bodies:
        for block in each.blocks(whole, notes):
            columns = dict(zip(each.layout.names, block.columns, strict=True))
            yield {name: columns[name] for name in bodies[0].layout.names}


def _threads(columns: Columns) -> int:
    rows = len(next(iter(columns.values())))
    return thread_count(10 * rows * len(columns)) if rows > 20_000 else 1


def _first_pass(
    bodies: Sequence[Body], hints: dict[Label, Hints], whole: bool, notes: list[str]
) -> tuple[dict[Label, Survey], list[tuple[Columns, dict[Label, Cells]]]]:
    """Each column's survey, and every block with its cells if all of them may be kept."""

    def look(columns: Columns, name: Label) -> tuple[Cells, Survey]:
        cells, survey = surveyed(columns[name], hints[name], whole and len(bodies) == 1)
        return cells, surveys[name] + survey if name in surveys else survey

    surveys: dict[Label, Survey] = {}
    kept, size = [], 0
    with progress(f"Looking through {bodies[0].grid.name}") as advance:
        for columns in _blocks(bodies, whole, notes):
            seen = dict(
                zip(hints, threaded(partial(look, columns), hints, _threads(columns)), strict=True)
            )
            surveys = {name: survey for name, (_, survey) in seen.items()}
            kept.append((columns, {name: cells for name, (cells, _) in seen.items()}))
            if not whole:
                size += sum(column.nbytes for column in columns.values())
                kept = kept if size <= body.BLOCK_BYTES else []
                advance(1)
    return surveys, kept


def _treatments(
    bodies: Sequence[Body],
    hints: dict[Label, Hints],
    surveys: dict[Label, Survey],
    decimal: str | None,
) -> dict[Label, Treatment]:
    def places(name: Label, texts: Collection[str]) -> Iterator[tuple[str, str]]:
        for each in bodies:
            yield from each.places(each.layout.names.index(name), texts)

    columns = {name: Evidence(surveys[name], hints[name], partial(places, name)) for name in hints}
    marks = {column.shown_mark for column in columns.values()} - {None}
    usual = next(iter(marks)) if len(marks) == 1 else None
    habits = Habits(decimal, usual, bodies[0].grid.separator, mixed=len(marks) > 1)
    return {name: treatment_of(column, habits) for name, column in columns.items()}


def _sums(
    surveys: dict[Label, Survey], treatments: dict[Label, Treatment], owner: str
) -> list[str]:
    """A note if the last row holds the sums of the others, under no word that says so."""
    numeric = {name: each for name, each in treatments.items() if each.kind in ("whole", "numbers")}
    ends = [
        surveys[name].readings[each.form]
        for name, each in numeric.items()
        if surveys[name].filled > 5
    ]
    ends = [end for end in ends if end.last]
    if not all(math.isclose(end.total, 2 * end.last) for end in ends) or not any(
        2 < end.last < math.inf for end in ends
    ):
        return []
    return [
        f"The last row of {owner} holds the sums of the rows above. "
        "If it is no observation, pass footer=1."
    ]
