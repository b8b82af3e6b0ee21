"""Where a diagram's boxes and lines go, in points from the top left corner.

Graphviz sees only numbered boxes of known size. So no label can mean anything to it, and it needs
no fonts. It sets most graphs in layers. A large star has its hub between two columns, a nearly
complete graph is a ring, and a graph too tangled for layers is spread out by forces.
"""

import graphlib
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from bayesnets.answers.diagram import Diagram, Edge
from bayesnets.core.arrays import Floats

Point: TypeAlias = tuple[float, float]
_Placed: TypeAlias = tuple[Floats, list[Floats]]  # the boxes' centres, and a curve for each link
_Links: TypeAlias = Sequence[tuple[int, int]]

_PAGE = (900, 700)  # what a screen shows without shrinking
_MOST_SHRUNK = 10  # past which layers give a ribbon that nobody can follow
_MOST_CROSSED = (
    6_000  # layers crossed by all the edges together, which sets the time that dot takes
)


@dataclass(frozen=True)
class Layout:
    """Each node's centre and size, and each edge's curve and the centre of its label, if any.

    A curve runs from the tail's border to the head's: a first point, and then three for each
    cubic Bézier segment, as after `M` and `C` in an SVG path.
    """

    width: float
    height: float
    centers: list[Point]
    sizes: list[Point]
    curves: list[list[Point]]
    labels: list[Point | None]


def layout(diagram: Diagram) -> Layout:
    """Positions for the diagram; the same diagram always gets the same ones."""
    sizes, links, routes = _boxes(diagram)
    if not len(sizes):
        return Layout(0, 0, [], [], [], [])
    centers, curves = _placed(sizes, links, diagram.ordered)
    corners = np.vstack([centers - sizes / 2, centers + sizes / 2, *curves])
    origin, count = corners.min(axis=0), len(diagram.nodes)

    def points(array: Floats) -> list[Point]:
        return [(x, y) for x, y in array.round(2).tolist()]

    def joined(route: range) -> Floats:
        if len(route) == 1:
            return curves[route[0]]
        before, after = curves[route[0]], curves[route[1]]
        return np.vstack([before, before[-1], after[0], after])

    width, height = (corners.max(axis=0) - origin).tolist()
    middles = points(centers - origin)
    return Layout(
        width,
        height,
        middles[:count],
        points(sizes[:count]),
        [points(joined(route) - origin) for route in routes],
        [middles[links[route[0]][1]] if len(route) > 1 else None for route in routes],
    )


def _boxes(diagram: Diagram) -> tuple[Floats, _Links, list[range]]:
    """The boxes' sizes and their links, and each edge's links. A label is a box on its edge."""
    sizes = [node.size or _measures().node_size(node) for node in diagram.nodes]
    links: list[tuple[int, int]] = []
    routes = []
    for edge in diagram.edges:
        start = len(links)
        links += _links(edge, len(sizes))
        sizes += [_measures().label_size(edge.label)] if edge.label else []
        routes.append(range(start, len(links)))
    return np.array(sizes, dtype=float), links, routes


def _measures() -> Any:
    """Measuring text takes matplotlib, which a caller with its own sizes need not wait for."""
    from bayesnets.answers import boxes

    return boxes


def _links(edge: Edge, label: int) -> _Links:
    return [(edge.tail, label), (label, edge.head)] if edge.label else [(edge.tail, edge.head)]


def _placed(sizes: Floats, links: _Links, ordered: bool) -> _Placed:
    count, pairs = len(sizes), {frozenset(link) for link in links}
    simple = len(pairs) == len(links) and all(len(pair) == 2 for pair in pairs)
    if not links:
        return _tiled(sizes), []
    if simple and count >= 6 and len(links) >= 0.4 * count * (count - 1):
        return _straight(_ring(sizes), sizes, links)
    hubs = frozenset.intersection(*pairs)
    if simple and len(hubs) == 1 and len(links) == count - 1 and sizes[:, 0].sum() > _PAGE[0]:
        return _star(sizes, links, min(hubs))
    if len(links) > max(3 * count, 200) or _layers_crossed(count, links) > _MOST_CROSSED:
        return _straight(_spread(sizes, links), sizes, links)
    options = {"nodesep": 0.22, "ordering": "out" if ordered else ""}
    down = _graphviz(sizes, links, "dot", ranksep=0.25 if ordered else 0.5, **options)
    if _shrinkage(down[0], sizes) <= 1.25:
        return down
    across = _graphviz(sizes, links, "dot", ranksep=0.4 + count / 400, rankdir="LR", **options)
    best = min(down, across, key=lambda placed: _shrinkage(placed[0], sizes))
    if not ordered and _shrinkage(best[0], sizes) > _MOST_SHRUNK:
        return _straight(_spread(sizes, links), sizes, links)
    return best


def _shrinkage(centers: Floats, sizes: Floats) -> float:
    """How much too large for a page the picture is. Height matters less, since pages scroll."""
    width, height = np.ptp(centers, axis=0) + sizes.max(axis=0)
    return max(width / _PAGE[0], height / _PAGE[1] / 2)


def _layers_crossed(count: int, links: _Links) -> int:
    parents: dict[int, list[int]] = {node: [] for node in range(count)}
    for tail, head in links:
        parents[head].append(tail)
    depth: dict[int, int] = {}
    try:
        for node in graphlib.TopologicalSorter(parents).static_order():
            depth[node] = 1 + max((depth[parent] for parent in parents[node]), default=0)
    except graphlib.CycleError:
        return len(links) * math.isqrt(len(links))
    return sum(depth[head] - depth[tail] for tail, head in links)


def _graphviz(sizes: Floats, links: _Links, program: str, **options: Any) -> _Placed:
    import pygraphviz

    graph = pygraphviz.AGraph(directed=True, strict=False, **options)
    graph.node_attr.update(shape="box", fixedsize=True, label="")
    graph.edge_attr.update(dir="none")
    for at, (width, height) in enumerate(sizes / 72):
        graph.add_node(at, width=f"{width:.4f}", height=f"{height:.4f}", label="")
    for at, (tail, head) in enumerate(links):
        graph.add_edge(tail, head, key=at)
    graph.layout(program)

    def points(item: Any) -> Floats:
        return np.array([pair.split(",") for pair in item.attr["pos"].split()], float) * (1, -1)

    centers = np.vstack([points(graph.get_node(at)) for at in range(len(sizes))])
    return centers, [points(graph.get_edge(*link, key=at)) for at, link in enumerate(links)]


def _spread(sizes: Floats, links: _Links) -> Floats:
    """Linked boxes near each other: placed by forces, then moved to the free spots of a lattice."""
    from scipy.optimize import linear_sum_assignment
    from scipy.spatial.distance import cdist

    # Graphviz's own ways to part boxes are slow, or absent from its wheels and loud about it.
    wanted = _graphviz(sizes, links, "neato", maxiter=30, pack=True, overlap=True)[0]
    side = math.ceil(math.sqrt(2 * len(sizes)))
    play = np.array([30, 36])
    step = sizes.max(axis=0) + 18 + play
    across = math.ceil(side * math.sqrt(step[1] / step[0]))
    rows, columns = np.divmod(np.arange(side * side), across)
    # On a true lattice, a line would run through the middle of the boxes between its ends.
    nudges = np.outer(np.arange(len(rows)), (0.755, 0.57)) % 1 * play
    spots = np.column_stack([columns, rows]) * step + nudges
    ranks = wanted.argsort(axis=0).argsort(axis=0) / len(sizes) * spots.max(axis=0)
    return spots[linear_sum_assignment(cdist(ranks, spots, "sqeuclidean"))[1]]


def _tiled(sizes: Floats) -> Floats:
    step = sizes.max(axis=0) + 16
    across = max(int(_PAGE[0] // step[0]), math.ceil(math.sqrt(len(sizes) * step[1] / step[0])))
    rows, columns = np.divmod(np.arange(len(sizes)), across)
    return np.column_stack([columns, rows]) * step


def _ring(sizes: Floats) -> Floats:
    """Clockwise from the top, on the smallest circle that keeps neighbours well apart."""
    angles = 2 * np.pi * np.arange(len(sizes)) / len(sizes)
    unit = np.column_stack([np.sin(angles), -np.cos(angles)])
    needed = (sizes[:, None] + sizes) / 2 + (24, 40)
    apart = np.maximum(abs(unit[:, None] - unit), 1e-9)
    radii = (needed / apart).min(axis=2)[np.triu_indices(len(sizes), 1)]
    return unit * max(radii.max(), 16 * len(sizes) + 40)


def _straight(centers: Floats, sizes: Floats, links: _Links) -> _Placed:
    def border(node: int, other: int) -> Floats:
        way = centers[other] - centers[node]
        return centers[node] + way / max(*(abs(way) / (sizes[node] / 2)), 1)

    return centers, [np.linspace(border(a, b), border(b, a), 4) for a, b in links]


def _star(sizes: Floats, links: _Links, hub: int) -> _Placed:
    leaves = [node for node in range(len(sizes)) if node != hub]
    half = math.ceil(len(leaves) / 2)
    centers, curves = np.zeros_like(sizes), {}
    for side, column in ((-1, leaves[:half]), (1, leaves[half:])):
        steps = sizes[column, 1] + 9
        heights = steps.cumsum() - steps / 2 - steps.sum() / 2
        start = side * sizes[hub, 0] / 2
        end = start + side * (70 + min(sizes[leaves, 1].sum() / 9, 260))
        for leaf, y in zip(column, heights, strict=True):
            centers[leaf] = end + side * sizes[leaf, 0] / 2, y
            port, bend = y / steps.sum() * sizes[hub, 1] * 0.6, start + (end - start) * 0.4
            curve = np.array([(start, port), (bend, port), (bend, y), (end, y)])
            curves[hub, leaf], curves[leaf, hub] = curve, curve[::-1]
    return centers, [curves[link] for link in links]
