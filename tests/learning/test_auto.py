from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.special import log_softmax

import bayesnets as bn
from bayesnets.core.variable import Variable
from bayesnets.inference.ensemble import Clique, Ensemble, View
from bayesnets.learning.auto import stages, weights
from bayesnets.learning.auto.terms import Term, held_out, sample_of
from bayesnets.tabular.count import Coded, count, distinct

VIEWS = (View(0, (0, 1, 2)), View(1, (0, 1)), View(2, (0, 1, 2, 3, 4), 4), View(3, (0, 1, 2), 3))


def random_rows(rows):
    rng = np.random.default_rng(0)
    codes = np.array([rng.integers(0, view.size, rows) for view in VIEWS], np.int16)
    codes[1] |= codes[0] == 1
    return distinct(Coded(tuple(Variable(v.variable, v.groups) for v in VIEWS), codes))


def held_out_loss(X, y, train):
    model = bn.Classifier().fit(X[:train], y[:train])
    chances = model.predict_proba(X[train:])
    return -np.log(chances[model.classes_ == np.asarray(y)[train:, None]]).mean()


@pytest.mark.parametrize("members", [(1,), (2,), (1, 2), (1, 2, 3)])
def test_held_out_terms_equal_counting_again_without_the_row(members):
    data = random_rows(40)
    clique = Clique(tuple(VIEWS[at] for at in members), count(data, [*members, 0]))
    found = np.empty((len(members), 3, data.rows), np.float32)
    terms = [Term(members, child, clique) for child in range(len(members))]
    held_out(terms, sample_of(data, VIEWS, 100, None), found)
    for row in range(data.rows):
        fewer = replace(data, weights=data.weights - (np.arange(data.rows) == row))
        without = replace(clique, counts=count(fewer, [*members, 0]))
        for child in range(len(members)):
            expected = without.log_lifts(child)[tuple(data.codes[list(members), row])]
            assert found[child, :, row] == pytest.approx(expected, abs=1e-4)


def test_the_weights_are_the_constrained_optimum(monkeypatch):
    monkeypatch.setattr(weights, "RIDGE", 1e-9)
    monkeypatch.setattr(weights, "SETTLED", 1e-4)
    data, rng = random_rows(500), np.random.default_rng(1)
    regression = weights.Regression(sample_of(data, VIEWS, 999, None), np.full(3, 1 / 3), rng)
    noise = rng.normal(size=(3, 3, data.rows))
    terms = (noise + np.multiply.outer([0.8, -0.8, 0.4], regression.truth)).astype(np.float32)

    def cost(x):
        logs = log_softmax(np.tensordot(x[:3], terms, 1) + x[3:, None], axis=0)
        return x[3:] @ x[3:] / 2 - (logs * regression.truth * data.weights).sum()

    best = minimize(cost, np.zeros(6), bounds=[(0, None)] * 3 + [(None, None)] * 3).x
    fit = regression.improved(terms, np.zeros(3), regression.at(terms, *np.zeros((2, 3))), 30)
    assert fit.weights[1] == 0
    assert [*fit.weights, *(fit.offset - fit.offset.mean())] == pytest.approx(best, abs=5e-3)


def test_the_star_at_weight_one_is_naive_bayes():
    people = bn.datasets.titanic()
    plain = bn.fit(people, bn.naive("Outcome"), prior=bn.NoPrior())
    root, *leaves = plain.model.families
    cliques = tuple(
        Clique((View(at, tuple(range(len(leaf.counts.T)))),), 1e6 * leaf.counts.T, (1.0,))
        for at, leaf in enumerate(leaves, 1)
    )
    boy = np.array([[-1], [0], [0], [0]], np.int16)
    found = Ensemble(root.table, np.zeros(2), cliques).probabilities(boy)
    assert found[0, 0] == pytest.approx(0.316935, abs=1e-6)


def test_an_unknown_value_is_summed_out_of_the_counts():
    data, prior = random_rows(300), np.array([0.2, 0.3, 0.5])
    three = Clique(VIEWS[1:], count(data, [1, 2, 3, 0]), (0.5, 0.9, 1.5))
    two = Clique(VIEWS[2:], count(data, [2, 3, 0]), (0.9, 1.5))
    codes = data.codes.copy()
    codes[1, ::2] = -1
    found, whole, fewer = (
        Ensemble(prior, np.zeros(3), (clique,)).probabilities(rows)
        for clique, rows in [(three, codes), (three, data.codes), (two, data.codes)]
    )
    assert found[::2] == pytest.approx(fewer[::2])
    assert found[1::2] == pytest.approx(whole[1::2])


def test_it_finds_a_parity_that_no_single_feature_shows():
    X = np.random.default_rng(0).integers(0, 2, (1500, 8))
    assert held_out_loss(X, X[:, 1] ^ X[:, 4] ^ X[:, 6], 1000) < 0.01


def test_it_follows_a_curved_boundary():
    X = np.random.default_rng(0).normal(size=(1600, 4))
    assert held_out_loss(X, X[:, 0] ** 2 + X[:, 1] ** 2 < 1.4, 600) < 0.15


def test_copies_of_a_feature_are_not_counted_ten_times():
    rng = np.random.default_rng(0)
    y = rng.integers(0, 2, 2000)
    X = np.repeat((y ^ (rng.random(2000) < 0.2))[:, None], 10, axis=1)
    found = bn.Classifier().fit(X, y).predict_proba(X)[:, 1]
    assert found[X[:, 0] == 1] == pytest.approx(y[X[:, 0] == 1].mean(), abs=0.005)


@pytest.mark.parametrize("columns", [15, 400])
def test_noise_gives_little_confidence(columns):
    rng = np.random.default_rng(0)
    X, y = rng.integers(0, 3, (3000, columns)), rng.integers(0, 2, 3000)
    assert held_out_loss(X, y, 1000) < np.log(2) + 0.05


def test_a_few_telling_columns_are_found_among_many():
    rng = np.random.default_rng(0)
    X = rng.integers(0, 2, (1000, 500))
    assert held_out_loss(X, X[:, 7] & X[:, 300] | X[:, 499], 500) < 0.05


def test_judging_on_a_sample_keeps_a_rare_class_at_its_true_rate(monkeypatch):
    monkeypatch.setattr(stages, "MOST_ROWS", 2000)
    rng = np.random.default_rng(0)
    X = rng.integers(0, 4, (40_000, 8))
    truth = np.where(X[:, 0] == X[:, 1], 0.08, 0.01)
    y = rng.random(len(X)) < truth
    found = bn.Classifier().fit(X, y).predict_proba(X)[:, 1]
    assert found.mean() == pytest.approx(y.mean(), rel=0.15)  # in the sample it is a half
    assert np.abs(found - truth).mean() < 0.008


def test_the_order_of_the_rows_makes_no_difference():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(300, 4))).assign(y=lambda f: f[0] * f[1] > 0)
    first, second = (bn.Classifier().fit(f, "y").predict_proba(frame) for f in (frame, frame[::-1]))
    assert (first == second).all()


def test_too_many_classes_are_refused():
    with pytest.raises(bn.TooLarge, match="structure='naive'"):
        bn.Classifier().fit(np.zeros((1001, 1)), np.arange(1001))


@pytest.mark.parametrize(
    ("name", "most"), [("tic-tac-toe", 0.05), ("car", 0.1), ("soybean", 0.2), ("credit-g", 0.58)]
)
def test_public_tables_are_predicted_well(samples, name, most):
    table = bn.read_table(samples / "tables" / f"{name}.arff").sample(frac=1, random_state=0)
    assert held_out_loss(table.iloc[:, :-1], table.iloc[:, -1], len(table) * 4 // 5) < most
