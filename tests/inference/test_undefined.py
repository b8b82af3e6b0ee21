import numpy as np
import pandas as pd
import pytest

import bayesnets as bn


@pytest.fixture
def collider():
    """A and B are independent in the graph, but (y, y) never occurred."""
    rows = pd.DataFrame({"A": list("nnyn"), "B": list("nynn"), "C": list("nyyy")})
    return bn.fit(rows, [("A", "C"), ("B", "C")], prior=bn.NoPrior())


def test_a_row_without_data_is_undefined_and_never_uniform(collider):
    assert collider.cpt("C").loc["y", "y"].isna().all()
    for evidence in ({"A": "y", "B": "y"}, {}):
        with pytest.warns(bn.Note, match="no data"):
            assert collider.query("C", evidence).isna().all()
    for question in (
        lambda: collider.sample(200, seed=0),
        lambda: collider.most_probable({"A": "y", "B": "y"}),
    ):
        with pytest.raises(bn.InvalidInput, match="no data"):
            question()


def test_answers_that_do_not_depend_on_it_stand(collider):
    assert collider.probability({"C": "y"}, {"A": "n"}) == pytest.approx(0.75 * 0.5 + 0.25)
    marginals = collider.marginals()
    assert marginals["A"]["y"] == pytest.approx(0.25)
    assert marginals["C"].isna().all()
    table = collider.table({"C": "y"}, "A", "B")
    assert table.fallback.to_numpy().tolist() == [[False, False], [False, True]]


def test_reached_with_probability_zero_it_contributes_zero():
    people = bn.datasets.titanic()
    arcs = [("Class", "Age"), ("Class", "Outcome"), ("Age", "Outcome")]
    net = bn.fit(people, arcs, prior=bn.NoPrior())
    assert np.isnan(net.cpt("Outcome").loc[("crew", "child"), "death"])
    assert net.probability({"Outcome": "death"}) == pytest.approx(1490 / 2201)
    assert len(net.sample(5000, seed=0)) == 5000
