"""One search from start to end: constraints, blanks, the method, and what to tell the user."""

import math
import time
from dataclasses import dataclass, replace

import numpy as np

from bayesnets.core.arrays import BLANK, Flags
from bayesnets.core.errors import InvalidInput
from bayesnets.core.model import Parents
from bayesnets.core.progress import progress
from bayesnets.learning.search.blanks import filled
from bayesnets.learning.search.climbing import hill_climb
from bayesnets.learning.search.clock import Clock
from bayesnets.learning.search.constraints import Constraints, constraints_for, parents_of
from bayesnets.learning.search.copies import with_copies_as_leaves
from bayesnets.learning.search.equivalence import in_column_order, reversible_arcs
from bayesnets.learning.search.options import Options
from bayesnets.learning.search.ordering import search_orderings
from bayesnets.learning.search.scorer import scorer_for
from bayesnets.learning.search.scores import as_score
from bayesnets.tabular.count import Coded


@dataclass(frozen=True)
class Found:
    parents: Parents
    reversible: set[tuple[int, int]]
    notes: tuple[str, ...] = ()


def find_graph(data: Coded, options: Options) -> Found:
    rules = constraints_for(data.variables, options)
    with progress("Searching for a graph", 1 if options.method == "orderings" else None) as advance:
        clock = Clock(deadline_of(options), advance)
        found = search(data, options, rules, np.random.default_rng(options.seed), clock)
    if not clock.ran_out:
        return found
    late = f"Stopped at time_limit={options.time_limit} s with the best graph so far."
    return replace(found, notes=(*found.notes, late))


def deadline_of(options: Options) -> float:
    return time.monotonic() + (options.time_limit or math.inf)


def search(
    data: Coded, options: Options, rules: Constraints, random: np.random.Generator, clock: Clock
) -> Found:
    if data.weights is not None and data.total < 2:
        raise InvalidInput(
            f"The weights add up to {data.total:.3g}, but a search takes them as frequencies. "
            "Scale them so that they add up to the number of rows observed."
        )
    notes: tuple[str, ...] = ()
    score, size = as_score(options.score, data.total), len(data.variables)
    if data.codes.min() == BLANK:
        data = filled(data, rules, random, clock)
        notes = ("Drew each blank from the rest of its row, to score all graphs on the same rows.",)
    arcs: Flags
    if options.method == "orderings":
        narrower = with_copies_as_leaves(data, rules)
        arcs = search_orderings(scorer_for(data, score, 4096 * size), narrower, random, clock)
    elif options.method == "hill-climbing":
        arcs = hill_climb(scorer_for(data, score, 2 * size**2), rules, clock)
    elif options.method == "chow-liu":
        from bayesnets.learning.search.tree import chow_liu

        arcs = chow_liu(data, rules, clock)
    else:
        from bayesnets.learning.search.borrowed import ges, pc

        if options.method == "pc":
            arcs = pc(data, options.significance, rules, clock)
        else:
            arcs = ges(data, score, rules, clock)
    parents = parents_of(arcs)
    if not score.k2:  # the one score under which equivalent graphs differ
        parents = in_column_order(parents, rules.allowed)
    return Found(parents, reversible_arcs(parents, rules.allowed), notes)
