"""One column counted within each value of another, as a picture."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import pandas as pd

from bayesnets.answers.bars import MOST_STATES, grouped_bars
from bayesnets.core.checks import share
from bayesnets.core.errors import TooLarge
from bayesnets.core.files import PathLike
from bayesnets.core.labels import Label
from bayesnets.core.notes import say
from bayesnets.inference.intervals import JEFFREYS, Beta
from bayesnets.learning.recipes import required
from bayesnets.tabular.count import blanks_as_states, count
from bayesnets.tabular.encode import encode
from bayesnets.tabular.frames import Data
from bayesnets.tabular.recode import state_index

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_BARS = 500


def plot_counts(
    data: Data,
    column: Label,
    by: Label,
    path: PathLike | None = None,
    *,
    shares: bool = False,
    weights: Any = None,
    bins: Mapping[Label, Any] | None = None,
    level: float = 0.95,
) -> "Figure":
    """Grouped bars: within each value of `by`, how many rows have each value of `column`.

    Each bar has its count, its share of the group and that share's interval. With `shares`, its
    length is the share too. Rows in which `by` is blank form a group of their own.

    >>> figure = bn.plot_counts(bn.datasets.titanic(), "Outcome", "Gender", "outcome.png")
    >>> [label.get_text() for label in figure.axes[0].texts]
    ['1,364 (79%)', '367 (21%)', '126 (27%)', '344 (73%)']
    """
    level = share("level", level)
    encoded = encode(data, required(column), [required(by)], weights=weights, bins=bins)
    coded = blanks_as_states(encoded.data)
    bars, groups = coded.variables
    if bars.size > MOST_STATES or bars.size * groups.size > MOST_BARS:
        raise TooLarge(
            f"That makes {groups.size:,} groups of {bars.size:,} bars, and a picture holds "
            f"{MOST_BARS} bars, {MOST_STATES} to a group. Merge values, or cut numbers with bins=."
        )
    say(*encoded.notes)
    hits = count(coded, [1, 0])
    rows = hits.sum(axis=1, keepdims=True)
    beta = Beta(hits + JEFFREYS, rows - hits + JEFFREYS, hits, rows - hits)
    bounds = beta.bounds(hits / rows.clip(1e-300), level)
    counts = pd.DataFrame(hits, state_index(groups), state_index(bars))
    return grouped_bars(counts, bounds, level, shares, path)
