"""What stays the same on the page: each network's boxes and arcs, in pixels."""

from collections.abc import Sequence
from typing import Any

from bayesnets.answers.diagram import Diagram, Edge, Node, check_size
from bayesnets.answers.layout import Layout, Point, layout
from bayesnets.answers.text import text_width
from bayesnets.app.explorer.panel import Panel
from bayesnets.core.model import JointModel
from bayesnets.core.notes import counted

MOST_BARS = 8  # a variable with more states shows the likeliest, and the rest in its last bar
_MOST_JOINED = 5  # variables of a full joint whose arcs are still worth drawing
_HEADING, _BAR, _RIM = 23, 18, 5  # as in explorer.css
_WINDOW = (1400, 680)  # what a laptop has for the graphs


def board(panels: Sequence[Panel]) -> list[dict[str, Any]]:
    """A box has the same size in every panel, so that one can take another's positions."""
    sizes: dict[str, Point] = {}
    for panel in panels:
        for name, states in zip(panel.names, panel.states, strict=True):
            (width, height), (wide, high) = _size(name, states), sizes.get(name, (0, 0))
            sizes[name] = max(width, wide), max(height, high)
    room = (_WINDOW[0] / min(len(panels), 3), _WINDOW[1])
    layouts = {panel: _laid_out(panel, sizes, room) for panel in panels if not _is_framed(panel)}
    drawn = []
    for panel in panels:
        twins = (other for other in layouts if set(other.names) == set(panel.names))
        source = next(twins, panel) if _is_framed(panel) else panel
        drawn.append(_drawn(panel, source, layouts.get(source) or _laid_out(panel, sizes, room)))
    return drawn


def _is_framed(panel: Panel) -> bool:
    """Whether a frame around all the boxes stands in for an arc between every two."""
    return isinstance(panel.model, JointModel) and len(panel.names) > _MOST_JOINED


def _size(name: str, states: Sequence[str]) -> Point:
    def length(text: str) -> float:
        return 7.3 * text_width(text) + 2 * sum(map(str.isupper, text))

    width = max(1.1 * length(name) + 22, max(map(length, states)) + 62, 112)
    return min(round(width), 230), _HEADING + _BAR * min(len(states), MOST_BARS) + _RIM


def _laid_out(panel: Panel, sizes: dict[str, Point], room: Point) -> Layout:
    """As for a drawing, or on its side if that fills the room better: this page does not scroll."""

    def scale(placed: Layout) -> float:
        return min(room[0] / placed.width, room[1] / placed.height)

    def turned(points: Sequence[Point]) -> list[Point]:
        return [(y, x) for x, y in points]

    check_size(len(panel.names), 0)
    parents = () if _is_framed(panel) else panel.model.parents
    edges = [Edge(parent, child) for child, above in enumerate(parents) for parent in above]
    boxes = [sizes[name] for name in panel.names]
    upright = layout(Diagram([Node((), size=box) for box in boxes], edges))
    if scale(upright) > 0.9:
        return upright
    side = layout(Diagram([Node((), size=box) for box in turned(boxes)], edges))
    curves = [turned(curve) for curve in side.curves]
    sideways = Layout(side.height, side.width, turned(side.centers), boxes, curves, [])
    return max(upright, sideways, key=scale)


def _drawn(panel: Panel, source: Panel, placed: Layout) -> dict[str, Any]:
    boxes = dict(zip(source.names, zip(placed.centers, placed.sizes, strict=True), strict=True))
    framed, nodes = _is_framed(panel), []
    for at, name in enumerate(panel.names):
        (x, y), (width, height) = boxes[name]
        nodes.append(
            {
                "name": name,
                "states": panel.states[at],
                "parents": () if framed else panel.model.parents[at],
                "box": [round(x - width / 2), round(y - height / 2), width, height],
            }
        )
    arcs = counted(sum(map(len, panel.model.parents)), "arc")
    return {
        "title": panel.title,
        "shape": f"{counted(len(nodes), 'variable')}, {arcs}",
        "target": panel.target,
        "size": [placed.width, placed.height],
        "nodes": nodes,
        "bars": MOST_BARS,
        "curves": [] if framed else placed.curves,  # by child, and then by parent
        "frame": f"One table over all the variables; its {arcs} are not drawn" if framed else None,
    }
