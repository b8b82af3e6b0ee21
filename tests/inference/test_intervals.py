import itertools

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import bayesnets as bn
from tests.oracle import ab

DEATH, AXES = {"Outcome": "death"}, ("Class", ["Gender", "Age"])
BOYS = {"Gender": "male", "Age": "child"}
DEEPER = [("Class", "Gender"), ("Class", "Age"), ("Gender", "Outcome"), ("Class", "Outcome")]


@pytest.fixture(scope="module")
def people():
    return bn.datasets.titanic()


def test_a_table_entry_gets_the_jeffreys_interval(people):
    complete = list(itertools.combinations(people.columns, 2))
    for structure in (bn.full_joint("Outcome"), complete):
        net = bn.fit(people, structure)
        assert net.interval(DEATH, {"Class": "3rd", **BOYS}, 0.9) == pytest.approx(
            stats.beta(35.5, 13.5).interval(0.9)
        )
        assert net.interval(DEATH, {"Class": "1st", **BOYS}) == pytest.approx((0, 0.3794), abs=1e-4)
        assert net.interval(DEATH, {"Class": "crew", **BOYS}) == (0, 1)
        assert net.interval({"Age": "child"}, BOYS) == (1, 1)


def test_the_star_is_sure_and_wrong_about_second_class_boys(people):
    bounds = bn.fit(people, bn.naive("Outcome")).interval(DEATH, {"Class": "2nd", **BOYS})
    assert bounds == pytest.approx((0.41, 0.63), abs=0.005)


def test_a_users_own_prior_sets_the_pseudo_counts():
    rows = pd.DataFrame({"X": list("aaab")})
    for prior, (a, b) in [(bn.Laplace(2), (5, 3)), (bn.Dirichlet({"X": [10, 20]}), (13, 21))]:
        net = bn.fit(rows, bn.naive("X"), prior=prior)
        assert net.interval({"X": "a"}) == pytest.approx(stats.beta(a, b).interval(0.95))


def test_propagation_agrees_with_drawing_the_tables():
    rows, random = ab().sample(400, seed=1), np.random.default_rng(0)
    counts = pd.crosstab(rows["A"], rows["B"]).to_numpy() + 0.5
    a = random.beta(*(counts.sum(axis=1)[::-1] - 0.5), 100_000)
    b_if_n, b_if_y = (random.beta(y, n, 100_000) for n, y in counts)
    drawn = a * b_if_y / (a * b_if_y + (1 - a) * b_if_n)
    bounds = bn.fit(rows, [("A", "B")]).interval({"A": "y"}, {"B": "y"})
    assert bounds == pytest.approx(np.quantile(drawn, [0.025, 0.975]), abs=0.003)


def test_tables_set_by_hand_are_exact():
    net = bn.fit(ab().sample(50, seed=0), [("A", "B")])
    assert net.with_table("A", [0.4, 0.6]).interval({"A": "y"}) == pytest.approx((0.6, 0.6))
    assert net.do({"A": "y"}).interval({"B": "y"})[1] > net.probability({"B": "y"}, {"A": "y"})
    assert ab().table({"B": "y"}, "A").lower is None
    with pytest.raises(bn.InvalidInput, match="no counts"):
        ab().interval({"A": "y"})


def test_filled_in_cells_do_not_count_as_observed():
    rows = ab().sample(2000, seed=0)
    rows.loc[100:, "A"] = None
    by_em, complete = (
        bn.fit(x, [("A", "B")]).interval({"B": "y"}, {"A": "y"}) for x in (rows, rows[:100])
    )
    assert np.diff(by_em) == pytest.approx(np.diff(complete), rel=0.25)


@pytest.mark.parametrize(
    ("structure", "event", "axes"),
    [
        (bn.naive("Outcome"), DEATH, AXES),
        (bn.full_joint("Outcome"), DEATH, AXES),
        (DEEPER, {"Gender": "male"}, ("Class", ["Outcome", "Age"])),
    ],
    ids=["star", "full joint", "deeper"],
)
def test_intervals_cover_the_truth_as_often_as_they_claim(people, structure, event, axes):
    source = bn.fit(people, structure)
    truth, held, rows = source.table(event, *axes).probability, [], []
    for seed, count in enumerate([100, 300, 1000] * 50):
        sample = source.sample(count, seed=seed)
        table = bn.fit(sample, structure).table(event, *axes, support_from=sample)
        held.append((table.lower <= truth) & (truth <= table.upper))
        rows.append(table.support)
    held, rows = np.array(held), np.array(rows)
    assert 0.93 <= held[rows > 0].mean() <= 0.98
    assert held[(rows > 0) & (rows <= 10)].mean() >= 0.92
