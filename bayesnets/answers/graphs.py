"""Networks' graphs as drawings: targets, beliefs, confidence in arcs, and differences."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import pandas as pd

from bayesnets.answers import style
from bayesnets.answers.diagram import Diagram, Edge, Node
from bayesnets.answers.drawing import Drawing
from bayesnets.answers.text import ALMOST_ONE
from bayesnets.core.labels import Label, identity, printable

MOST_BARS = 12

_TARGET = Node((), style.PALE_BLUE, style.BLUE, bold=True)
_EVIDENCE = Node((), style.PALE_ORANGE, style.ORANGE, bold=True, bar_color=style.ORANGE)
_ABSENT = Node((), "white", style.RULE)
_REVERSIBLE = Edge(0, 0, dashed=True, arrow=None)
_FADED = Edge(0, 0, color="#b3d0e6")
_ONLY = Edge(0, 0, color=style.BLUE, width=2.2)
_REVERSED = Edge(0, 0, color=style.RED, width=2.2)
_MISSING = Edge(0, 0, color=style.RULE, width=0.8, dashed=True)


class Arc(NamedTuple):
    """`reversible` says that the data cannot tell the arc's direction."""

    parent: Label
    child: Label
    confidence: float | None = None
    reversible: bool = False


@dataclass(frozen=True, eq=False)
class Graph:
    """What a drawing shows of a network. `beliefs` has a posterior for each node, in order."""

    names: Sequence[Label]
    arcs: Sequence[Arc]
    target: Label = None
    beliefs: Sequence[pd.Series] = ()
    evidence: Collection[Label] = ()


def side_by_side(graphs: Mapping[Label, Graph]) -> Drawing:
    """Each graph under its name, in a layout of its own."""
    diagrams = []
    for title, graph in graphs.items():
        at = _positions(graph.names)
        diagrams.append(Diagram(_nodes(graph), _edges(graph, at), printable(title)))
    return Drawing(diagrams, _legend(graphs.values()))


def with_differences(graphs: Mapping[Label, Graph]) -> Drawing:
    """Two graphs in one layout, so that the eye can go from an arc to its counterpart."""
    names = list({identity(name): name for g in graphs.values() for name in g.names}.values())
    at = _positions(names)
    edges = [{(e.tail, e.head): e for e in _edges(graph, at)} for graph in graphs.values()]
    links = [*edges[0], *(e for e in edges[1] if e not in edges[0] and e[::-1] not in edges[0])]
    legend, diagrams = _legend(graphs.values()), []
    kinds = {_ONLY: "only in this graph", _MISSING: "only in the other", _REVERSED: "reversed"}
    for (title, graph), ours, theirs in zip(graphs.items(), edges, edges[::-1], strict=True):
        own = dict(zip(map(identity, graph.names), _nodes(graph), strict=True))
        nodes = [own.get(identity(n), replace(_ABSENT, lines=(printable(n),))) for n in names]
        marked = [_compared(link, ours, theirs) for link in links]
        legend |= {kinds[kind]: kind for _, kind in marked if kind}
        legend |= {"not in this graph": _ABSENT} if len(own) < len(names) else {}
        diagrams.append(Diagram(nodes, [edge for edge, _ in marked], printable(title)))
    return Drawing(_equally_sized(diagrams), legend)


def _positions(names: Sequence[Label]) -> dict[Label, int]:
    return {identity(name): at for at, name in enumerate(names)}


def _nodes(graph: Graph) -> list[Node]:
    looks = {identity(graph.target): _TARGET} | {identity(n): _EVIDENCE for n in graph.evidence}
    bars = map(_bars, graph.beliefs) if graph.beliefs else [()] * len(graph.names)
    return [
        replace(looks.get(identity(name), Node(())), lines=(printable(name),), bars=shown)
        for name, shown in zip(graph.names, bars, strict=True)
    ]


def _bars(belief: pd.Series) -> list[tuple[str, float]]:
    """Every state, or the most probable ones in their order and then the rest together."""
    most = ALMOST_ONE if (belief > 0).sum() > 1 else 1.0
    bars = [(printable(state), min(float(p), most)) for state, p in belief.items()]
    if len(bars) <= MOST_BARS:
        return bars
    ranked = sorted(range(len(bars)), key=lambda at: -bars[at][1])
    kept, rest = sorted(ranked[: MOST_BARS - 1]), ranked[MOST_BARS - 1 :]
    return [*(bars[at] for at in kept), (f"{len(rest):,} others", sum(bars[at][1] for at in rest))]


def _edges(graph: Graph, at: Mapping[Label, int]) -> list[Edge]:
    crowding = len(graph.arcs) / max(4 * len(graph.names), 1)
    plain = Edge.width / max(crowding, 1) ** 0.8  # or a dense graph would be solid ink
    # Where the target points at many features, its arcs step back to let those among them show.
    starred = sum(arc.parent == graph.target for arc in graph.arcs)
    faded = 6 < starred == len(graph.names) - 1 < len(graph.arcs)
    edges = []
    for arc in graph.arcs:
        look = _REVERSIBLE if arc.reversible else Edge(0, 0)
        look = _FADED if faded and arc.parent == graph.target else look
        width = plain if arc.confidence is None else _weight(arc.confidence)
        tail, head = at[identity(arc.parent)], at[identity(arc.child)]
        edges.append(replace(look, tail=tail, head=head, width=width))
    return edges


def _weight(confidence: float) -> float:
    return 0.3 + 3 * confidence


def _legend(graphs: Collection[Graph]) -> dict[str, Node | Edge]:
    arcs = [arc for graph in graphs for arc in graph.arcs]
    legend: dict[str, Node | Edge] = {}
    if any(graph.evidence for graph in graphs):
        legend["evidence"] = _EVIDENCE
    if any(arc.confidence is not None for arc in arcs):
        legend |= {f"confidence {c:.0%}": Edge(0, 0, width=_weight(c)) for c in (0.25, 0.5, 1)}
    if any(arc.reversible for arc in arcs):
        legend["the data cannot tell the direction"] = _REVERSIBLE
    return legend


def _compared(
    link: tuple[int, int], ours: Mapping[tuple, Edge], theirs: Mapping[tuple, Edge]
) -> tuple[Edge, Edge | None]:
    """Our edge for the link, in the colour of its kind of difference, and that kind."""
    edge, other = (edges.get(link) or edges.get(link[::-1]) for edges in (ours, theirs))
    if edge is None:
        return replace(_MISSING, tail=link[0], head=link[1], arrow=None), _MISSING
    turned = other and other.tail != edge.tail and edge.arrow and other.arrow
    kind = _ONLY if other is None else _REVERSED if turned else None
    if kind:
        width = kind.width if edge.width == Edge.width else edge.width
        edge = replace(edge, color=kind.color, width=width)
    if edge.tail != link[0]:
        edge = replace(edge, tail=link[0], head=link[1], arrow=edge.arrow and "tail")
    return edge, kind


def _equally_sized(diagrams: Sequence[Diagram]) -> list[Diagram]:
    """With boxes of one size in all of them, which makes their layouts the same."""
    from bayesnets.answers.boxes import node_size

    twins = zip(*(diagram.nodes for diagram in diagrams), strict=True)
    sizes = [max(map(node_size, nodes)) for nodes in twins]
    return [
        replace(d, nodes=[replace(n, size=size) for n, size in zip(d.nodes, sizes, strict=True)])
        for d in diagrams
    ]
