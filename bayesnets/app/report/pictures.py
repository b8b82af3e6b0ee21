"""What each column tells about the target, and the graphs at a size that can be read."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from bayesnets.analysis.gain import information_gain
from bayesnets.answers.graphs import Arc, Graph, side_by_side
from bayesnets.api.network import Network
from bayesnets.app.report.contest import LEARNED
from bayesnets.app.report.material import Material
from bayesnets.core.labels import Label
from bayesnets.learning.search.equivalence import reversible_arcs
from bayesnets.tabular.binning import entropy

MOST_DRAWN, MOST_LEARNED = 12, 24  # variables of a star or a full joint, and of a learned graph


class Gain(NamedTuple):
    """`share` is of the target's entropy. `chance` says that noise often gains as much."""

    name: Label
    bits: float
    share: float
    chance: bool


class Picture(NamedTuple):
    figure: Any
    arcs: int
    left_out: int  # variables


def gain_bars(material: Material) -> list[Gain]:
    """The columns that tell most come first, and those within reach of chance last."""
    from scipy.special import chdtrc

    target = material.target
    gains = information_gain(material.frame, target.name, material.features, **material.options)
    whole, bars = float(entropy(target.counts)), []
    for column in material.columns[1:]:
        bits = max(0.0, float(gains.loc[[column.name]].iloc[0]))
        freedom = math.prod(int((each.counts > 0).sum()) - 1 for each in (column, target))
        # The G-test, at 5% shared among the columns.
        luck = chdtrc(freedom, 2 * math.log(2) * material.rows * bits) if freedom else 1
        bars.append(Gain(column.name, bits, bits / (whole or 1), bool(luck * len(gains) > 0.05)))
    return sorted(bars, key=lambda bar: (bar.chance, -bar.bits))


def graphs(networks: Mapping[str, Network], ranked: Sequence[Label]) -> dict[str, Picture]:
    """A large graph keeps the target and the columns that matter most to it."""
    pictures = {}
    for name, network in networks.items():
        model, order = network.model, [network.target, *ranked]
        names, parents = model.names.labels, model.parents
        either_way, most = set(), MOST_DRAWN
        if name == LEARNED:
            near = {network.target, *network.graph.to_undirected(as_view=True)[network.target]}
            order.sort(key=lambda each: each not in near)
            either_way, most = reversible_arcs(parents), MOST_LEARNED
        kept = sorted(map(model.names.index, order[:most]))
        arcs = [
            Arc(names[parent], names[child], reversible=(parent, child) in either_way)
            for child in kept
            for parent in parents[child]
            if parent in kept
        ]
        drawing = side_by_side({"": Graph([names[at] for at in kept], arcs, network.target)})
        pictures[name] = Picture(drawing.figure, sum(map(len, parents)), len(names) - len(kept))
    return pictures
