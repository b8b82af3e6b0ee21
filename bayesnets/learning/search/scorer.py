"""Scoring the families that a search tries, each table counted once.

A table's term depends on its set of variables only, so A -> B and B -> A share the work. Terms are
remembered under the XOR of a random 64-bit key for each variable, in a table of fixed size where a
newcomer takes the place of whatever was there.
"""

from typing import NamedTuple

import numpy as np

from bayesnets.core.arrays import Floats, Ints
from bayesnets.core.compiled import kernel
from bayesnets.learning.search.clock import Clock
from bayesnets.learning.search.scores import Score, term
from bayesnets.tabular.bitsets import BitSets, bit_sets, count_with_each
from bayesnets.tabular.count import Coded

MOST_CELLS = 2**20  # in the table of one family
MOST_SLOTS = 2**23


class Scorer(NamedTuple):
    rows: BitSets
    score: Score
    tolerance: float  # a smaller gain may be rounding error
    keys: Ints
    known: Ints  # the key of the term in each slot
    terms: Floats
    counts: Floats  # working space
    lists: Ints  # working space
    work: Floats  # one number: roughly the nanoseconds spent, but the same on every machine


def scorer_for(data: Coded, score: Score, slots: int) -> Scorer:
    """A scorer for rows without blanks, which remembers about so many terms."""
    variables = len(data.variables)
    keys = np.random.PCG64(0).random_raw(variables + 1).view(np.int64)
    keys[-1] = 0  # the made-up variable leaves a set as it is
    slots = min(1 << slots.bit_length(), MOST_SLOTS)
    return Scorer(
        bit_sets(data),
        score,
        1e-9 + 1e-12 * data.total,
        keys,
        np.zeros(slots, np.int64),
        np.empty(slots),
        np.empty(MOST_CELLS),
        np.empty((3, variables + 1), np.int64),
        np.zeros(1),
    )


def pair_gains(scorer: Scorer, clock: Clock) -> Floats:
    """What each arc, at [child, parent], gains alone; -inf if it is too large or time ran out."""
    size = len(scorer.keys) - 1
    gains = np.full((size, size), -np.inf)
    for child in range(size):
        extras, scores = np.append(np.arange(child), size), np.empty(child + 1)
        score_additions(scorer, child, extras[:0], extras, -np.inf, scores)
        gains[child, :child] = gains[:child, child] = scores[:-1] - scores[-1]
        if not clock.running():
            break
    return gains


@kernel
def score_additions(
    scorer: Scorer, child: int, parents: Ints, extras: Ints, floor: float, scores: Floats
) -> None:
    """The child's score with these parents and one more, for each of `extras`.

    The number of variables, as an extra, stands for none. A family gets -inf, uncounted, if its
    table is too large or its penalty alone puts it below `floor`.
    """
    rows, score, keys, known, terms = (
        scorer.rows,
        scorer.score,
        scorer.keys,
        scorer.known,
        scorer.terms,
    )
    sizes, lists, slot_of = rows.sizes, scorer.lists, len(known) - 1
    key, cells = 1, 1
    for at in range(len(parents)):
        lists[0, at] = parents[at]
        key ^= keys[parents[at]]
        cells *= sizes[parents[at]]
    lists[0, len(parents)] = child
    for at in range(len(extras)):
        size = cells * sizes[extras[at]]
        hopeless = -score.penalty * size * (sizes[child] - 1) < floor
        scores[at] = -np.inf if hopeless or size * sizes[child] > MOST_CELLS else 0.0
    scorer.work[0] += 50 + 10 * len(extras)

    for with_child in range(2):
        sign, merged = (1.0, 1) if with_child else (-1.0, sizes[child])
        if with_child:
            key, cells = key ^ keys[child], cells * sizes[child]
        salted = key ^ (merged << 32) if score.k2 else key
        at = 0
        while at < len(extras):
            unknown = used = 0
            while at < len(extras):
                if scores[at] > -np.inf:
                    wanted = salted ^ keys[extras[at]]
                    if known[wanted & slot_of] == wanted:
                        scores[at] += sign * terms[wanted & slot_of]
                    elif used + cells * sizes[extras[at]] > MOST_CELLS:
                        break
                    else:
                        lists[1, unknown], lists[2, unknown] = extras[at], at
                        unknown, used = unknown + 1, used + cells * sizes[extras[at]]
                at += 1
            if unknown:
                shared = lists[0, : len(parents) + with_child]
                count_with_each(rows, shared, lists[1, :unknown], scorer.counts[:used])
                scorer.work[0] += used + rows.codes.shape[1] * min(used / 256, unknown)
                start = 0
                for found in range(unknown):
                    size, wanted = cells * sizes[lists[1, found]], salted ^ keys[lists[1, found]]
                    value = term(score, scorer.counts[start : start + size], float(size), merged)
                    known[wanted & slot_of], terms[wanted & slot_of] = wanted, value
                    scores[lists[2, found]] += sign * value
                    start += size
