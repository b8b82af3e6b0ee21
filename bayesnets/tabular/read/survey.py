"""What a column holds, found out block by block.

The surveys of two blocks add up to the survey of both, wherever the file was cut, and a survey
stays small however long the file. So a column is treated alike whether streamed or read whole.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bayesnets.core.arrays import Floats
from bayesnets.core.labels import Label
from bayesnets.core.limits import MAX_STATES
from bayesnets.tabular.read.markers import BLANKS
from bayesnets.tabular.read.numbers import date_forms, numbers_in, plain_numbers
from bayesnets.tabular.read.texts import (
    Tally,
    Texts,
    counts_at,
    dictionary_of,
    may_hold,
    pooled,
    tidied,
    without,
)

MOST_WORDS = 1000  # with more distinct words, a column is text whatever else it holds
PADDED = r"^0\d+$"
EXACT = 2.0**53  # whole numbers below this survive as floats


@dataclass(frozen=True)
class Hints:
    """What is known of a column before it is read."""

    name: Label
    blanks: frozenset[str] = BLANKS
    declared: frozenset[str] = frozenset()  # those of the blanks that the user named
    keep: frozenset[str] = frozenset()
    text: bool = False
    unmerged: bool = False  # the user asked for text, so spellings stay apart
    binned: bool = False  # a model wants numbers here, however few the rows
    unit: str = ""


class Cells:
    """One block of one column. Work is done once for each distinct value, unless `each_row`."""

    def __init__(self, written: Texts, hints: Hints, each_row: bool = False) -> None:
        self.written, self.hints = written, hints
        self.values, self.positions = written, None
        varied = each_row or (
            _more_than(MOST_WORDS, written) and _more_than(MAX_STATES + 1, written)
        )
        if not varied:
            self.values, self.positions = dictionary_of(written)
        self.marked = may_hold(self.values, ",", ".")
        self._numbers: dict[str, pa.ChunkedArray] = {}
        plain = None if hints.text or hints.declared else plain_numbers(self.values)
        if plain is None:
            self.filled = without(tidied(self.values), hints.blanks)
        else:
            self.filled, self._numbers["."] = self.values, plain

    def numbers(self, mark: str) -> pa.ChunkedArray:
        """The number of each value, or null."""
        mark = mark if self.marked else "."
        if mark not in self._numbers:
            self._numbers[mark] = numbers_in(self.filled, mark, self.hints.unit)
        return self._numbers[mark]

    def spread(self, of_values: pa.ChunkedArray) -> pa.ChunkedArray:
        """For each row, what its value has become."""
        if self.positions is None:
            return of_values
        return self.written if of_values.equals(self.values) else of_values.take(self.positions)


@dataclass(frozen=True)
class Reading:
    """A column read as numbers with one decimal mark. `words` are the cells that are none."""

    words: Tally
    whole: bool  # every number is a whole one that a float holds exactly
    long: bool  # some number has more digits than a float holds
    padded: bool  # some whole number starts with a zero
    total: float
    last: float


@dataclass(frozen=True)
class Survey:
    rows: int
    filled: int
    written: Tally | None  # None past MAX_STATES
    readings: dict[str, Reading]  # by decimal mark, but for any that leaves over MOST_WORDS words
    two_ways: str | None  # a cell that is one number with one mark and another with the other
    dates: frozenset[str]

    def __add__(self, other: "Survey") -> "Survey":
        readings = {}
        for mark in self.readings.keys() & other.readings.keys():
            a, b = self.readings[mark], other.readings[mark]
            if (words := pooled(a.words, b.words, MOST_WORDS)) is not None:
                flags = a.whole and b.whole, a.long or b.long, a.padded or b.padded
                readings[mark] = Reading(words, *flags, a.total + b.total, b.last)
        dates = [survey.dates for survey in (self, other) if survey.filled] or [frozenset()]
        return Survey(
            self.rows + other.rows,
            self.filled + other.filled,
            pooled(self.written, other.written, MAX_STATES),
            readings,
            self.two_ways or other.two_ways,
            frozenset.intersection(*dates),
        )


def surveyed(written: Texts, hints: Hints, alone: bool) -> tuple[Cells, Survey]:
    """If a block is `alone` and holds only plain numbers, nobody will ask for their tally."""
    if alone and _more_than(MOST_WORDS, written) and plain_numbers(written[:100]) is not None:
        cells = Cells(written, hints, each_row=True)
        if cells.filled is written:
            survey = _survey(cells)
            if not (survey.readings["."].padded or survey.readings["."].long or survey.two_ways):
                return cells, survey
    cells = Cells(written, hints)
    return cells, _survey(cells)


def _more_than(most: int, texts: Texts) -> bool:
    """Whether the first rows already hold more than so many distinct texts."""
    return len(texts) > 2 * most and len(pc.unique(texts[: 2 * most])) > most


def _survey(cells: Cells) -> Survey:
    values, texts = cells.values, cells.filled
    counts = None if cells.positions is None else counts_at(cells.positions, len(values))
    written = Tally(values, counts) if counts is not None and len(values) <= MAX_STATES else None
    filled = len(texts) - texts.null_count
    if counts is not None:
        filled = int(counts[texts.is_valid().to_numpy()].sum())
    if cells.hints.text:
        return Survey(len(cells.written), filled, written, {}, None, frozenset())
    point = _reading(cells, ".", counts)
    comma = _reading(cells, ",", counts) if cells.marked else point
    readings = {mark: reading for mark, reading in ((".", point), (",", comma)) if reading}
    two_ways = None
    if point and comma and point is not comma:
        differing = texts.filter(pc.not_equal(cells.numbers("."), cells.numbers(",")))
        two_ways = differing[0].as_py() if len(differing) else None
    dates = date_forms(texts) if filled else frozenset()
    return Survey(len(cells.written), filled, written, readings, two_ways, dates)


def _reading(cells: Cells, mark: str, counts: Floats | None) -> Reading | None:
    texts = cells.filled
    if len(texts) > 4 * MOST_WORDS:  # the first values nearly always rule out what is wrong
        start = texts[: 2 * MOST_WORDS]
        words = start.filter(numbers_in(start, mark, cells.hints.unit).is_null())
        if pc.count_distinct(words).as_py() > MOST_WORDS:
            return None
    parsed = cells.numbers(mark)
    wordy = pc.and_(parsed.is_null(), texts.is_valid())
    tally = Tally.of(texts.filter(wordy), None if counts is None else counts[wordy.to_numpy()])
    if len(tally.texts) > MOST_WORDS:
        return None
    numbers = (parsed.fill_null(0) if parsed.null_count else parsed).to_numpy()
    largest = max(numbers.max(initial=0), -numbers.min(initial=0))
    whole = bool(largest < EXACT and (numbers == np.rint(numbers)).all())
    long = largest >= EXACT and _any(texts, r"^[+-]?\d{16,}$")
    padded = whole and _any(texts.filter(pc.starts_with(texts, "0")), PADDED)
    with np.errstate(all="ignore"):
        total = (numbers if counts is None else numbers * counts).sum()
    at = -1 if cells.positions is None or not len(numbers) else cells.positions[-1].as_py()
    last = numbers[at] if at is not None and len(numbers) else 0.0
    return Reading(tally, whole, bool(long), padded, float(total), float(last))


def _any(texts: Texts, pattern: str) -> bool:
    return len(texts) > 0 and bool(pc.any(pc.match_substring_regex(texts, pattern)).as_py())
