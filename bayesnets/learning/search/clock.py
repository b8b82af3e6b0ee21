"""When a search must stop, and how it shows its progress.

Compiled code cannot be interrupted, so kernels work in short slices and keep their state in arrays.
Between slices Python sees Ctrl-C and looks at the clock. Where slices end never affects a result.
"""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass

SLICE = 2e7  # in the scorer's units of work: about a fiftieth of a second


@dataclass
class Clock:
    """`advance` takes the share of the search that was just done."""

    deadline: float = math.inf
    advance: Callable[[float], None] = lambda share: None
    ran_out: bool = False

    def running(self, share: float = 0.0, reserve: float = 0.0) -> bool:
        """Report progress, and say whether more than `reserve` seconds are left."""
        self.advance(share)
        late = time.monotonic() + reserve > self.deadline
        self.ran_out |= late
        return not late
