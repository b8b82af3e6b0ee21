"""A table of decisions as a sentence: a few exceptions, and what holds otherwise.

Each exception starts as one cell and grows while it takes in no cell that is decided differently:
first by dropping whole variables, then by allowing more states of the others.
"""

import numpy as np
import pandas as pd

from bayesnets.core.arrays import Flags, Ints
from bayesnets.core.labels import Label, printable

MOST_CLAUSES = 20


def in_words(cells: pd.DataFrame, decisions: pd.Series) -> str:
    """`cells` has a row for each cell and a column for each variable. No data: no decision."""
    chosen, labels = pd.factorize(decisions)
    if not len(labels):
        return "No cell has data, so there is no rule."
    axes = {name: pd.factorize(column) for name, column in cells.items()}
    lines = [codes for codes, _ in axes.values()]
    usual = int(np.bincount(chosen[chosen >= 0]).argmax())
    left = (chosen >= 0) & (chosen != usual)
    clauses: dict[int, list[str]] = {}
    while left.any():
        if sum(map(len, clauses.values())) == MOST_CLAUSES:
            return f"The rule would take more than {MOST_CLAUSES} clauses. Read the table instead."
        seed = int(left.argmax())
        allowed = _grown(lines, seed, chosen)
        left &= ~_inside(lines, allowed, len(chosen))
        parts = zip(axes.items(), allowed, strict=True)
        words = (_condition(name, states, kept) for (name, (_, states)), kept in parts)
        clauses.setdefault(int(chosen[seed]), []).append(" and ".join(filter(None, words)))
    said = [f"{printable(labels[at])} if {', or if '.join(x)}" for at, x in clauses.items()]
    rest = f"{'otherwise' if said else 'always'} {printable(labels[usual])}"
    scope = "Where there is data, predict" if (chosen < 0).any() else "Predict"
    return f"{scope} {'; '.join([*said, rest])}."


def _grown(lines: list[Ints], seed: int, chosen: Ints) -> list[Flags]:
    """For each variable, the states that the clause allows."""
    same = chosen == chosen[seed]
    against = ~same & (chosen >= 0)
    allowed = [np.arange(line.max() + 1) == line[seed] for line in lines]
    for whole in (True, False):
        for at, line in enumerate(lines):
            freed = [*allowed[:at], np.ones_like(allowed[at]), *allowed[at + 1 :]]
            inside = _inside(lines, freed, len(chosen))
            gained, spoiled = (np.bincount(line, inside & x) > 0 for x in (same, against))
            if not spoiled.any():
                allowed = freed
            elif not whole:
                allowed[at] = gained & ~spoiled
    return allowed


def _inside(lines: list[Ints], allowed: list[Flags], cells: int) -> Flags:
    inside = np.ones(cells, bool)
    for line, kept in zip(lines, allowed, strict=True):
        inside &= kept[line]
    return inside


def _condition(name: Label, states: pd.Index, kept: Flags) -> str:
    if kept.all():
        return ""
    if kept.sum() > 2 and (~kept).sum() == 1:
        return f"{printable(name)} is not {printable(states[~kept][0])}"
    return f"{printable(name)} is {' or '.join(map(printable, states[kept]))}"
