"""Boxes and arrows, before they have positions. Sizes are in points, and all text is plain."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from bayesnets.answers import style
from bayesnets.core.errors import TooLarge

MAX_NODES, MAX_EDGES = 2_000, 20_000


@dataclass(frozen=True)
class Node:
    """A box with a heading, smaller lines under it, and then a bar for each probability.

    `size` is the box's (width, height), for a caller that draws the boxes itself.
    """

    lines: Sequence[str]
    fill: str = style.FAINT
    border: str = style.MUTED
    bold: bool = False
    bars: Sequence[tuple[str, float]] = ()
    bar_color: str = style.BLUE
    size: tuple[float, float] | None = None


@dataclass(frozen=True)
class Edge:
    """A line between two nodes, known by position. The layout puts the tail before the head."""

    tail: int
    head: int
    label: str = ""
    color: str = style.MUTED
    width: float = 1.1
    dashed: bool = False
    arrow: Literal["head", "tail"] | None = "head"


@dataclass(frozen=True)
class Diagram:
    """With `ordered`, each node's edges leave it in the order given, as suits a tree."""

    nodes: Sequence[Node]
    edges: Sequence[Edge]
    title: str = ""
    ordered: bool = False

    def __post_init__(self) -> None:
        check_size(len(self.nodes), len(self.edges))


def check_size(nodes: int, edges: int) -> None:
    if nodes > MAX_NODES or edges > MAX_EDGES:
        raise TooLarge(
            f"The graph has {nodes:,} nodes and {edges:,} arcs, and the limit for a drawing is "
            f"{MAX_NODES:,} nodes and {MAX_EDGES:,} arcs. Draw a part of it, such as "
            "bn.draw(net.graph.subgraph(names))."
        )
