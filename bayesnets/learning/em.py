"""Expectation-maximisation, for blanks in variables that have children.

Each round fills the blanks with their expected values under the current tables, and estimates the
tables again from those counts. That never lowers the objective: the log likelihood of what was
seen, plus each entry's logarithm times its pseudo-count. It is right if whether a cell is blank
depends only on what was seen.

Near the top, rounds take ever smaller steps in much the same direction. So after two of them we
leap to where they are heading, and stay there if the objective is higher (Varadhan and Roland's
SQUAREM, 2008). All tables are handled as one flat array, laid out as the engine has them.
"""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from bayesnets.core.arrays import BLANK, Floats, Ints
from bayesnets.core.errors import TooLarge
from bayesnets.core.model import Family, Model, families_of
from bayesnets.core.priors import DEFAULT_PRIOR
from bayesnets.core.progress import progress
from bayesnets.inference.evidence import Evidence
from bayesnets.inference.exact import ExactEngine
from bayesnets.tabular.count import Coded, count_each, distinct, frequencies
from bayesnets.tabular.parts import Parts
from bayesnets.tabular.rows import Rows, added

TOLERANCE = 1e-8  # a round that gains less than this for each row is the last
MOST_ROUNDS = 1000
RESIDUE = 1e-6  # of the largest count, or of 10,000 if that is less
LEAST = 1e-100  # keeps an entry that underflows from making rows impossible


class Round(NamedTuple):
    """The values that a round began with, the objective there, and the counts that it made."""

    values: Floats
    objective: float
    cells: Floats  # expected counts and pseudo-counts


def expectation_maximisation(start: Model, rows: Rows) -> tuple[Model, tuple[str, ...]]:
    """From a model fitted to the available cases."""
    fitting = Fitting.of(start, rows)
    rounds = itertools.islice(fitting.rounds(), MOST_ROUNDS)
    with progress("Filling in blanks by EM") as advance:
        for first, second in zip(rounds, rounds, strict=True):  # a leap comes between pairs
            if (gain := abs(second.objective - first.objective)) <= TOLERANCE * rows.total:
                return fitting.model(second), ()
            advance(2)
    return fitting.model(second), (
        f"EM did not converge in {MOST_ROUNDS:,} rounds; the last gained {gain:.2g} in log "
        "likelihood. The data says little about some tables: use a sparser graph or more prior.",
    )


@dataclass(frozen=True, eq=False)
class Fitting:
    """Only the kinds of row `with_blanks` need inference. The rest is `settled` from the start.

    That is the counts of the rows without blanks, and the pseudo-counts. A prior that learns from
    the counts gets those that were seen, not its own guesses, so the objective stays the same.
    """

    engine: ExactEngine
    with_blanks: Parts[Coded]
    settled: Floats

    @classmethod
    def of(cls, start: Model, rows: Rows) -> "Fitting":
        kinds = rows.parts.map(_with_blanks).kept(lambda part: part.codes.nbytes + 8 * part.rows)
        theirs = kinds.map(partial(count_each, families=families_of(start.parents))).merged(added)
        engine = ExactEngine.of(start, _first_tables(start))
        settled = np.zeros(len(engine.values))
        tables = zip(engine.tables_in(settled), start.families, theirs, strict=True)
        for child, (out, family, some) in zip(start.variables, tables, strict=True):
            assert family.counts is not None and start.prior is not None
            parents = [start.variables[at] for at in family.parents]
            pseudo = start.prior.pseudo_counts(family.counts, child, parents)
            out[...] = (family.counts - some).clip(0) + pseudo
        return cls(engine, kinds, settled)

    def rounds(self) -> Iterator[Round]:
        """Those that count: a leap that lands lower is left out."""
        first, reach = self.round(self.engine.values), 4.0
        while True:
            yield first
            yield (second := self.round(self._normalised(first.cells)))
            third = self._normalised(second.cells)
            goal, length = _leap(first.values, second.values, third, reach)
            first = self.round(self._normalised(goal))
            if length > 1 and not first.objective >= second.objective:
                first, reach = self.round(third), max(1.0, length / 4)
            elif length == reach:
                reach *= 4

    def round(self, values: Floats) -> Round:
        expected = partial(_expected_counts, self.engine.with_values(values))
        counts, likelihood = self.with_blanks.map(expected).merged(_summed)
        objective = likelihood + float((self.settled * np.log(values)).sum())
        return Round(values, objective, counts + self.settled)

    def model(self, last: Round) -> Model:
        start, families, every = self.engine.model, [], self._without_residue(last.cells)
        for family, cells in zip(start.families, self.engine.tables_in(every), strict=True):
            with np.errstate(invalid="ignore"):
                table = np.ascontiguousarray(cells / cells.sum(axis=-1, keepdims=True))
            families.append(Family(family.parents, table, family.counts))
        return replace(start, families=tuple(families), by_em=True)

    def _without_residue(self, cells: Floats) -> Floats:
        """Without a prior, a cell that no row needs only fades. Make it the zero that it tends to.

        Else the rows below it, which have no data, would be estimated from what is left of it. One
        more round restores any cell that some row does need, and makes the tables agree.
        """
        fading = (self.settled == 0) & (cells < RESIDUE * min(cells.max(), 1e4))
        if not cells[fading & (np.bincount(self._rows)[self._rows] > 1)].any():
            return cells
        cells = self.round(self._normalised(np.where(fading, 0, cells))).cells
        return np.where(cells < LEAST**0.5, 0, cells)

    def _normalised(self, cells: Floats) -> Floats:
        """A row without any count becomes even. What is no table's entry stays 1."""
        cells = cells + LEAST
        return np.maximum(cells / np.bincount(self._rows, cells)[self._rows], LEAST)

    @cached_property
    def _rows(self) -> Ints:
        return self.engine.table_rows()


def _leap(first: Floats, second: Floats, third: Floats, reach: float) -> tuple[Floats, float]:
    """Where three rounds are heading, and how many steps on that is. One step gives the third."""
    step, bend = second - first, third - 2 * second + first
    ratio = np.square(step).sum() / max(np.square(bend).sum(), LEAST)
    # In whole notches, so that how the counts were added up cannot change the path.
    length = min(2 ** (np.floor(2 * np.log2(max(ratio, 1))) / 4), reach)
    return np.maximum(first + 2 * length * step + length**2 * bend, third / 100), length


def _with_blanks(data: Coded) -> Coded:
    return distinct(data.take((data.codes.min(axis=0) == BLANK) & (frequencies(data) > 0)))


def _expected_counts(engine: ExactEngine, data: Coded) -> tuple[Floats, float]:
    """With the rows' log likelihood. Both add over parts."""
    weights = frequencies(data)
    try:
        counts, logs = engine.expected_counts(Evidence(range(len(data.codes)), data.codes), weights)
    except TooLarge:
        raise TooLarge(
            "Some rows have so many blanks that summing over them would not fit in memory. "
            "Use a sparser graph, or leave out the columns or rows with the most blanks."
        ) from None
    return counts, float((logs * weights).sum())


def _summed(a: tuple[Floats, float], b: tuple[Floats, float]) -> tuple[Floats, float]:
    return a[0] + b[0], a[1] + b[1]


def _first_tables(model: Model) -> list[Floats]:
    """The available cases, smoothed: EM could never move an entry away from zero.

    A family that was never seen whole starts from seeded noise, as even tables would stay even.
    """
    random, tables = np.random.default_rng(0), []
    for child, family in zip(model.variables, model.families, strict=True):
        assert family.counts is not None
        counts = family.counts if family.counts.any() else 10 * random.random(family.counts.shape)
        tables.append(DEFAULT_PRIOR.estimate(counts, child, ()))
    return tables
