"""Why an answer is what it is: Bayes' rule term by term, and each value's share of the log odds."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from bayesnets.answers.explanation import Explanation
from bayesnets.api.asking import Asker
from bayesnets.core.arrays import BLANK, Codes, Floats
from bayesnets.core.errors import ImpossibleEvidence, InvalidInput
from bayesnets.core.labels import plain
from bayesnets.core.notes import say
from bayesnets.core.variable import Variable
from bayesnets.inference.decision import decide
from bayesnets.inference.engine import Engine
from bayesnets.inference.evidence import Evidence, nothing_known
from bayesnets.tabular.recode import recode

# For rows that give these variables these codes: the log of each target state's score.
LogScores = Callable[[Sequence[int], Codes], Floats]


def bayes_terms(asker: Asker, engine: Engine, at: int, evidence: Evidence) -> pd.DataFrame:
    prior, posterior = (engine.posterior([at], x)[0] for x in (nothing_known(), evidence))
    if np.isnan(posterior[0]):
        asker.account_for_nan(engine, evidence)
    product = posterior * np.exp(engine.log_likelihood(evidence)[0])
    with np.errstate(invalid="ignore"):
        terms = {"prior": prior, "likelihood": product / prior, "product": product}
    return pd.DataFrame({**terms, "posterior": posterior}, asker.index(at))


def log_joint(engine: Engine, target: int, size: int) -> LogScores:
    """The logs stay exact where a posterior would round to 0 or 1."""

    def scores(columns: Sequence[int], codes: Codes) -> Floats:
        states = np.tile(np.arange(size, dtype=np.int16), codes.shape[1])
        lines = np.vstack([np.repeat(codes, size, axis=1), states])
        return engine.log_likelihood(Evidence([*columns, target], lines)).reshape(-1, size)

    return scores


def explain_row(
    variables: Sequence[Variable], target: int, row: Any, log_scores: LogScores
) -> Explanation:
    """A value's contribution is how far the log odds fall when it alone is blanked.

    Where other values settle the answer without it, it is how far that value alone moves them.
    """
    frame, goal = _one_row(row), variables[target]
    if goal.size < 2:
        raise InvalidInput(f"{goal.name!r} has one state, so there are no odds to explain.")
    found = recode(frame, variables, skip=[target])
    say(*found.notes)
    lines = np.flatnonzero(found.codes[:, 0] != BLANK)
    columns, codes = [found.present[line] for line in lines], found.codes[lines]
    whole, before = (log_scores(columns, x)[0] for x in (codes, np.full_like(codes, BLANK)))
    if not whole.max() > -np.inf:
        raise ImpossibleEvidence(
            "The model calls this row impossible or leaves it undefined. Fit with a prior."
        )
    chances, baseline = (np.exp(x - np.logaddexp.reduce(x)) for x in (whole, before))
    answer = int(decide(chances[None], baseline)[0])
    rival = max((at for at in range(goal.size) if at != answer), key=whole.__getitem__)

    def odds(scores: Floats) -> Any:
        return scores[..., answer] - scores[..., rival]

    own, blank = np.eye(len(lines), dtype=np.bool_), np.int16(BLANK)
    with np.errstate(invalid="ignore"):
        shares = odds(whole) - odds(log_scores(columns, np.where(own, blank, codes)))
        if np.isnan(shares).any():
            alone = odds(log_scores(columns, np.where(own, codes, blank))) - odds(before)
            shares = np.where(np.isnan(shares), np.nan_to_num(alone, posinf=np.inf), shares)
    names = [variables[at].name for at in columns]
    values = [plain(frame.iat[0, found.columns[line]]) for line in lines]
    contributions = pd.Series(shares, pd.Index(names, tupleize_cols=False), name="log odds")
    return Explanation(
        target=goal.name,
        answer=goal.states[answer],
        rival=goal.states[rival],
        prior=float(odds(before)),
        contributions=contributions.sort_values(key=np.abs, ascending=False, kind="stable"),
        values=dict(zip(names, values, strict=True)),
        log_odds=float(odds(whole)),
        probability=float(chances[answer]),
    )


def _one_row(row: Any) -> pd.DataFrame:
    if not isinstance(row, pd.DataFrame) and hasattr(row, "items"):
        row = pd.DataFrame([dict(row.items())])
    if not isinstance(row, pd.DataFrame) or len(row) != 1:
        raise InvalidInput("explain takes one row: a dict, a Series or a DataFrame of one row.")
    return row
