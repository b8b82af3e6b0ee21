import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bayesnets as bn


def states(values, **options):
    rows = pd.DataFrame({"x": values, "y": np.arange(len(values)) % 2})
    return bn.fit(rows, bn.naive("y", ["x"]), **options).states["x"]


def test_more_than_twelve_numbers_get_quantile_bins():
    assert states(np.arange(12.0)) == tuple(range(12))
    with pytest.warns(bn.Note, match="quantile bins"):
        assert states(np.arange(1, 101)) == ("<=20", "(20, 40]", "(40, 60]", "(60, 80]", ">80")
    assert len(states(pd.Categorical(np.arange(100)))) == 100
    assert len(bn.fit(pd.DataFrame({"x": np.arange(20)}), bn.naive("x")).states["x"]) == 20


def test_bins_override():
    assert states(np.arange(1, 101), bins={"x": 2}) == ("<=50", ">50")
    assert states([1, 2, 3], bins={"x": [-np.inf, 1.5, np.inf]}) == ("<=1.5", ">1.5")


def test_ties_and_infinities_get_finite_edges():
    assert states([*range(14), *[99] * 500]) == ("<=13", ">13")
    assert states([*[-np.inf] * 9, *range(13), *[np.inf] * 9], bins={"x": 4})[::3] == (
        "<=-1",
        ">12",
    )


@given(st.lists(st.floats(allow_nan=False), min_size=1, max_size=40), st.integers(1, 6))
def test_a_value_falls_in_the_same_bin_at_fit_query_and_prediction(values, count):
    rows = pd.DataFrame({"x": values, "y": [f"row {at}" for at in range(len(values))]})
    net = bn.fit(rows, bn.naive("y"), bins={"x": count}, prior=bn.NoPrior())
    assert (net.query("x") > 0).all()
    assert (np.diag(net.predict_proba(rows)[rows["y"]]) > 0).all()
    assert net.probability({"y": "row 0"}, {"x": values[0]}) > 0


def test_weighted_rows_get_the_edges_of_repeated_ones():
    values, weights = np.arange(30) / 7, np.arange(30) % 5
    assert states(values, weights=weights) == states(values.repeat(weights))


def test_mdl_cuts_iris_where_weka_does(samples):
    iris = bn.read_table(samples / "tables" / "iris.arff")
    net = bn.fit(iris, bn.naive("class"), bins=dict.fromkeys(iris.columns[:4], "mdl"))
    published = {
        "sepallength": (5.55, 6.15),
        "sepalwidth": (2.95, 3.35),
        "petallength": (2.45, 4.75),
    }
    for variable in net.model.variables[1:4]:
        column = iris[variable.name]
        for ours, theirs in zip(variable.edges, published[variable.name], strict=True):
            assert (column <= ours).equals(column <= theirs)


def test_identifiers_dates_and_empty_columns_are_left_out_and_constants_stay():
    rows = pd.DataFrame({"y": list("ab") * 10, "constant": 1, "empty": None, "row": range(20)})
    rows = rows.assign(name=[f"p{at}" for at in range(20)], day=pd.date_range("2024", periods=20))
    with pytest.warns(bn.Note, match="'empty'.*'row'.*'name'.*'day'"):
        assert list(bn.fit(rows, bn.naive("y")).states) == ["y", "constant"]
    assert "name" in bn.fit(rows, bn.naive("y", ["name"])).states
