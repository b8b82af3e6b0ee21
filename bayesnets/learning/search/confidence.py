"""How often a search finds each arc again in resampled rows (Friedman, Goldszmidt, Wyner, 1999)."""

import math
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from bayesnets.core.compiled import thread_count
from bayesnets.core.errors import InvalidInput
from bayesnets.core.progress import progress
from bayesnets.learning.search.clock import Clock
from bayesnets.learning.search.constraints import constraints_for
from bayesnets.learning.search.options import Options
from bayesnets.learning.search.run import Found, deadline_of, search
from bayesnets.tabular.count import Coded


@dataclass(frozen=True)
class Link:
    parent: int
    child: int
    frequency: float
    direction: float


def bootstrap(data: Coded, options: Options, resamples: int) -> tuple[list[Link], tuple[str, ...]]:
    """The pairs that were ever linked, strongest first, and notes for the user."""
    rules, clock = constraints_for(data.variables, options), Clock(deadline_of(options))

    def one(seed: np.random.SeedSequence) -> Found | None:
        random = np.random.default_rng(seed)
        found = search(_resampled(data, random), options, rules, random, clock)
        return None if clock.ran_out else found

    graphs: list[Found] = []
    threads = 1 if options.method in ("pc", "ges") else thread_count(data.codes.size * resamples)
    with progress("Resampling", resamples) as advance, ThreadPoolExecutor(threads) as pool:
        try:
            searches = pool.map(one, np.random.SeedSequence(options.seed).spawn(resamples))
            while found := next(searches, None):
                graphs.append(found)
                advance(1)
        finally:  # on Ctrl-C too, the searches under way must end
            clock.deadline = -math.inf
            pool.shutdown(cancel_futures=True)
    if not graphs:
        raise InvalidInput(
            f"No resample was done within time_limit={options.time_limit} s. "
            "Raise it, or use method='hill-climbing'."
        )
    late = f"Stopped at time_limit={options.time_limit} s, after {len(graphs)} of the resamples."
    return _links(graphs), (*graphs[0].notes, *([late] if len(graphs) < resamples else []))


def _resampled(data: Coded, random: np.random.Generator) -> Coded:
    if data.weights is None:
        return data.take(np.sort(random.integers(data.rows, size=data.rows)))
    draws = max(1, min(round(data.total), 2**62))
    weights = random.multinomial(draws, data.weights / data.total) * (data.total / draws)
    return Coded(data.variables, data.codes, weights.astype(np.float64))


def _links(graphs: list[Found]) -> list[Link]:
    halves: Counter[tuple[int, int]] = Counter()  # a reversible arc gives each direction one half
    for found in graphs:
        for b, above in enumerate(found.parents):
            for a in above:
                halves.update([(a, b), (b, a) if (a, b) in found.reversible else (a, b)])
    links = [
        Link(a, b, (ahead + halves[b, a]) / (2 * len(graphs)), ahead / (ahead + halves[b, a]))
        for (a, b), ahead in sorted(halves.items())
        if (ahead, b) > (halves[b, a], a)
    ]
    return sorted(links, key=lambda link: -link.frequency)
