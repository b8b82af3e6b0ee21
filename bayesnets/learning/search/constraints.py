"""What the user knows beforehand: required and forbidden arcs, tiers, and a limit on parents."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bayesnets.core.arrays import Flags
from bayesnets.core.errors import InvalidInput, TooLarge
from bayesnets.core.labels import Label, Matcher
from bayesnets.core.model import Parents, parents_first
from bayesnets.core.variable import Variable
from bayesnets.learning.search.options import Options
from bayesnets.learning.search.scorer import MOST_CELLS

MOST_PARENTS = MOST_CELLS.bit_length() - 2  # as many as fit in a table, with two states each
MOST_VARIABLES = 5000  # a search keeps a number for each pair


class Constraints(NamedTuple):
    """Both matrices are indexed [child, parent]. A required arc is allowed, and its reverse not."""

    allowed: Flags
    required: Flags
    most_parents: int


def constraints_for(variables: Sequence[Variable], options: Options) -> Constraints:
    """The constraints by position. Those that contradict each other are an error."""
    if len(variables) > MOST_VARIABLES:
        raise TooLarge(
            f"There are {len(variables):,} variables, and a search takes at most "
            f"{MOST_VARIABLES:,}. Pass fewer columns."
        )
    max_parents = options.max_parents
    names = Matcher([variable.name for variable in variables], "variable", "the data")
    allowed = ~np.eye(len(variables), dtype=bool)
    needed = np.zeros_like(allowed)
    for parent, child in options.forbidden:
        allowed[names.index(child), names.index(parent)] = False
    backwards = _against_tiers(options.tiers, names)
    for parent, child in (map(names.index, arc) for arc in options.required):
        if parent != child and (backwards[child, parent] or not allowed[child, parent]):
            why = "points to an earlier tier" if backwards[child, parent] else "is forbidden too"
            raise InvalidInput(
                f"The required arc {names.labels[parent]!r} -> {names.labels[child]!r} {why}. "
                "Drop one of the two constraints."
            )
        needed[child, parent] = True
    if needed.any():
        _check_required(variables, parents_of(needed), max_parents)
    most = MOST_PARENTS if max_parents is None else min(int(max_parents), MOST_PARENTS)
    return Constraints(allowed & ~backwards & ~needed.T, needed, most)


def parents_of(arcs: Flags) -> Parents:
    """The graph whose arcs are marked at [child, parent]."""
    parents: list[list[int]] = [[] for _ in range(len(arcs))]
    for cell in np.flatnonzero(arcs).tolist():
        parents[cell // len(arcs)].append(cell % len(arcs))
    return tuple(map(tuple, parents))


def _against_tiers(tiers: Sequence[Sequence[Label]], names: Matcher) -> Flags:
    """The arcs from a later tier to an earlier one. A variable in no tier is free."""
    levels = np.full(len(names.labels), np.nan)
    for level, tier in enumerate(tiers):
        for at in {names.index(name) for name in tier}:
            if levels[at] >= 0:
                raise InvalidInput(f"{names.labels[at]!r} is in two tiers. Put it in one.")
            levels[at] = level
    return levels[:, None] < levels


def _check_required(variables: Sequence[Variable], parents: Parents, most: int | None) -> None:
    names: list[Label] = [variable.name for variable in variables]
    parents_first(names, parents)
    for child, above in enumerate(parents):
        if most is not None and len(above) > most:
            raise InvalidInput(
                f"The required arcs give {names[child]!r} more parents than max_parents={most}. "
                "Raise the limit, or require fewer arcs."
            )
        cells = math.prod(variables[at].size for at in (*above, child))
        if cells > MOST_CELLS or len(above) > MOST_PARENTS:
            raise TooLarge(
                f"The required arcs give {names[child]!r} {len(above)} parents and a table of "
                f"{cells:,} cells. A search allows {MOST_PARENTS} and {MOST_CELLS:,}. "
                "Require fewer arcs."
            )
