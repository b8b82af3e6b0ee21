"""Expectation-maximisation, for blanks in variables that have children.

Each round fills the blanks with their expected values under the current tables, and estimates the
tables again from those counts. That never lowers the objective: the log likelihood of what was
seen, plus each entry's logarithm times its pseudo-count. It is right if whether a cell is blank
depends only on what was seen.
"""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import TypeAlias

import numpy as np

from bayesnets.core.arrays import Floats
from bayesnets.core.errors import TooLarge
from bayesnets.core.model import Family, Model
from bayesnets.core.priors import DEFAULT_PRIOR
from bayesnets.core.progress import progress
from bayesnets.inference.evidence import Evidence
from bayesnets.inference.exact import ExactEngine
from bayesnets.tabular.count import Coded, distinct, frequencies
from bayesnets.tabular.rows import Rows, added

Expectation: TypeAlias = Callable[[Model], tuple[list[Floats], float]]

TOLERANCE = 1e-8  # a round that gains less than this for each row is the last
MOST_ROUNDS = 1000


def expected_counts(model: Model, data: Coded) -> tuple[list[Floats], float]:
    """Each family's expected counts, and the rows' log likelihood. Both add over chunks."""
    engine, weights = ExactEngine.of(model), frequencies(data)
    try:
        counts, logs = engine.expected_counts(Evidence(range(len(data.codes)), data.codes), weights)
    except TooLarge:
        raise TooLarge(
            "Some rows have so many blanks that summing over them would not fit in memory. "
            "Use a sparser graph, or leave out the columns or rows with the most blanks."
        ) from None
    return engine.tables_in(counts), float(logs[weights > 0] @ weights[weights > 0])


def expectation_maximisation(start: Model, data: Coded | Rows) -> tuple[Model, tuple[str, ...]]:
    """From a model fitted to the available cases."""
    rows = Rows.of(data)
    kinds = rows.parts.map(distinct).kept(lambda part: part.codes.nbytes + 8 * part.rows)

    def expectation(model: Model) -> tuple[list[Floats], float]:
        each = kinds.map(partial(expected_counts, model))
        return each.merged(lambda a, b: (added(a[0], b[0]), a[1] + b[1]))

    return converge(start, expectation, rows.total)


def converge(start: Model, expectation: Expectation, rows: float) -> tuple[Model, tuple[str, ...]]:
    last = -np.inf
    with progress("Filling in blanks by EM") as advance:
        for model, objective in itertools.islice(rounds(start, expectation), MOST_ROUNDS):
            gain, last = abs(objective - last), objective
            if gain <= TOLERANCE * rows:
                return model, ()
            advance(1)
    return model, (
        f"EM did not converge in {MOST_ROUNDS:,} rounds; the last gained {gain:.2g} in log "
        "likelihood. The data says little about some tables: use a sparser graph or more prior.",
    )


def rounds(start: Model, expectation: Expectation) -> Iterator[tuple[Model, float]]:
    """Each round's model, and the objective at the tables that the round began with."""
    assert start.prior is not None
    tables = _first_tables(start)
    while True:
        counts, objective = expectation(_with_tables(start, tables))
        estimates = []
        for child, above, cells, table in zip(
            start.variables, start.parents, counts, tables, strict=True
        ):
            pseudo = start.prior.pseudo_counts(cells, child, [start.variables[at] for at in above])
            objective += float((pseudo * np.log(np.maximum(table, 1e-300))).sum())
            with np.errstate(invalid="ignore"):
                estimates.append((cells + pseudo) / (cells + pseudo).sum(axis=-1, keepdims=True))
        yield _with_tables(start, estimates), objective
        tables = [np.where(np.isnan(table), 1 / table.shape[-1], table) for table in estimates]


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


def _with_tables(model: Model, tables: list[Floats]) -> Model:
    pairs = zip(model.families, tables, strict=True)
    families = tuple(Family(family.parents, table, family.counts) for family, table in pairs)
    return replace(model, families=families, by_em=True)
