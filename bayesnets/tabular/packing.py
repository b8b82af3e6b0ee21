"""Several small tables counted as one, and then summed apart.

Adding a row to its cell is the slow step, and it costs no more in a table of (A, B, C) than in one
of (A, B). So (A, B) and (B, C) are counted together, in about half the time.
"""

import math
from collections.abc import Sequence

import numpy as np

from bayesnets.core.arrays import BLANK, Floats
from bayesnets.tabular.count import Coded, count_each

FEWEST_ROWS = 2**15  # with fewer, summing apart costs more than packing saves
PACK_CELLS = 2**12  # stays in the fastest cache
OPEN_PACKS = 8  # a family may join one of the last so many


def count_packed(data: Coded, families: Sequence[Sequence[int]]) -> list[Floats]:
    """What `count_each` gives, sooner."""
    if data.rows < FEWEST_ROWS:
        return count_each(data, families)
    # A blank would take its row from the whole pack, so such a variable is made too big to share.
    blanks = data.codes.min(axis=1) == BLANK
    room = np.where(blanks, PACK_CELLS + 1, np.maximum(data.sizes, 2)).tolist()
    packs: list[dict[int, None]] = []  # of variables, in order
    homes = []
    for family in families:
        members = dict.fromkeys(family)
        for home in range(max(0, len(packs) - OPEN_PACKS), len(packs)):
            if math.prod([room[at] for at in packs[home] | members]) <= PACK_CELLS:
                packs[home] |= members
                break
        else:
            home = len(packs)
            packs.append(members)
        homes.append(home)
    axes = [list(pack) for pack in packs]
    tables = count_each(data, axes)
    return [_summed(tables[at], axes[at], x) for at, x in zip(homes, families, strict=True)]


def _summed(table: Floats, axes: list[int], family: Sequence[int]) -> Floats:
    ours = [axes.index(member) for member in family]
    table = table.transpose([*ours, *(at for at in range(len(axes)) if at not in ours)])
    summed: Floats = table.reshape(*table.shape[: len(ours)], -1).sum(axis=-1)
    return np.ascontiguousarray(summed)
