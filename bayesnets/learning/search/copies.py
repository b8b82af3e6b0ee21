"""Columns that are one column under two sets of labels, such as a code and its name.

Any score ties between them, so a search would share out their arcs at random. Nothing is lost if
the later one only follows the earlier, and the graph is then far easier to read.
"""

import hashlib
from collections import defaultdict

import numpy as np
import pandas as pd

from bayesnets.core.arrays import Codes
from bayesnets.learning.search.constraints import Constraints
from bayesnets.tabular.count import Coded


def with_copies_as_leaves(data: Coded, rules: Constraints) -> Constraints:
    """A copy may be nobody's parent, unless the user's constraints tell the two apart."""
    alike = defaultdict(list)
    for at, line in enumerate(data.codes[:, :256]):  # by which of the first rows agree with another
        alike[data.variables[at].size, (line[1:] == line[:-1]).tobytes()].append(at)
    allowed = rules.allowed.copy()
    for group in alike.values():
        originals: dict[bytes, int] = {}
        for at in group if len(group) > 1 else ():
            first = originals.setdefault(_pattern(data.codes[at]), at)
            if first != at and _interchangeable(rules, first, at):
                allowed[:, at] = False
    return rules._replace(allowed=allowed)


def _pattern(line: Codes) -> bytes:
    """The same for any relabelling of the codes."""
    return hashlib.sha256(pd.factorize(line)[0].astype(np.int16)).digest()


def _interchangeable(rules: Constraints, first: int, second: int) -> bool:
    others = np.delete(np.arange(len(rules.allowed)), [first, second])
    same = all(
        (x[first, others] == x[second, others]).all() for x in (rules.allowed, rules.allowed.T)
    )
    required = rules.required[second].any() or rules.required[:, second].any()
    return bool(same and rules.allowed[second, first] and not required)
