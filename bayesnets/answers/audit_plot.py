"""The picture of an audit: three rankings on one scale, and the leak as columns are dropped."""

from typing import TYPE_CHECKING, Any

import pandas as pd

from bayesnets.answers import style
from bayesnets.answers.audit import METRIC, SHOWN, Audit
from bayesnets.answers.text import share_text, shortened
from bayesnets.core.files import PathLike

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def plot_audit(audit: Audit, path: PathLike | None) -> "Figure":
    columns, values = audit.columns.head(SHOWN), audit.values.head(SHOWN)
    pairs = audit.top_pairs(SHOWN)
    lines = [max(len(columns), len(values), 3), max(len(pairs), len(audit.drops), 3)]
    figure = style.new_figure(11.5, 2.4 + 0.25 * sum(lines))
    panels = figure.subplots(2, 2, height_ratios=lines)
    widest = max(columns["gain"].max(), *pairs["gain"], 0.01)

    names = [shortened(name) for name in columns["column"]]
    _bars(panels[0, 0], "Columns", columns, names, [f"{x:.3f}" for x in columns["gain"]])
    names = [f"{shortened(x.column, 16)} = {shortened(x.value, 20)}" for x in values.itertuples()]
    remarks = [
        f"{share_text(x.share)} {shortened(x.points_to, 12)}, n = {x.rows:,}"
        for x in values.itertuples()
    ]
    _bars(panels[0, 1], "Values", values, names, remarks)
    names = [f"{shortened(x.column, 16)} + {shortened(x.other, 16)}" for x in pairs.itertuples()]
    remarks = [f"{x.gain:.3f}" + ", only together" * x.only_together for x in pairs.itertuples()]
    title = "Pairs that beat either column" if len(pairs) else "No pair beats its better column"
    _bars(panels[1, 0], title, pairs.assign(leak=True), names, remarks)
    for axes, count in zip(panels.flat[:3], (lines[0], lines[0], lines[1]), strict=True):
        axes.set(xlim=(0, 1.5 * widest), ylim=(count - 0.4, -0.6))
    _falling(panels[1, 1], audit, lines[1])

    finding = "leaks" if audit.leak else "shows no leak"
    style.title(
        figure, f"{shortened(audit.protected)} {finding}; {audit.entropy:.2f} bits would tell all"
    )
    return style.finished(figure, path)


def _bars(axes: Any, title: str, frame: pd.DataFrame, names: list[str], remarks: list[str]) -> None:
    colors = [style.BLUE if leak else style.RULE for leak in frame["leak"]]
    bars = axes.barh(range(len(frame)), frame["gain"], 0.7, color=colors)
    axes.bar_label(bars, remarks, padding=4, fontsize=8.5, color=style.INK)
    axes.set_xlabel("bits about a held-out row" + "; grey could be chance" * (style.RULE in colors))
    _label(axes, title, names)


def _falling(axes: Any, audit: Audit, lines: int) -> None:
    drops = audit.drops
    colors = [style.BLUE if leak else style.MUTED for leak in drops["leak"]]
    axes.plot(drops[METRIC], drops.index, color=style.RULE, linewidth=1, zorder=1)
    axes.hlines(drops.index, drops["lower"], drops["upper"], colors, linewidth=2)
    axes.scatter(drops[METRIC], drops.index, 24, colors, zorder=3)
    for row, (score, upper) in enumerate(zip(drops[METRIC], drops["upper"], strict=True)):
        look = {"textcoords": "offset points", "va": "center", "fontsize": 8.5, "color": style.INK}
        axes.annotate(f"{score:.3f}", (upper, row), (7, 0), **look)
    axes.axvline(audit.guessing, color=style.MUTED, linestyle=":", linewidth=1)
    axes.set(xlim=(min(audit.guessing, drops["lower"].min()) - 0.03, 1), ylim=(lines - 0.4, -0.6))
    axes.set_xlabel("held-out balanced accuracy; dotted: guessing")
    gone = [shortened(name, 24) for name in drops["column"].iloc[1:]]
    names = [f"{'and' if at else 'without'} {name}" for at, name in enumerate(gone)]
    _label(axes, "Dropping the worst columns", ["all columns", *names])


def _label(axes: Any, title: str, names: list[str]) -> None:
    axes.set_yticks(range(len(names)), names)
    axes.set_title(title, loc="left", fontsize=10, color=style.INK)
