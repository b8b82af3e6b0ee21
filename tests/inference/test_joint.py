import numpy as np
import pandas as pd
import pytest
from hypothesis import given

import bayesnets as bn
from tests.oracle import (
    Enumeration,
    complete_graph,
    known,
    random_evidence,
    random_network,
    randoms,
    with_blanks,
)


def sparse_and_dense(random):
    rows = random_network(random, 4).sample(random.integers(1, 30), seed=random)
    dense = bn.fit(rows, complete_graph(rows.columns))
    return bn.fit(rows, bn.full_joint()), dense, Enumeration(dense)


@given(randoms)
def test_under_bdeu_it_equals_the_complete_graph(random):
    sparse, dense, oracle = sparse_and_dense(random)
    evidence = random_evidence(random, dense)
    np.testing.assert_allclose(
        sparse.query(["v2", "v0"], evidence), oracle.query(["v2", "v0"], evidence)
    )
    np.testing.assert_allclose(sparse.marginals(evidence)["v1"], oracle.query(["v1"], evidence))
    pd.testing.assert_frame_equal(sparse.cpt("v2"), dense.cpt("v2"))
    joint, guess = oracle.given(evidence), {**evidence, **sparse.most_probable(evidence)}
    assert joint[tuple(dense.states[x].index(guess[x]) for x in oracle.names)] == pytest.approx(
        joint.max()
    )

    rows = with_blanks(dense.sample(40, seed=random), random)
    np.testing.assert_allclose(sparse.predict_proba(rows, "v1"), dense.predict_proba(rows, "v1"))
    np.testing.assert_allclose(sparse.log_likelihood(rows), dense.log_likelihood(rows), atol=1e-12)
    ours, theirs = (dense.log_likelihood(net.impute(rows)) for net in (sparse, dense))
    np.testing.assert_allclose(ours, theirs, atol=1e-12)


@pytest.mark.parametrize("seed", range(5))
def test_samples_mix_stored_and_imaginary_rows(seed):
    random = np.random.default_rng(seed)
    sparse, dense, oracle = sparse_and_dense(random)
    evidence = random_evidence(random, dense)
    shares = sparse.sample(50_000, evidence, seed=0).groupby(oracle.names, observed=False).size()
    np.testing.assert_allclose(shares / 50_000, oracle.query(oracle.names, evidence), atol=0.01)


def test_twenty_three_columns_cost_no_more_than_the_data(samples):
    rows = pd.read_csv(samples / "tables" / "agaricus-lepiota.data", header=None)
    net = bn.fit(rows, bn.full_joint(0))
    assert net.predict(rows).equals(rows[0])
    smelly = rows[rows[5] == "n"]
    expected = ((smelly[0] == "p").sum() + 5 / 18) / (len(smelly) + 5 / 9)
    assert net.probability({0: "p"}, {5: "n"}) == pytest.approx(expected)
    assert net.graph.number_of_edges() == 23 * 22 / 2
    for too_large in (lambda: net.cpt(0), net.to_pgmpy):
        with pytest.raises(bn.TooLarge):
            too_large()
    with pytest.raises(bn.InvalidInput, match="outweigh"):
        bn.fit(rows, bn.full_joint(0), prior=bn.Laplace())


def test_two_thousand_columns_do_not_underflow():
    rows = pd.DataFrame(np.random.default_rng(0).integers(2, size=(30, 2000)))
    net = bn.fit(rows, bn.full_joint(0))
    np.testing.assert_allclose(net.predict_proba(1 - rows), 0.5)
    np.testing.assert_allclose(net.log_likelihood(1 - rows), np.log(5 / 35) - 2000 * np.log(2))


def test_laplace_merges_the_pseudo_counts_of_merged_cells():
    people = bn.datasets.titanic()
    net = bn.fit(people, bn.full_joint("Outcome"), prior=bn.Laplace(1))
    assert net.probability({"Outcome": "death"}, {"Age": "child"}) == pytest.approx(
        (52 + 8) / (109 + 16)
    )


def test_blanks_become_a_state_that_queries_show_and_tables_leave_out():
    rows = pd.DataFrame({"X": ["a", "a", None, None, None, "b"], "Y": list("nyyyyn")})
    net = bn.fit(rows, bn.full_joint("Y"), prior=bn.NoPrior())
    assert net.query("X").to_dict() == pytest.approx({"a": 2 / 6, "b": 1 / 6, "(blank)": 3 / 6})
    assert net.table({"Y": "y"}, "X").probability.index.tolist() == ["a", "b"]
    assert net.predict_proba(rows)["y"][2] == pytest.approx(4 / 6)
    assert known(net.impute(rows).iloc[2]) == {"X": "a", "Y": "y"}
    assert net.sample(500, seed=0)["X"].isna().mean() == pytest.approx(0.5, abs=0.08)
