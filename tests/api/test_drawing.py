import networkx as nx
import numpy as np
import pandas as pd
import pygraphviz
import pytest

import bayesnets as bn
from bayesnets.answers import style
from bayesnets.answers.layout import layout
from tests.answers.pictures import AWKWARD, svg_texts


@pytest.fixture(scope="module")
def naive():
    return bn.fit(bn.datasets.titanic(), bn.naive("Outcome"))


def edges_of(diagram):
    """Each edge by the names of its ends, in the direction of its arrow."""
    names = [node.lines[0] for node in diagram.nodes]
    return {
        (names[e.tail] + names[e.head])[:: -1 if e.arrow == "tail" else 1]: e for e in diagram.edges
    }


@pytest.mark.parametrize(
    ("name", "start"),
    [("g.svg", b"<?xml"), ("g.png", b"\x89PNG"), ("g.pdf", b"%PDF"), ("g.dot", b"digraph")],
)
def test_each_format_is_written_quietly_with_no_programs(
    naive, tmp_path, monkeypatch, capfd, name, start
):
    monkeypatch.setenv("PATH", "")
    naive.draw(tmp_path / name, given={"Age": "child"})
    assert (tmp_path / name).read_bytes().startswith(start)
    assert capfd.readouterr() == ("", "")


def test_only_the_target_is_highlighted(naive):
    (diagram,) = naive.draw().diagrams
    assert [node.lines[0] for node in diagram.nodes if node.bold] == ["Outcome"]
    assert not any(node.bars for node in diagram.nodes)


def test_bars_show_the_posterior_and_evidence_is_marked(naive):
    drawing = naive.draw(given={"gender": "female"})
    nodes = {node.lines[0]: node for node in drawing.diagrams[0].nodes}
    assert dict(nodes["Outcome"].bars)["death"] == pytest.approx(126 / 470, abs=0.005)
    assert [name for name, node in nodes.items() if node.border == style.ORANGE] == ["Gender"]
    assert {"0.269", "evidence"} <= set(svg_texts(drawing._repr_svg_()))


def test_no_evidence_shows_the_marginals(naive):
    assert "0.677" in svg_texts(naive.draw(given={}).svg)


def test_the_least_probable_of_many_states_share_a_bar():
    weights = np.arange(1, 31) / 465
    net = bn.Network.from_tables({"X": list(range(30))}, {"X": []}, {"X": weights})
    *kept, rest = net.draw(given={}).diagrams[0].nodes[0].bars
    assert [state for state, _ in kept] == [str(state) for state in range(19, 30)]
    assert rest == ("19 others", pytest.approx(weights[:19].sum()))


def test_labels_stay_text_in_the_picture_and_in_dot():
    names = [*AWKWARD, 1, "1", "end\\"]
    drawing = bn.draw({'"t" \\G': nx.path_graph(names, nx.DiGraph)})
    by_graphviz = pygraphviz.AGraph(string=drawing.dot).draw(format="svg", prog="dot")
    for svg in (drawing.svg, by_graphviz):
        assert sorted(svg_texts(svg)) == sorted(['"t" \\G', *map(str, names)])


def test_arrowheads_point_at_the_child():
    arcs = {"down": nx.DiGraph(["ab"]), "up": nx.DiGraph(["ba"])}
    artists = bn.draw(arcs, differences=True).figure.artists
    heads = [a.get_paths()[0].vertices for a in artists if type(a).__name__ == "PolyCollection"]
    assert [bool(tip[1] > wing[1]) for tip, wing, *_ in heads] == [True, False]


def test_differences_are_marked_in_one_layout():
    graphs = {"one": nx.DiGraph(["ab", "bc", "ac"]), "two": nx.DiGraph(["ab", "cb", "cd"])}
    drawing = bn.draw(graphs, differences=True)
    colors = [{arc: e.color for arc, e in edges_of(d).items()} for d in drawing.diagrams]
    assert colors == [
        {"ab": style.MUTED, "bc": style.RED, "ac": style.BLUE, "cd": style.RULE},
        {"ab": style.MUTED, "cb": style.RED, "ac": style.RULE, "cd": style.BLUE},
    ]
    assert layout(drawing.diagrams[0]) == layout(drawing.diagrams[1])
    assert {"one", "two", "reversed", "not in this graph"} <= set(svg_texts(drawing.svg))


def test_an_arc_without_a_direction_is_not_called_reversed():
    graphs = {"one": nx.DiGraph(["ab"]), "two": nx.DiGraph([("b", "a", {"reversible": True})])}
    drawing = bn.draw(graphs, differences=True)
    assert list(drawing.legend) == ["the data cannot tell the direction"]
    assert drawing.diagrams[1].edges[0].arrow is None


def test_confidence_is_weight_and_doubt_removes_the_arrow():
    rows = [("a", "b", 1.0, 0.5), ("a", "c", 0.6, 0.9), ("b", "d", 0.3, 0.1), ("d", "e", 0.05, 1)]
    frame = pd.DataFrame(rows, columns=["parent", "child", "frequency", "direction"])
    edges = edges_of(bn.draw(frame).diagrams[0])
    assert {arc: e.arrow for arc, e in edges.items()} == {"ab": None, "ac": "head", "db": "head"}
    assert edges["ab"].width > edges["ac"].width > edges["db"].width
    assert "de" in edges_of(bn.draw(frame, min_confidence=0).diagrams[0])


def test_the_same_graph_gives_the_same_svg(naive):
    assert naive.draw().svg == naive.draw().svg


@pytest.mark.parametrize(
    ("graphs", "options", "message"),
    [
        ({}, {}, "needs a graph"),
        ("titanic", {}, "Cannot draw a str"),
        (nx.Graph(["ab"]), {}, "Cannot draw a Graph"),
        (pd.DataFrame({"a": [1]}), {}, "bn.fit"),
        (nx.DiGraph(["ab"]), {"differences": True}, "two graphs"),
        (nx.DiGraph(["ab"]), {"given": {}}, "needs a network"),
        (nx.DiGraph(["ab"]), {"path": "graph.jpg"}, ".dot"),
        (nx.DiGraph([("a", "b", {"confidence": 80})]), {}, "from 0 to 1"),
    ],
)
def test_mistakes_are_explained(graphs, options, message):
    with pytest.raises(bn.InvalidInput, match=message):
        bn.draw(graphs, **options)


def test_a_graph_past_the_limit_is_refused():
    with pytest.raises(bn.TooLarge, match="2,001 nodes"):
        bn.draw(nx.path_graph(2001, nx.DiGraph))


def test_a_fitted_classifier_shows_its_target():
    classifier = bn.Classifier("naive").fit(bn.datasets.titanic(), "Outcome")
    nodes = bn.draw(classifier).diagrams[0].nodes
    assert [node.lines[0] for node in nodes if node.bold] == ["Outcome"]
