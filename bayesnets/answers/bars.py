"""Grouped bars of counts. They lie on their side, so that long labels need no slant."""

import itertools
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from bayesnets.answers import style
from bayesnets.answers.table import rows_text
from bayesnets.answers.text import share_text, shortened
from bayesnets.core.arrays import Floats
from bayesnets.core.files import PathLike

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_HATCHES = ("", "////", "....", "xxxx")  # for when the colours run out
MOST_STATES = len(style.PALETTE) * len(_HATCHES)


def grouped_bars(
    counts: pd.DataFrame,
    bounds: tuple[Floats, Floats],
    level: float,
    as_shares: bool,
    path: PathLike | None,
) -> "Figure":
    """A group for each row of `counts` and a bar for each column; `bounds` are of the shares."""
    groups, size = counts.shape
    cells = counts.to_numpy()
    totals = cells.sum(axis=1, keepdims=True)
    shares = cells / np.maximum(totals, 1e-300)
    lengths, lower, upper = (x * (totals > 0 if as_shares else totals) for x in (shares, *bounds))
    places = np.arange(groups)[:, None] * (size + 0.8) + np.arange(size)

    figure = style.new_figure(7.6, 1.4 + 0.21 * max(groups * (size + 0.8), size + 3))
    axes = figure.subplots()
    looks = itertools.product(_HATCHES, style.PALETTE)
    bars = [
        axes.barh(places[:, at], lengths[:, at], 0.92, color=color, hatch=hatch, edgecolor="white")
        for at, (hatch, color) in zip(range(size), looks, strict=False)
    ]
    axes.hlines(places.ravel(), lower.ravel(), upper.ravel(), style.INK, linewidth=1.1)
    look: dict[str, Any] = {"va": "center", "fontsize": 8.5, "color": style.INK}
    for at in np.ndindex(cells.shape):
        text = f"{rows_text(cells[at])} ({share_text(shares[at])})" if totals[at[0], 0] else "0"
        axes.annotate(text, (upper[at], places[at]), (4, 0), textcoords="offset points", **look)

    column, by = shortened(counts.columns.name), shortened(counts.index.name)
    axes.set_yticks(places.mean(axis=1), [shortened(label, 36) for label in counts.index])
    axes.set(ylim=(places.max() + 0.9, -0.9), xlim=(0, 1.2 * upper.max()))
    if as_shares:
        axes.set_xticks([tick for tick in axes.get_xticks() if tick <= min(1, 1.2 * upper.max())])
    else:
        axes.locator_params(axis="x", nbins=6, integer=bool(upper.max() >= 2))
    axes.xaxis.set_major_formatter("{x:.0%}" if as_shares else "{x:,.12g}")
    unit = "share of the group" if as_shares else "rows"
    axes.set_xlabel(f"{unit}; lines are {level * 100:g}% intervals for the split of each group")
    style.legend(axes, bars, [shortened(label, 24) for label in counts.columns])
    style.title(figure, f"{column} by {by}")
    return style.finished(figure, path)
