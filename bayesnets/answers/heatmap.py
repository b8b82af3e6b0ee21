"""Tables as annotated heat maps, with the grouped headers of their prints. Sizes are in points."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.collections import LineCollection, PatchCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Rectangle

from bayesnets.answers import style
from bayesnets.answers.canvas import MARGIN, Canvas, legend_height
from bayesnets.answers.figure import text_length
from bayesnets.answers.grid import Axis, Span
from bayesnets.answers.table import Table, cell_of, headed, probability_notes
from bayesnets.answers.text import shortened
from bayesnets.core.files import PathLike
from bayesnets.core.labels import Label

_DETAILED, _NUMBERED = 100, 600  # the most cells that show their details, and their probability
_FONT, _LINE, _BAR = 9.5, 20, 56  # a header's size and its line's height; the colour bar's room
_NO_DATA = "#e4ded3"  # warm, so that it cannot pass for a shade of the scale
_OUTLINE: Any = {"facecolor": "none", "edgecolor": style.ORANGE, "linewidth": 2.6}
_DIAMOND: Any = {"marker": "D", "ms": 5.5, "mfc": style.RED, "mec": "white", "mew": 0.8, "ls": ""}


@dataclass(frozen=True)
class _Plan:
    """The measures of one panel. `margins` and `lifts` are the room for each level's headers."""

    rows: Axis
    columns: Axis
    cell: tuple[float, float]
    margins: list[float]
    lifts: list[float]

    @property
    def size(self) -> tuple[float, float]:
        return self.cell[0] * len(self.columns.keys), self.cell[1] * len(self.rows.keys)

    @property
    def left(self) -> float:
        return max(sum(self.margins), *(_length(name) + 10 for name in self.columns.names))

    @property
    def top(self) -> float:
        return sum(self.lifts) + (12 if self.rows.names and self.columns.names[-1] else 0)


def heat_maps(
    tables: Mapping[Label, Table], path: PathLike | None, differs: Any = False, apart: Any = False
) -> Figure:
    """Same-shaped tables on one colour scale. The two masks say which cells to mark."""
    first = next(iter(tables.values()))
    plan = _planned(list(tables.values()))
    naming = 26 if len(tables) > 1 else 0
    panel = (plan.left + plan.size[0] + 22, naming + plan.top + plan.size[1] + 14)
    across = max(1, min(len(tables), int(1400 // panel[0])))
    body = (panel[0] * across + _BAR - 22, panel[1] * math.ceil(len(tables) / across))
    question = shortened(first.title, 240)
    width = max(body[0], 340, min(text_length(question, 13, bold=True), 600)) + 2 * MARGIN
    title = _filled(question.split(" "), " ", width, 13, bold=True)
    told = probability_notes(tables.values()) if first.probability.size <= _DETAILED else []
    notes = _filled(told, "    ", width, 8)
    keys: dict[str, Any] = {"decisions differ": Patch(**_OUTLINE)} if np.any(differs) else {}
    keys |= {"intervals do not overlap": Line2D([], [], **_DIAMOND)} if np.any(apart) else {}
    if first.probability.size > _NUMBERED and any(
        t.fallback.any(axis=None) for t in tables.values()
    ):
        keys["no data"] = Patch(color=_NO_DATA)

    top = MARGIN + 18 * len(title) + 8
    foot = top + body[1] + legend_height(keys, width) + 8
    canvas = Canvas(width, foot + 12 * len(notes) + 4)
    for at, line in enumerate(title):
        canvas.text(width / 2, MARGIN + 8 + 18 * at, line, 13, weight="bold")
    for at, (name, table) in enumerate(tables.items()):
        x = (width - body[0]) / 2 + panel[0] * (at % across) + plan.left
        y = top + panel[1] * (at // across) + naming + plan.top
        axes = canvas.axes(x, y, *plan.size)
        image = _paint(axes, table, plan)
        _mark(axes, differs, apart, plan)
        _head_rows(canvas, plan, x, y)
        _head_columns(canvas, plan, x, y)
        canvas.text(x + plan.size[0] / 2, y - plan.top - 14, shortened(name), 11.5, weight="bold")
    room = ((width + body[0]) / 2 - _BAR + 16, top + naming + plan.top, 9, min(plan.size[1], 220))
    bar = canvas.figure.colorbar(image, cax=canvas.axes(*room), ticks=[0, 0.5, 1], format="%g")
    bar.ax.spines[:].set_visible(False)
    bar.ax.tick_params(length=0, labelsize=8.5, labelcolor=style.MUTED)
    canvas.legend(top + body[1] - 4, keys)
    for at, line in enumerate(notes):
        canvas.text(width / 2, foot + 12 * at, line, 8, color=style.MUTED)
    return style.finished(canvas.figure, path)


def _filled(parts: list[str], gap: str, width: float, size: float, bold: bool = False) -> list[str]:
    """The parts in as few lines as fit that width."""
    lines = parts[:1]
    for part in parts[1:]:
        joined = lines[-1] + gap + part
        fits = text_length(joined, size, bold) <= width - MARGIN
        lines[-1:] = [joined] if fits else [lines[-1], part]
    return lines


def _length(label: str) -> float:
    return text_length(shortened(label), _FONT)


def _planned(tables: list[Table]) -> _Plan:
    """With room in a cell for the widest text of any of the tables."""
    frame = headed(tables[0])
    rows = Axis.of(frame.index) if tables[0].rows else Axis((), [()])
    columns = Axis.of(frame.columns)
    levels = [columns.spans(level) for level in range(len(columns.names))]
    if frame.size <= _NUMBERED:
        detailed = tables if frame.size <= _DETAILED else []
        cells = [cell_of(table, *at) for table in detailed for at in np.ndindex(frame.shape)]
        needs = [text_length(detail, 7.5) for cell in cells for detail in cell.details]
        heads = [_length(span.text) / span.size for spans in levels for span in spans]
        needs += heads if frame.shape[1] <= 8 else []
        cell = (max([42, *needs]) + (20 if cells else 8), 52.0 if cells else 22.0)
    else:
        cell = (min(30, 1200 / frame.shape[1]), min(16, 900 / frame.shape[0]))
    margins = [
        max(map(_length, {name, *rows.labels(level)})) + 12 for level, name in enumerate(rows.names)
    ]
    lifts = [
        _LINE if _level(spans, cell[0]) else max(map(_length, {s.text for s in spans})) + 12
        for spans in levels
    ]
    return _Plan(rows, columns, cell, margins, lifts)


def _level(spans: list[Span], width: float) -> bool:
    """Whether these headers fit without being turned on their side."""
    return all(_length(span.text) + 4 <= span.size * width for span in spans)


def _legible(spans: list[Span], step: float) -> list[Span]:
    """Every so many of the headers, so that they do not run into each other."""
    return spans[:: math.ceil(12 / (spans[0].size * step))]


def _paint(axes: Any, table: Table, plan: _Plan) -> Any:
    values = np.ma.masked_where(table.fallback.to_numpy(), table.probability.to_numpy(float))
    numbered = values.size <= _NUMBERED
    scale = LinearSegmentedColormap.from_list("heat", style.HEAT)
    colours = scale.with_extremes(bad=style.FAINT if numbered else _NO_DATA)
    height, width = values.shape
    axes.set(xlim=(0, width), ylim=(height, 0))
    axes.set_axis_off()
    if not numbered:
        look = {"extent": (0, width, height, 0), "aspect": "auto", "interpolation": "nearest"}
        return axes.imshow(values, cmap=colours, vmin=0, vmax=1, **look)
    for row, column in np.ndindex(height, width):
        cell = cell_of(table, row, column)
        details = cell.details if values.size <= _DETAILED else ()
        color = style.MUTED if cell.muted else "white" if (cell.shade or 0) > 0.66 else style.INK
        look = {"ha": "center", "va": "center_baseline", "color": color}
        x, y, step = column + 0.5, row + 0.5 - 5.5 * len(details) / plan.cell[1], 1 / plan.cell[1]
        large = values.size <= _DETAILED and not cell.muted
        axes.text(x, y, cell.text, size=12 if large else 9, **look)
        for at, detail in enumerate(details):
            axes.text(x, y + (13.5 + 10 * at) * step, detail, size=7.5, **look)
    return axes.pcolormesh(values, cmap=colours, vmin=0, vmax=1, edgecolor="white", linewidth=1.5)


def _mark(axes: Any, differs: Any, apart: Any, plan: _Plan) -> None:
    width, height = plan.cell
    zoom = min(1, width / 30, height / 40)
    dx, dy = 2 * zoom / width, 2 * zoom / height
    boxes = [Rectangle((x + dx, y + dy), 1 - 2 * dx, 1 - 2 * dy) for y, x in np.argwhere(differs)]
    axes.add_collection(PatchCollection(boxes, **_OUTLINE | {"linewidth": 2.6 * zoom}))
    if np.any(apart):
        y, x = np.nonzero(apart)
        look = _DIAMOND | {"ms": 5.5 * zoom, "mew": 0.8 * zoom}
        axes.plot(x + 1 - 9.5 * zoom / width, y + 9.5 * zoom / height, **look)


def _head_rows(canvas: Canvas, plan: _Plan, x: float, y: float) -> None:
    step, rules = plan.cell[1], []
    for level, name in enumerate(plan.rows.names):
        right = x - 8 - sum(plan.margins[level + 1 :])
        canvas.text(right, y - 8, shortened(name), 8.5, ha="right", color=style.MUTED)
        for text, start, size in _legible(plan.rows.spans(level), step):
            canvas.text(right, y + step * (start + size / 2), shortened(text), _FONT, ha="right")
            if level < len(plan.margins) - 1 and size * step > 12:
                rules.append(
                    [(right + 6, y + step * at) for at in (start + 0.1, start + size - 0.1)]
                )
    canvas.add(LineCollection(rules, color=style.RULE, linewidth=1))


def _head_columns(canvas: Canvas, plan: _Plan, x: float, y: float) -> None:
    step, rules = plan.cell[0], []
    for level, name in enumerate(plan.columns.names):
        base = y - plan.top + sum(plan.lifts[: level + 1])
        spans = plan.columns.spans(level)
        canvas.text(x - 8, base - 10, shortened(name), 8.5, ha="right", color=style.MUTED)
        turned: Any = {"rotation": 90, "va": "bottom"} if plan.lifts[level] != _LINE else {}
        for text, start, size in _legible(spans, step):
            middle = x + step * (start + size / 2)
            canvas.text(middle, base - (6 if turned else 10), shortened(text), _FONT, **turned)
            if level < len(plan.lifts) - 1 and size * step > 12:
                rules.append(
                    [(x + step * at, base - 1) for at in (start + 0.05, start + size - 0.05)]
                )
    canvas.add(LineCollection(rules, color=style.RULE, linewidth=1))
