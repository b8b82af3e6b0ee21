import itertools
import multiprocessing
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

import bayesnets as bn
from tests.oracle import NY, random_network, with_blanks


def faint_star(count):
    """Half of the features favour each class, so the posterior is the prior."""
    names = [f"x{at}" for at in range(count)]
    rows = [[1 - 1e-9, 1e-9], [1 - 2e-9, 2e-9]]
    tables = {name: rows if at < count // 2 else rows[::-1] for at, name in enumerate(names)}
    states = dict.fromkeys(["Y", *names], NY)
    return bn.Network.from_tables(states, dict.fromkeys(names, "Y"), {"Y": [0.3, 0.7], **tables})


@pytest.mark.parametrize("count", [40, 5000])
def test_thousands_of_unlikely_values_do_not_underflow(count):
    net = faint_star(count)
    names = list(net.states)[1:]
    for order in (names, names[::-1]):
        evidence = dict.fromkeys(order, "y")
        assert net.query("Y", evidence)["y"] == pytest.approx(0.7, abs=1e-9)
    assert net.marginals(evidence)["Y"]["y"] == pytest.approx(0.7, abs=1e-9)
    assert net.most_probable(evidence) == {"Y": "y"}
    assert (net.sample(2000, evidence, seed=0)["Y"] == "y").mean() == pytest.approx(0.7, abs=0.04)
    rows = pd.DataFrame([["y"] * count, ["n"] * count], columns=names)
    np.testing.assert_allclose(net.predict_proba(rows, "Y")["y"], 0.7)
    assert net.log_likelihood(rows)[0] == pytest.approx(count / 2 * np.log(2e-18))


def test_a_chain_of_ten_thousand():
    count, step = 10_000, np.array([[0.9999, 0.0001], [0.0003, 0.9997]])
    parents = {at: [at - 1] for at in range(1, count)}
    tables = {0: [0.5, 0.5], **dict.fromkeys(parents, step)}
    net = bn.Network.from_tables(dict.fromkeys(range(count), NY), parents, tables)
    across = np.linalg.matrix_power(step, count - 1)
    np.testing.assert_allclose(net.query(count - 1, {0: "y"}), across[1])
    np.testing.assert_allclose(
        net.marginals({count - 1: "y"})[0], across[:, 1] / across[:, 1].sum()
    )


def test_marginals_of_a_wide_star_build_no_joint():
    assert faint_star(60).marginals({"x0": "y"})["Y"]["y"] == pytest.approx(1.4 / 1.7)


def test_impossible_evidence_raises_even_where_it_has_no_bearing():
    net = bn.Network.from_tables(
        dict.fromkeys("ABCD", NY),
        {"B": "A", "C": "B"},
        {"A": [0.5, 0.5], "B": [[1, 0], [1, 0]], "C": [[0.9, 0.1], [0.2, 0.8]], "D": [0.5, 0.5]},
    )
    for asked, engine in itertools.product("ACD", ["exact", "pgmpy", "sampling"]):
        with pytest.raises(bn.ImpossibleEvidence):
            net.query(asked, {"B": "y"}, engine=engine)


@pytest.mark.parametrize("side", [32, 70])
def test_a_grid_is_refused_and_sampling_answers(side):
    cells = list(itertools.product(range(side), repeat=2))
    parents = {
        f"{r},{c}": [f"{r - 1},{c}"] * (r > 0) + [f"{r},{c - 1}"] * (c > 0) for r, c in cells
    }
    tables = {x: np.broadcast_to([0.25, 0.75], (2,) * (len(p) + 1)) for x, p in parents.items()}
    net, corner = (
        bn.Network.from_tables(dict.fromkeys(parents, NY), parents, tables),
        [*parents][-1],
    )
    with pytest.raises(bn.TooLarge, match='limit is 1 GB.*engine="sampling"'):
        net.query(corner)
    with pytest.warns(bn.Note, match="effective sample size of 5,000"):
        estimate = net.query(corner, engine="sampling", samples=5000)
    assert estimate["y"] == pytest.approx(0.75, abs=0.03)


def test_the_limit_can_be_lowered_and_raised():
    net = random_network(np.random.default_rng(3), 40, zeros=False, fewest_states=3)
    with pytest.raises(bn.TooLarge, match="limit is 1 kB"):
        net.marginals(max_memory=1000)
    assert net.marginals(max_memory=np.inf)["v0"].equals(net.marginals()["v0"])


@pytest.fixture(scope="module")
def job():
    random = np.random.default_rng(0)
    net = random_network(random, 30, zeros=False, fewest_states=2)
    rows = with_blanks(net.sample(20_000, seed=0), random)
    return net, rows, net.predict_proba(rows, "v0")


def test_threads_share_a_network(job):
    net, rows, expected = job
    fresh = pickle.loads(pickle.dumps(net))
    with ThreadPoolExecutor(8) as pool:
        assert all(map(expected.equals, pool.map(fresh.predict_proba, [rows] * 8, ["v0"] * 8)))


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_network_answers_after_a_fork(job):
    net, rows, expected = job
    if "fork" not in multiprocessing.get_all_start_methods():
        pytest.skip("this system cannot fork")
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(net.predict_proba, (rows, "v0")).get(60).equals(expected)
