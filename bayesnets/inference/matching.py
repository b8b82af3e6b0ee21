"""Which stored rows agree with each row of evidence.

The stored rows are sorted, so those that share their first few codes lie together. A known code
narrows the range by bisection, and a blank splits it into one range for each code.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bayesnets.core.arrays import BLANK, Codes, Floats, Ints
from bayesnets.core.compiled import any_int, internal, kernel, spans, thread_count, threaded
from bayesnets.inference.evidence import Evidence
from bayesnets.tabular.count import Coded, distinct, frequencies


def matching_weight(stored: Coded, query: Sequence[int], evidence: Evidence) -> Floats:
    """By cell of the query and row of evidence: the weight of the stored rows that agree.

    Soft evidence scales a stored row's weight by its likelihood.
    """
    rows, _, codes = _narrowed(stored, query, evidence)
    sizes = rows.sizes[len(codes) :]
    cells = np.ravel_multi_index(tuple(rows.codes[len(codes) :]), sizes) if query else 0
    return _search(rows, codes, np.full(rows.rows, cells, np.int64), math.prod(sizes))[0]


def heaviest_match(stored: Coded, evidence: Evidence) -> tuple[Codes, Floats]:
    """For each row of evidence, the heaviest stored row that agrees, and its weight or 0."""
    rows, columns, codes = _narrowed(stored, range(len(stored.variables)), evidence)
    best = _search(rows, codes, np.zeros(rows.rows, np.int64), 1)[1]
    whole = np.pad(rows.codes[len(columns) :], ((0, 0), (0, 1)))  # for -1, which means none
    return whole[:, best], np.append(frequencies(rows), 0.0)[best]


def _narrowed(
    stored: Coded, extra: Sequence[int], evidence: Evidence
) -> tuple[Coded, list[int], Codes]:
    """Distinct stored rows over the columns in which the evidence varies, and then `extra`."""
    weights = frequencies(stored)
    for at, likelihoods in evidence.soft.items():
        weights = weights * np.append(likelihoods, 0.0)[stored.codes[at]]
    low = evidence.codes.min(axis=1, initial=np.iinfo(np.int16).max)
    high = evidence.codes.max(axis=1, initial=BLANK)
    agree = weights > 0
    for line in np.flatnonzero((low == high) & (low != BLANK)).tolist():
        agree &= stored.codes[evidence.columns[line]] == low[line]
    lines = np.flatnonzero(low < high)
    lines = lines[np.argsort((evidence.codes == BLANK).sum(axis=1)[lines], kind="stable")]
    columns = [evidence.columns[line] for line in lines.tolist()]
    rows = replace(stored, weights=weights).take(agree).select([*columns, *extra])
    return distinct(rows), columns, evidence.codes[lines]


def _search(rows: Coded, codes: Codes, cells: Ints, count: int) -> tuple[Floats, Ints]:
    cases = codes.shape[1]
    sums, best = np.zeros((count, cases)), np.full(cases, -1)
    threads = thread_count(50 * codes.size)

    def work(span: tuple[int, int]) -> None:
        _walk(rows.codes, frequencies(rows), cells, codes, span, sums, best)

    threaded(work, spans(cases, max(threads, cases // 2**14)), threads)
    return sums, best


@kernel
def _walk(
    rows: Codes,
    weights: Floats,
    cells: Ints,
    codes: Codes,
    span: tuple[int, int],
    sums: Floats,
    best: Ints,
) -> None:
    for case in range(span[0], span[1]):
        pending = [(0, 0, len(weights))]
        while pending:
            depth, low, high = pending.pop()
            while low < high and depth < len(codes):
                code = codes[depth, case]
                if code >= 0:
                    low = _first_above(rows[depth], low, high, code - 1)
                end = _first_above(
                    rows[depth], low, high, any_int(code if code >= 0 else rows[depth, low])
                )
                if code < 0 and end < high:
                    pending.append((depth, end, high))
                depth, high = depth + 1, end
            for row in range(low, high):
                sums[cells[row], case] += weights[row]
                if best[case] < 0 or weights[row] > weights[best[case]]:
                    best[case] = row


@internal
def _first_above(line: Codes, low: int, high: int, code: int) -> int:
    while low < high:
        middle = (low + high) // 2
        low, high = (low, middle) if line[middle] > code else (middle + 1, high)
    return low
