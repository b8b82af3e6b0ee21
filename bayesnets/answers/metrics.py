"""The names of the scores and of the baselines."""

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
