import math
import os
import signal
import subprocess
import sys
import threading

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import bayesnets as bn
from tests.learning.search.graphs import chain_and_collider, graph_score, links, sampled


@pytest.fixture(scope="module")
def endless():
    """Rows on which a search under AIC would take many minutes."""
    for size in (3, 9):  # so that nothing is left to compile
        bn.learn_structure(sampled(0, size))
    random = np.random.default_rng(0)
    return pd.DataFrame((random.random((20_000, 1)) + random.random((20_000, 500)) > 1).astype(int))


def test_the_graph_does_not_depend_on_the_hash_seed_or_the_threads(pytestconfig):
    program = """
import bayesnets as bn
from tests.learning.search.graphs import sampled
frame = sampled(3, 8).assign(Twin=lambda f: f.A)
frame.loc[::7, "B"] = None
for method in ("chow-liu", "pc", "ges"):
    print(bn.learn_structure(frame, method=method, features=set("ABCD") | {"Twin"}).edges)
print(bn.learn_structure(frame).edges)
print(bn.arc_confidence(frame, resamples=4, method="hill-climbing").to_csv())
print(bn.arc_confidence(sampled(3, 9, 20_000), resamples=6).to_csv())
"""
    outputs = {
        subprocess.check_output(
            [sys.executable, "-W", "ignore", "-c", program],
            env=os.environ | {"PYTHONHASHSEED": number, "NUMBA_NUM_THREADS": number},
            cwd=pytestconfig.rootpath,
        )
        for number in "12"
    }
    assert len(outputs) == 1


@pytest.mark.parametrize("method", ["orderings", "hill-climbing"])
def test_a_time_limit_gives_the_graph_so_far(endless, method):
    with pytest.warns(bn.Note, match="best graph so far"):
        graph = bn.learn_structure(
            endless, method=method, score="aic", required=[(1, 0)], time_limit=0.2
        )
    assert graph.has_edge(1, 0) and len(graph) == 500 and nx.is_directed_acyclic_graph(graph)


@pytest.mark.parametrize("call", ["learn_structure", "arc_confidence"])
def test_ctrl_c_ends_the_search_and_its_threads(endless, call):
    threads = set(threading.enumerate())
    main = threading.main_thread().ident
    timer = threading.Timer(0.5, signal.pthread_kill, [main, signal.SIGINT])
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        getattr(bn, call)(endless, score="aic")
    timer.join()
    assert set(threading.enumerate()) <= threads


def test_identifiers_are_left_out_and_numbers_binned_with_notes():
    frame = chain_and_collider(300)[["A"]].assign(id=range(300))
    frame["Size"] = frame.A + np.linspace(0, 0.5, 300)
    before = frame.copy()
    with pytest.warns(bn.Note) as notes:
        assert list(bn.learn_structure(frame).edges) == [("A", "Size")]
    assert "'id'" in str(notes[0].message) and "'Size'" in str(notes[1].message)
    pd.testing.assert_frame_equal(frame, before)


def test_the_recipe_fits_the_graph_that_the_search_finds():
    frame, options = chain_and_collider(), {"score": bn.BDeu(2), "required": [("Noise", "A")]}
    net = bn.fit(frame, bn.learned("F", **options))
    assert net.target == "F"
    assert set(net.graph.edges) == set(bn.learn_structure(frame, **options).edges)
    with pytest.raises(bn.InvalidInput, match="no option 'max_parent'"):
        bn.learned(max_parent=2)


class TestArcConfidence:
    @pytest.mark.parametrize("weighted", [False, True])
    def test_true_links_lead_and_an_open_direction_is_one_half(self, weighted):
        frame = chain_and_collider()
        data = frame.value_counts().reset_index() if weighted else frame
        found = bn.arc_confidence(data, resamples=20, weights="count" if weighted else None)
        assert list(found) == ["parent", "child", "frequency", "direction"]
        assert found.frequency.is_monotonic_decreasing and (found.direction >= 0.5).all()
        sure = found[found.frequency > 0.5]
        graph = nx.from_pandas_edgelist(sure, "parent", "child", True, nx.DiGraph)
        assert links(graph) == {"AB", "BC", "CE", "DE", "EF"} and len(sure) == 5
        assert graph.edges["D", "E"]["direction"] > 0.9
        assert graph.to_undirected().edges["A", "B"]["direction"] == pytest.approx(0.5, abs=0.1)

    def test_a_link_on_the_edge_of_significance_is_found_about_half_the_time(self):
        table = pd.DataFrame({"X": [0, 0, 1, 1], "Y": [0, 1, 0, 1], "n": [271, 229, 229, 271]})
        found = bn.arc_confidence(table, weights="n", method="hill-climbing", resamples=200)
        assert found.frequency.item() == pytest.approx(0.5, abs=0.1)

    def test_without_links_the_table_is_empty(self):
        assert bn.arc_confidence(chain_and_collider(50), max_parents=0, resamples=2).shape == (0, 4)

    def test_a_time_limit_counts_only_finished_resamples(self, endless):
        with pytest.warns(bn.Note, match="of the resamples"):
            found = bn.arc_confidence(chain_and_collider(), resamples=5000, time_limit=0.5)
        assert found.frequency[0] == 1
        with pytest.raises(bn.InvalidInput, match="No resample"):
            bn.arc_confidence(endless, score="aic", time_limit=0.05)


class TestScore:
    @pytest.mark.parametrize("score", ["bic", "aic", "bdeu", "k2"])
    @pytest.mark.parametrize("recipe", [bn.naive("A"), bn.full_joint("A"), bn.learned()])
    def test_equals_the_textbook_formula(self, recipe, score):
        frame = sampled(1, size=6, rows=60)
        net = bn.fit(frame, recipe)
        expected = graph_score(frame, net.graph, score)
        assert net.score(frame, score) == pytest.approx(expected)
        table = frame.value_counts().reset_index()
        assert net.score(table, score, weights="count") == pytest.approx(expected)

    def test_titanic_ranks_star_full_joint_and_learned(self):
        people = bn.datasets.titanic()
        recipes = bn.naive("Outcome"), bn.full_joint("Outcome"), bn.learned(score="bdeu")
        star, joint, learned = (bn.fit(people, r).score(people, bn.BDeu(5)) for r in recipes)
        assert (star, joint) == pytest.approx((-5494.11, -5233.14), abs=0.005)
        assert learned >= joint

    def test_a_full_joint_too_large_to_hold_is_one_dirichlet(self):
        frame = pd.DataFrame(np.random.default_rng(0).integers(4, size=(200, 70)))
        expected = 200 * math.log(5 / 4**70) + math.lgamma(5) - math.lgamma(205)
        assert bn.fit(frame, bn.full_joint()).score(frame, "bdeu") == pytest.approx(expected)

    def test_uses_the_models_own_states_and_bin_edges(self):
        frame = pd.DataFrame({"X": [1.0, 2.0, 30.0, 40.0]})
        net = bn.fit(frame, bn.learned(), bins={"X": [10, 100]})
        assert net.score(frame, "aic") == pytest.approx(4 * math.log(0.5) - 2)

    @pytest.mark.parametrize("recipe", [bn.naive("A"), bn.full_joint("A")])
    def test_a_blank_is_a_state_for_every_graph(self, recipe):
        frame = sampled(2, size=3).astype(float)
        frame.loc[::5, "B"] = None
        net = bn.fit(frame, recipe)
        with pytest.warns(bn.Note, match="'B' as a state"):
            assert net.score(frame) == pytest.approx(graph_score(frame.fillna(9), net.graph))

    def test_rows_that_the_model_cannot_read_are_refused(self):
        frame = sampled(2, size=3)
        net = bn.fit(frame, bn.naive("A"))
        with pytest.raises(bn.InvalidInput, match="Add 'B'"):
            net.score(frame.drop(columns="B"))
        with pytest.raises(bn.UnknownLabel):
            net.score(frame.assign(B=7))
        with pytest.raises(bn.InvalidInput, match="no rows"):
            net.score(frame[:0])
