"""Whether a test table was copied in part from the training table.

If both come from one source, a test row is about as likely to occur among the training rows as a
training row is to have a twin there.
"""

import math

import numpy as np
import pandas as pd

from bayesnets.analysis.heldout.problem import Problem
from bayesnets.answers.evaluation import Overlap
from bayesnets.tabular.column import column_of
from bayesnets.tabular.count import row_groups
from bayesnets.tabular.frames import column_names
from bayesnets.tabular.screening import reason_to_leave_out


def overlap(problem: Problem) -> Overlap:
    """Rows are alike if their class and raw values are, identifiers apart."""
    train, test = problem.train, problem.test
    lines = [np.concatenate([train.coded.codes[0], test.coded.codes[0]])]
    names = column_names(test.frame)
    for name, series in train.frame.items():
        column = column_of(name, series)
        at = names.find(name)
        if at is not None and reason_to_leave_out(column, train.coded.weights) is None:
            other = column_of(name, test.frame.iloc[:, at])
            found = pd.Index(column.values, dtype=object).get_indexer(other.values.astype(object))
            codes = np.append(np.where(found < 0, len(column.values), found), -1)
            lines.append(np.concatenate([column.positions, codes[other.positions]]))
    every = np.array(lines)
    examples, kinds = row_groups(every, every.max(axis=1) + 1)
    trained, tested = (
        np.bincount(part, side.coded.weights, len(examples))
        for part, side in zip(np.split(kinds, [train.coded.rows]), (train, test), strict=True)
    )
    repeats = float(tested[trained > 0].sum() / tested.sum())
    twins = float(trained[trained > 1].sum() / trained.sum())
    return Overlap(repeats, twins, _far_more(repeats, tested.sum(), twins, trained.sum()))


def _far_more(repeats: float, tested: float, twins: float, trained: float) -> bool:
    """Half again the odds, and three standard errors. Twins come in pairs, so count for half."""
    both = (repeats * tested + twins * trained) / (tested + trained)
    error = math.sqrt(max(both * (1 - both), 0) * (1 / tested + 2 / trained))
    return repeats - twins > 3 * error and repeats * (1 - twins) > 1.5 * twins * (1 - repeats)
