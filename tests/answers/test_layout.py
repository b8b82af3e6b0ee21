import itertools
import random

import numpy as np
import pytest

from bayesnets.answers.diagram import Diagram, Edge, Node
from bayesnets.answers.drawing import Drawing
from bayesnets.answers.layout import layout
from tests.answers.pictures import MARKUP, svg_texts


def random_links(count, arcs):
    return random.Random(0).sample(list(itertools.combinations(range(count), 2)), arcs)


SHAPES = {
    "one node": (1, []),
    "no arcs": (50, []),
    "sparse": (30, random_links(30, 35)),
    "wide": (60, random_links(60, 30)),
    "star": (61, [(0, leaf) for leaf in range(1, 61)]),
    "inward star": (41, [(leaf, 40) for leaf in range(40)]),
    "complete": (23, list(itertools.combinations(range(23), 2))),
    "tangled": (80, random_links(80, 400)),
    "long chain": (400, list(itertools.pairwise(range(400)))),
    "cycles": (3, [(0, 1), (1, 0), (1, 2), (1, 2), (2, 2)]),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_boxes_stay_apart_and_edges_join_their_ends(shape, capfd):
    count, links = SHAPES[shape]
    sizes = np.random.default_rng(0).integers((40, 26), (130, 50), (count, 2))
    nodes = [Node([""], size=tuple(size)) for size in sizes]
    diagram = Diagram(nodes, [Edge(*link) for link in links])
    placed = layout(diagram)
    centers = np.array(placed.centers)

    gaps = abs(centers[:, None] - centers) - (sizes[:, None] + sizes) / 2
    assert (gaps.max(axis=2)[np.triu_indices(count, 1)] > 0).all()
    assert (centers - sizes / 2 > -0.1).all()
    assert (centers + sizes / 2 < (placed.width + 0.1, placed.height + 0.1)).all()
    for link, curve in zip(links, placed.curves, strict=True):
        assert len(curve) % 3 == 1
        for node, end in zip(link, (curve[0], curve[-1]), strict=True):
            assert abs((abs(end - centers[node]) - sizes[node] / 2).max()) < 2
    assert max(placed.width, placed.height) < 5000
    assert layout(diagram) == placed
    assert capfd.readouterr() == ("", "")


def test_a_tree_keeps_its_branches_in_order_with_their_labels():
    nodes = [Node(["root", "14 rows"]), *(Node([name]) for name in "abc")]
    edges = [Edge(0, 3, "first"), Edge(0, 1, MARKUP), Edge(0, 2, "third")]
    diagram = Diagram(nodes, edges, ordered=True)
    placed = layout(diagram)
    assert placed.centers[3][0] < placed.centers[1][0] < placed.centers[2][0]
    assert all(placed.centers[0][1] < y < placed.centers[1][1] for _, y in placed.labels)
    assert {"root", "14 rows", "first", MARKUP} <= set(svg_texts(Drawing([diagram]).svg))
