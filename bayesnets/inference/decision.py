"""The one rule that turns probabilities into a decision."""

import numpy as np

from bayesnets.core.arrays import BLANK, Codes, Floats

TIE = 1e-12  # probabilities this close, relative to their size, differ only by rounding


def decide(probabilities: Floats, baseline: Floats) -> Codes:
    """Each row's most probable state, or BLANK for a row of NaN.

    Ties go to the state with the higher `baseline`, its probability without evidence, and then
    to the first.

    >>> decide(np.array([[0.5, 0.5], [0.9, 0.1], [np.nan, np.nan]]), np.array([0.3, 0.7])).tolist()
    [1, 0, -1]
    """
    columns = np.asfortranarray(probabilities).T
    enough = columns.max(axis=0) * (1 - TIE)
    decisions = np.full(len(probabilities), BLANK, np.int16)
    for state in np.argsort(-np.round(baseline, 12), kind="stable")[::-1].tolist():
        decisions += (np.int16(state) - decisions) * (columns[state] >= enough)
    return decisions
