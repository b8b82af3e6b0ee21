"""The kinds of array that pass between layers.

Coded rows are a matrix with one line per variable and one column per row of the data, so that a
variable's codes lie side by side in memory. A code is a state's position, or BLANK.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Codes: TypeAlias = NDArray[np.int16]
Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
Records: TypeAlias = Any  # a structured array, whose fields kernels read as attributes
Flags: TypeAlias = NDArray[np.bool_]

BLANK = -1
