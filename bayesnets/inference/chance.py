"""Random numbers that depend only on where they are used.

A draw is a hash (SplitMix64's finaliser) of a seed, a stream and a position. So the same seed gives
the same sample however the rows are shared among threads.
"""

from typing import Any

import numpy as np

from bayesnets.core.checks import whole_number
from bayesnets.core.compiled import internal


def seed_from(seed: Any) -> int:
    """A seed for kernels, from whatever NumPy takes as one; None gives a fresh one."""
    if not (seed is None or isinstance(seed, np.random.Generator)):
        whole_number("seed", seed, 0)
    return int(np.random.default_rng(seed).integers(2**62))


@internal
def bits(seed: int, stream: int, position: int) -> np.uint64:
    mixed = np.uint64(seed) + np.uint64((stream << 40) + position) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return mixed ^ (mixed >> np.uint64(31))


@internal
def uniform(seed: int, stream: int, position: int) -> float:
    """From 0 up to but short of 1."""
    return np.int64(bits(seed, stream, position) >> np.uint64(11)) * 2.0**-53
