"""Counting many tables that differ in their last variable only, as a search for parents does.

Each state has a bit set with one bit per row. With A = a b b a and X = x x y x, the rows of A=a are
1001 and those of X=x are 1101, so their AND has two bits: the count of (a, x). The rows of a cell
of the shared variables are found once, and then meet each last variable in turn.

Three shortcuts save most of that work. The count of a last state is what the others leave over, and
so are the counts of one whole cell. And a cell with few rows looks up their codes instead.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numba.extending import intrinsic
from numpy.typing import NDArray

from bayesnets.core.arrays import Codes, Floats, Ints
from bayesnets.core.compiled import inlined, kernel
from bayesnets.tabular.count import UNWEIGHTED, Coded, add_counts

Words: TypeAlias = NDArray[np.uint64]

MOST_STATES = 128
MOST_BYTES = 2**22  # for the bit sets of a variable, unless they take at most twice its codes
MOST_CELLS = 1024  # beyond this, finding each cell's rows takes longer than a histogram
BLOCK = 512  # words whose intersections stay in the fastest cache
WORDS_PER_LOOKUP = 4  # so many are intersected in the time that one row's code is looked up


class BitSets(NamedTuple):
    """Rows without blanks. State s of variable v is line `first[v] + s` of `bits` and `totals`.

    Variables with many states, and all those of weighted rows, have no lines. After the last
    variable comes a made-up one with a single state, which adds nothing to a table.
    """

    codes: Codes
    sizes: Ints
    weights: Floats
    first: Ints
    bits: Words
    totals: Ints


def bit_sets(data: Coded) -> BitSets:
    sizes = np.append(data.sizes, 1)
    most = min(MOST_STATES, max(32, 8 * MOST_BYTES // data.rows)) if data.weights is None else 0
    lines = sizes * (sizes <= most)
    first = np.append(0, lines.cumsum())
    bits = np.empty((first[-1], -(-data.rows // 64)), np.uint64)
    weights = UNWEIGHTED if data.weights is None else data.weights
    codes = np.ascontiguousarray(data.codes)
    rows = BitSets(codes, sizes, weights, first, bits, np.zeros(first[-1], np.int64))
    _pack(rows, np.zeros(bits.shape[1] * 8, np.uint64).view(np.uint8))
    return rows


@intrinsic
def _ones(typing_context: Any, word: Any) -> Any:
    """The number of set bits, as one instruction."""
    return word(word), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


@kernel
def _pack(rows: BitSets, matches: NDArray[np.uint8]) -> None:
    # Eight rows of bytes fold into one word at a time, so row 8 * k + j becomes bit 8 * j + k.
    words, stretches = rows.bits.shape[1], matches.view(np.uint64)
    for variable in range(len(rows.codes)):
        codes = rows.codes[variable]
        for line in range(rows.first[variable], rows.first[variable + 1]):
            state, bits, total = np.int16(line - rows.first[variable]), rows.bits[line], 0
            for row in range(len(codes)):
                matches[row] = codes[row] == state
            for word in range(words):
                packed = np.uint64(0)
                for k in range(8):
                    packed |= stretches[8 * word + k] << np.uint64(k)
                bits[word] = packed
                total += np.int64(_ones(packed))
            rows.totals[line] = total


@inlined
def _has_bits(rows: BitSets, variable: int) -> bool:
    return rows.first[variable + 1] > rows.first[variable]


@kernel
def count_with_each(rows: BitSets, shared: Ints, lasts: Ints, counts: Floats) -> None:
    """Fill `counts` with the flat table of the variables `shared` and x, for each x of `lasts`."""
    sizes = rows.sizes
    cells, skipped, by_bits = 1, 0, len(shared) > 0
    for variable in shared:
        cells *= sizes[variable]
        skipped = skipped * sizes[variable] + rows.codes[variable, 0]  # likely to be a full cell
        by_bits &= _has_bits(rows, variable)
    by_bits &= cells <= MOST_CELLS
    for at in range(len(counts)):
        counts[at] = 0.0
    if by_bits:
        _intersect(rows, shared, lasts, cells, skipped, counts)
    members, start = np.empty(len(shared) + 1, np.int64), 0
    for at in range(len(shared)):
        members[at] = shared[at]
    for last in lasts:
        size, real = sizes[last], last < len(rows.codes)
        if by_bits and _has_bits(rows, last):
            for state in range(size):
                left = float(rows.totals[rows.first[last] + state] if real else rows.codes.shape[1])
                for cell in range(cells):
                    left -= counts[start + cell * size + state]
                counts[start + skipped * size + state] = left
        else:
            members[-1] = last
            add_counts(
                rows.codes, sizes, rows.weights, members[: len(shared) + real], counts[start:]
            )
        start += cells * size


@kernel
def _intersect(
    rows: BitSets, shared: Ints, lasts: Ints, cells: int, skipped: int, counts: Floats
) -> None:
    """Visit the cells of the shared variables depth first, but for `skipped` and the empty ones."""
    sizes, first, bits = rows.sizes, rows.first, rows.bits
    masks = np.empty((len(shared), BLOCK), np.uint64)  # line d: the rows that match to depth d
    states = np.empty(len(shared), np.int64)
    listed = np.empty(64 * BLOCK, np.uint32)
    for begin in range(0, bits.shape[1], BLOCK):
        width = min(BLOCK, bits.shape[1] - begin)
        depth, states[0], cell = 0, -1, -1
        while depth >= 0:
            states[depth] += 1
            cell += 1
            size = sizes[shared[depth]]
            if states[depth] == size:
                cell, depth = cell // size - 1, depth - 1
                continue
            if depth == len(shared) - 1 and cell == skipped:
                continue
            line, mask = bits[first[shared[depth]] + states[depth], begin:], masks[depth]
            above, found = masks[depth - 1] if depth else line, 0
            for word in range(width):
                both = above[word] & line[word]
                mask[word] = both
                found += np.int64(_ones(both))
            if found and depth < len(shared) - 1:
                depth += 1
                states[depth], cell = -1, cell * sizes[shared[depth]] - 1
            elif found:
                _count_cell(rows, mask[:width], begin, found, listed, lasts, cell, cells, counts)


@inlined
def _count_cell(
    rows: BitSets,
    mask: Words,
    begin: int,
    found: int,
    listed: NDArray[np.uint32],
    lasts: Ints,
    cell: int,
    cells: int,
    counts: Floats,
) -> None:
    """Add the `found` rows of the mask, which starts at word `begin`, to a cell of each table."""
    sizes, first, bits, codes = rows.sizes, rows.first, rows.bits, rows.codes
    start, known, offset = 0, 0, np.uint64(begin)
    for last in lasts:
        size = sizes[last]
        at = start + cell * size
        start += cells * size
        if first[last + 1] == first[last]:
            continue
        if found * WORDS_PER_LOOKUP * (len(lasts) + 2) < (size - 1) * len(mask) * len(lasts):
            for word in range(0 if known else len(mask)):
                rest = mask[word]
                while rest:
                    bit = np.int64(_ones(~rest & (rest - np.uint64(1))))
                    listed[known] = 64 * (begin + word) + 8 * (bit & 7) + (bit >> 3)
                    known += 1
                    rest &= rest - np.uint64(1)
            for row in range(found):
                counts[np.uint64(at + codes[last, listed[row]])] += 1.0
        else:
            left = found
            for state in range(size - 1):
                line, both = np.uint64(first[last] + state), 0
                for word in range(len(mask)):
                    both += np.int64(_ones(mask[word] & bits[line, offset + np.uint64(word)]))
                counts[at + state] += both
                left -= both
            counts[at + size - 1] += left
