"""A conditional probability table, with how far to trust each cell."""

from dataclasses import dataclass

import pandas as pd

from bayesnets.core.labels import Label


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """Pr(event | row, column, given) for every row and column, as same-shaped DataFrames."""

    event: dict[Label, tuple[Label, ...]]
    given: dict[Label, str]
    rows: tuple[Label, ...]
    columns: tuple[Label, ...]
    probability: pd.DataFrame
    decision: pd.DataFrame
    fallback: pd.DataFrame
    lower: pd.DataFrame | None = None
    upper: pd.DataFrame | None = None
    support: pd.DataFrame | None = None
    level: float = 0.95
