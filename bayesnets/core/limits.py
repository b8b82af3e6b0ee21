"""Limits on size, checked before memory is taken."""

import math
from collections.abc import Iterable

from bayesnets.core.errors import TooLarge

MAX_STATES = 2**15 - 1  # a code has 16 bits
MAX_CELLS = 2**26  # in all the tables of one network, or in one answer
MAX_SAMPLED_CELLS = 2**32  # rows times variables
MAX_AXES = 60  # NumPy allows 64
MAX_MEMORY = 1e9  # bytes of working space for exact inference, unless `max_memory=` says more


def in_bytes(size: float) -> str:
    """A size for a message.

    >>> in_bytes(MAX_MEMORY), in_bytes(25_600)
    ('1 GB', '25.6 kB')
    """
    power = min(4, int(math.log10(max(size, 1))) // 3)
    return f"{size / 1000**power:,.4g} {('bytes', 'kB', 'MB', 'GB', 'TB')[power]}"


def check_cells(shapes: Iterable[tuple[int, ...]], what: str, remedy: str) -> None:
    """Refuse tables of these shapes if together they pass the limit."""
    cells = 0
    for shape in shapes:
        cells += math.prod(shape)
        if cells > MAX_CELLS:
            size = f"{cells:,}" if cells < 10**12 else f"10^{math.floor(math.log10(cells))}"
            raise TooLarge(
                f"{what} would have at least {size} cells, and the limit is {MAX_CELLS:,}. {remedy}"
            )
        if len(shape) > MAX_AXES:
            raise TooLarge(
                f"{what} would span {len(shape)} variables, and the limit is {MAX_AXES}. {remedy}"
            )
