"""The names of the scores and of the baselines."""

from collections.abc import Mapping

import pandas as pd

METRIC_NAMES = {
    "accuracy": "accuracy",
    "balanced_accuracy": "balanced accuracy",
    "log_loss": "log-loss",
    "brier": "Brier score",
}
METRICS = tuple(METRIC_NAMES)
LOSSES = ("log_loss", "brier")  # less is better
COIN, MAJORITY = BASELINES = ("coin flip", "majority")


def score_text(score: float) -> str:
    return f"{score:.3f}"


def axis_title(metric: str) -> str:
    return f"{METRIC_NAMES[metric]} ({'lower' if metric in LOSSES else 'higher'} is better)"


def stacked(parts: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Same-shaped frames as the columns of one, with a row for each cell, in order."""
    columns = {name: part.stack(future_stack=True) for name, part in parts.items()}
    return pd.DataFrame(columns).reset_index()
