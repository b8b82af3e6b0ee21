"""Measuring and painting a diagram's boxes and arrows."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.collections import PatchCollection, PathCollection, PolyCollection
from matplotlib.patches import FancyBboxPatch, Rectangle
from matplotlib.path import Path

from bayesnets.answers.canvas import Canvas
from bayesnets.answers.diagram import Diagram, Edge, Node
from bayesnets.answers.figure import text_length
from bayesnets.answers.layout import Layout, Point
from bayesnets.answers.text import probability_text, shortened
from bayesnets.core.arrays import Floats

DASHES = (0, (3, 2.5))
_HEADING, _SMALL = 11, 8.5  # font sizes
_LINE, _PAD, _BAR = 12.5, 9, 54
_LONGEST_LINE, _LONGEST_STATE = 60, 24


def node_size(node: Node) -> Point:
    heading, *rest = _lines(node)
    widths = [text_length(heading, _HEADING, node.bold), *(text_length(t, _SMALL) for t in rest)]
    widths.append(sum(_bar_margins(node)) + _BAR if node.bars else 24)
    height = 26 + _LINE * (len(rest) + len(node.bars)) + (2 if node.bars else 0)
    return max(widths) + 2 * _PAD, height


def label_size(label: str) -> Point:
    return text_length(shortened(label, _LONGEST_LINE), _SMALL) + 6, 13


def paint(canvas: Canvas, diagram: Diagram, layout: Layout, corner: Point) -> None:
    """Paint the diagram with its top left at that corner."""
    _paint_edges(canvas, diagram.edges, [np.add(curve, corner) for curve in layout.curves])
    shapes = []
    for edge, center in zip(diagram.edges, layout.labels, strict=True):
        if center:
            (x, y), (width, height) = np.add(center, corner), label_size(edge.label)
            shapes.append(Rectangle((x - width / 2, y - height / 2), width, height, color="white"))
            canvas.text(x, y, shortened(edge.label, _LONGEST_LINE), _SMALL)
    for node, center, size in zip(diagram.nodes, layout.centers, layout.sizes, strict=True):
        shapes += _paint_node(canvas, node, np.add(center, corner) - np.divide(size, 2), size)
    canvas.add(PatchCollection(shapes, match_original=True, zorder=2))


def box_look(node: Node) -> dict[str, Any]:
    return {
        "facecolor": node.fill,
        "edgecolor": node.border,
        "linewidth": 1.6 if node.bold else 0.8,
    }


def _lines(node: Node) -> list[str]:
    return [shortened(line, _LONGEST_LINE) for line in node.lines] or [""]


def _bar_margins(node: Node) -> Point:
    """The room for the states before the bars, and for the numbers after them."""
    texts = [(shortened(state, _LONGEST_STATE), probability_text(p)) for state, p in node.bars]
    before, after = (max(text_length(t, _SMALL) for t in side) for side in zip(*texts, strict=True))
    return before + 6, after + 6


def _paint_node(canvas: Canvas, node: Node, corner: Floats, size: Point) -> list[Any]:
    """Write the node's text, and return its shapes."""
    (x, y), (width, height) = corner, size
    shapes: list[Any] = [FancyBboxPatch((x, y), width, height, "round,pad=0,rounding_size=5")]
    shapes[0].set(**box_look(node))
    heading, *rest = _lines(node)
    canvas.text(x + width / 2, y + 13, heading, _HEADING, weight="bold" if node.bold else "normal")
    y += 15
    for line in rest:
        canvas.text(x + width / 2, y := y + _LINE, line, _SMALL)
    if node.bars:
        before, after = _bar_margins(node)
        start, length = x + _PAD + before, width - 2 * _PAD - before - after
        for state, probability in node.bars:
            y += _LINE
            canvas.text(start - 6, y, shortened(state, _LONGEST_STATE), _SMALL, ha="right")
            canvas.text(start + length + 6, y, probability_text(probability), _SMALL, ha="left")
            for share, color in ((1, "white"), (np.nan_to_num(probability), node.bar_color)):
                shapes.append(Rectangle((start, y - 4), length * share, 8, color=color, lw=0))
    return shapes


def _paint_edges(canvas: Canvas, edges: Sequence[Edge], curves: list[Floats]) -> None:
    lines, heads, colors = [], [], []
    for edge, curve in zip(edges, curves, strict=True):
        if edge.arrow:
            curve, head = _with_arrow(curve if edge.arrow == "head" else curve[::-1], edge.width)
            heads.append(head)
            colors.append(edge.color)
        lines.append(Path(curve, [Path.MOVETO] + [Path.CURVE4] * (len(curve) - 1)))
    if lines:
        look: Any = {
            "edgecolors": [edge.color for edge in edges],
            "linewidths": [edge.width for edge in edges],
            "linestyles": [DASHES if edge.dashed else "solid" for edge in edges],
        }
        canvas.add(PathCollection(lines, facecolors="none", **look))
        canvas.add(PolyCollection(heads, facecolors=colors, linewidths=0))


def _with_arrow(curve: Floats, width: float) -> tuple[Floats, Floats]:
    """The curve, shortened to make room for an arrowhead, and the head's three corners."""
    tip, length = curve[-1], 5.5 + 1.4 * width
    near = np.linalg.norm(curve - tip, axis=1) < length
    way = tip - (curve[~near][-1] if not near.all() else curve[0])
    way *= length / max(float(np.linalg.norm(way)), 1e-9)
    near[: np.flatnonzero(~near).max(initial=0) + 1] = False
    wing = np.array([-way[1], way[0]]) * 0.42
    head = np.array([tip, tip - way + wing, tip - way - wing])
    return np.where(near[:, None], tip - 0.9 * way, curve), head
