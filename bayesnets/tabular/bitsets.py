"""Counting many tables that differ in their last variable only, as a search for parents does.

Each state has a bit set with one bit per row. With A = a b b a and X = x x y x, the rows of A=a are
1001 and those of X=x are 1101, so their AND has two bits: the count of (a, x). The rows of a cell
of the shared variables, its mask, are found once and then meet each last variable in turn.

Shortcuts save most of that work. The count of a last state is what the others leave over, and so
are the counts of one whole cell. A mask with few rows lists only its words that are not zero. And
where a table has many cells, or the rows have weights, a histogram of the codes is quicker.
"""

from typing import Any, NamedTuple, TypeAlias

import numba
import numpy as np
from numba.extending import intrinsic
from numpy.typing import NDArray

from bayesnets.core.arrays import Codes, Floats, Ints
from bayesnets.core.compiled import any_int, internal, kernel
from bayesnets.tabular.count import UNWEIGHTED, Coded

Words: TypeAlias = NDArray[np.uint64]
Positions: TypeAlias = NDArray[np.uint32]

MOST_SHARED = 22
MOST_STATES = 32  # beyond this, bit sets would take over twice the memory of the codes
MOST_CELLS = 512  # beyond so many intersections, a histogram wins
WORDS = 512  # in a block whose masks stay in the fastest cache
ROWS = 4096  # in a block whose cell numbers do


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
    masks: Words  # line d: the rows of a block that match the first d shared variables
    places: Positions  # line d: where the words of mask d belong, if it is a short list
    numbers: Positions  # working space


def bit_sets(data: Coded) -> BitSets:
    sizes = np.append(data.sizes, 1)
    first = np.append(0, np.cumsum(sizes * (sizes <= MOST_STATES) * (data.weights is None)))
    rows = BitSets(
        np.ascontiguousarray(data.codes),
        sizes,
        UNWEIGHTED if data.weights is None else data.weights,
        first,
        np.empty((first[-1], -(-data.rows // 64)), np.uint64),
        np.full(first[-1], data.rows),
        np.empty((MOST_SHARED + 1, WORDS), np.uint64),
        np.empty((MOST_SHARED + 1, WORDS), np.uint32),
        np.empty(ROWS, np.uint32),
    )
    rows.masks[0], rows.places[0] = 2**64 - 1, np.arange(WORDS)
    matches = np.zeros(8 * rows.bits.shape[1], np.uint64)
    _pack(rows.codes, first, rows.bits, rows.totals, matches.view(np.uint8), matches)
    return rows


@intrinsic
def _ones(typing_context: Any, word: Any) -> Any:
    """The number of set bits, as one instruction."""
    return numba.int64(word), lambda context, builder, signature, given: builder.ctpop(given[0])


@kernel
def _pack(
    codes: Codes, first: Ints, bits: Words, totals: Ints, matches: NDArray[np.uint8], eights: Words
) -> None:
    """`eights` is `matches` read eight bytes at a time, and eight of those fold into a word."""
    for variable in range(len(codes)):
        for line in range(first[variable], first[variable + 1]):
            state, column, total = np.int16(line - first[variable]), codes[variable], 0
            for row in range(len(column)):
                matches[row] = column[row] == state
            for word in range(bits.shape[1]):
                packed = np.uint64(0)
                for k in range(8):
                    packed |= eights[8 * word + k] << np.uint64(k)
                bits[line, word] = packed
                total += _ones(packed)
            totals[line] = total


@internal
def count_with_each(rows: BitSets, shared: Ints, lasts: Ints, counts: Floats) -> float:
    """Fill `counts` with the flat table of the variables `shared` and x, for each x of `lasts`.

    Gives the nanoseconds that this should take, roughly.
    """
    sizes, first = rows.sizes, rows.first
    cells, skipped, packed = any_int(1), any_int(0), len(shared) > 0
    for variable in shared:
        cells *= sizes[variable]
        skipped = skipped * sizes[variable] + rows.codes[variable, 0]  # likely to be a full cell
        packed &= first[variable + 1] > first[variable]
    widest = MOST_CELLS // cells + 1 if packed and cells <= MOST_CELLS else 0
    for at in range(len(counts)):
        counts[at] = 0.0
    work = _intersect(rows, shared, lasts, widest, cells, skipped, counts) if widest else 0.0
    start, unread = 0, 0
    for last in lasts:
        size, by_bits = sizes[last], _by_bits(rows, last, widest)
        for state in range(size if by_bits else 0):
            left = float(rows.totals[first[last] + state])
            for cell in range(cells):
                left -= counts[start + cell * size + state]
            counts[start + skipped * size + state] = left
        start, unread = start + cells * size, unread + (not by_bits)
    if unread:
        _read(rows, shared, lasts, widest, cells, counts)
        work += rows.codes.shape[1] * (1.2 * unread + 0.2 * len(shared))
    return work


@internal
def _by_bits(rows: BitSets, last: int, widest: int) -> bool:
    return 0 < rows.first[last + 1] - rows.first[last] <= widest


@internal
def _intersect(
    rows: BitSets, shared: Ints, lasts: Ints, widest: int, cells: int, skipped: int, counts: Floats
) -> float:
    """Visit the cells of the shared variables depth first, but for `skipped` and the empty ones."""
    sizes, first, bits, masks, places = rows.sizes, rows.first, rows.bits, rows.masks, rows.places
    states, lengths, work = rows.numbers, rows.numbers[MOST_SHARED:], 0.0
    for begin in range(0, bits.shape[1], WORDS):
        end = min(begin + WORDS, bits.shape[1])
        depth, above, states[0], lengths[0] = any_int(0), 0, 0, end - begin
        while depth >= 0:
            variable, state, inner = shared[depth], states[depth], depth + 1 < len(shared)
            cell = above * sizes[variable] + state
            states[depth] += 1
            if state == sizes[variable]:
                depth -= 1
                above //= sizes[shared[depth]]
            elif inner or cell != skipped:
                line = bits[first[variable] + state, begin:end]
                found, length = _narrow(masks, places, depth, lengths[depth], line)
                work += 30 + 0.8 * lengths[depth]
                if found and inner:
                    depth, above = depth + 1, cell
                    states[depth], lengths[depth] = 0, length
                elif found:
                    mask, where, start = masks[depth + 1, :length], places[depth + 1], 0
                    for last in lasts:
                        size, left = sizes[last], found
                        if _by_bits(rows, last, widest):
                            for other in range(size - 1):
                                met = _overlap(mask, where, bits[first[last] + other, begin:end])
                                counts[start + cell * size + other] += met
                                left -= met
                            counts[start + cell * size + size - 1] += left
                            work += (size - 1) * (15 + 0.4 * length)
                        start += cells * size
    return work


@internal
def _narrow(
    masks: Words, places: Positions, depth: int, length: int, line: Words
) -> tuple[int, int]:
    """Make the next mask from the rows of this one that are in `line`. Gives its rows and words."""
    old, new, where, found = masks[depth], masks[depth + 1], places[depth], 0
    if length == len(line):
        for word in range(len(line)):
            new[word] = both = old[word] & line[word]
            found += _ones(both)
        if found > len(line) // 2:
            return found, len(line)
        where, found = places[0], 0
    kept = np.uint64(0)
    for word in range(length):
        both = old[word] & line[where[word]]
        new[kept], places[depth + 1, kept] = both, where[word]
        kept += np.uint64(both != 0)
        found += _ones(both)
    return found, any_int(kept)


@internal
def _overlap(mask: Words, places: Positions, line: Words) -> int:
    met = 0
    if len(mask) == len(line):
        for word in range(len(mask)):
            met += _ones(mask[word] & line[word])
    else:
        for word in range(len(mask)):
            met += _ones(mask[word] & line[places[word]])
    return met


@internal
def _read(
    rows: BitSets, shared: Ints, lasts: Ints, widest: int, cells: int, counts: Floats
) -> None:
    """A histogram for each last variable that bit sets left, from cell numbers found once."""
    codes, sizes, numbers = rows.codes, rows.sizes, rows.numbers
    for begin in range(0, codes.shape[1], ROWS):
        width, weights = min(ROWS, codes.shape[1] - begin), rows.weights[begin:]
        for row in range(width):
            numbers[row] = 0
        for variable in shared:
            size, line = np.uint32(sizes[variable]), codes[variable, begin:]
            for row in range(width):
                numbers[row] = numbers[row] * size + np.uint16(line[row])
        start = 0
        for last in lasts:
            size, table, real = np.uint32(sizes[last]), counts[start:], last < len(codes)
            start += cells * sizes[last]
            if not _by_bits(rows, last, widest):
                line = codes[last if real else 0, begin:]
                for row in range(width):
                    cell = numbers[row] * size + np.uint16(line[row] if real else 0)
                    table[cell] += weights[row] if len(weights) else 1.0
