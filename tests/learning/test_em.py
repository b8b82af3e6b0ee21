import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings

import bayesnets as bn
from bayesnets.learning import em
from bayesnets.tabular.encode import encode
from bayesnets.tabular.rows import Rows
from tests.oracle import NY, Enumeration, known, random_network, randoms, with_blanks


@settings(max_examples=20)
@given(randoms)
def test_the_objective_never_falls_and_is_the_likelihood(random):
    source = random_network(random, 5, fewest_states=2)
    rows = with_blanks(source.sample(25, seed=random), random)
    data = encode(rows, None, list(source.graph)).data
    for prior in (bn.BDeu(), bn.Laplace(), bn.Hierarchical(), bn.NoPrior()):
        start = bn.fit(rows, source.graph, prior=prior).model
        fitting = em.Fitting.of(start, Rows.of(data))
        steps = list(itertools.islice(fitting.rounds(), 16))
        assert np.diff([step.objective for step in steps]).min() > -1e-9
    oracle = Enumeration(bn.Network(fitting.model(steps[0])))
    oracle.joint = np.nan_to_num(oracle.joint)
    if oracle.joint.sum() == pytest.approx(1):  # no undefined row is in reach
        logs = [np.log(oracle.given(known(row)).sum()) for _, row in rows.iterrows()]
        assert steps[1].objective == pytest.approx(sum(logs))


def test_it_recovers_a_network_where_available_cases_are_biased():
    tables = {"X": [0.5, 0.5], "Y": [[0.9, 0.1], [0.1, 0.9]]}
    rows = bn.Network.from_tables({"X": NY, "Y": NY}, {"Y": "X"}, tables).sample(20_000, seed=0)
    rows.loc[(rows["Y"] == "y") & (np.random.default_rng(0).random(len(rows)) < 0.7), "X"] = None
    assert (rows["X"].dropna() == "y").mean() == pytest.approx(0.28, abs=0.02)
    net = bn.fit(rows, [("X", "Y")])
    np.testing.assert_allclose(net.cpt("X").iloc[0], tables["X"], atol=0.015)
    np.testing.assert_allclose(net.cpt("Y"), tables["Y"], atol=0.015)


@settings(max_examples=15)
@given(randoms)
def test_a_round_by_enumeration_leaves_the_fitted_tables_as_they_are(random):
    source = random_network(random, 4, fewest_states=2)
    rows = with_blanks(source.sample(60, seed=random), random)
    net = bn.fit(rows, source.graph, prior=bn.Laplace())
    oracle = Enumeration(net)
    each = [oracle.given(known(row)) for _, row in rows.iterrows()]
    expected = sum(joint / joint.sum() for joint in each)
    for child, family in enumerate(net.model.families):
        cells = 1 + np.einsum(expected, range(expected.ndim), [*family.parents, child])
        np.testing.assert_allclose(cells / cells.sum(-1, keepdims=True), family.table, atol=2e-4)


def test_blanks_on_leaves_drop_no_row_and_need_no_em():
    rows = pd.DataFrame({"X": list("aaaabbbb"), "Y": ["n", "y", None, None, "y", "y", "y", "n"]})
    net = bn.fit(rows, [("X", "Y")], prior=bn.NoPrior())
    assert net.query("X").tolist() == [0.5, 0.5]
    assert net.cpt("Y")["y"].tolist() == [0.5, 0.75]


def test_rows_that_underflow_count_like_any_other():
    random = np.random.default_rng(0)
    classes = random.integers(2, size=30)
    rows = pd.DataFrame((random.random((30, 1500)) < 0.35 + 0.3 * classes[:, None]) * 1)
    whole = rows.assign(Y=classes)
    arcs = [("Y", at) for at in rows.columns]
    holed = bn.fit(whole.assign(Y=whole["Y"].mask(whole.index < 4)), arcs)
    assert holed.log_likelihood(whole).max() < -600
    np.testing.assert_allclose(holed.cpt(7), bn.fit(whole, arcs).cpt(7))


def test_it_says_so_if_it_does_not_converge(monkeypatch):
    monkeypatch.setattr(em, "MOST_ROUNDS", 2)
    random = np.random.default_rng(0)
    rows = with_blanks(bn.datasets.titanic(), random, 0.6)
    with pytest.warns(bn.Note, match="did not converge"):
        bn.fit(rows, [("Class", "Outcome")])


@pytest.mark.parametrize("blanks", [1, 20, 300])
def test_a_guess_at_a_blank_does_not_make_data_of_an_empty_cell(blanks):
    people = bn.datasets.titanic()
    crew = people[people["Class"] == "crew"].sample(blanks, random_state=0)
    people.loc[crew.index, "Age"] = None
    arcs = [("Class", "Age"), ("Class", "Outcome"), ("Age", "Outcome")]
    for prior in (bn.BDeu(), bn.NoPrior()):
        net = bn.fit(people, arcs, prior=prior)
        fallback = net.table({"Outcome": "death"}, "Class", "Age").fallback
        assert fallback.loc["crew", "child"] and fallback.to_numpy().sum() == 1
    assert net.probability({"Outcome": "death"}, {"Class": "crew"}) == pytest.approx(673 / 885)
    with pytest.raises(bn.ImpossibleEvidence):
        net.query("Outcome", {"Class": "crew", "Age": "child"})
