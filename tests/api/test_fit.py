from decimal import Decimal

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings

import bayesnets as bn
from tests.oracle import NY, random_network, randoms

DEATH, AXES = {"Outcome": "death"}, ("Class", ["Gender", "Age"])


@pytest.fixture(scope="module")
def people():
    return bn.datasets.titanic()


def test_titanic_tables_match_the_published_values(people):
    naive = [
        [0.316935, 0.527924, 0.043727, 0.099270],
        [0.522135, 0.724782, 0.097214, 0.206056],
        [0.696059, 0.846617, 0.184136, 0.352318],
        [0.710219, 0.855222, 0.194548, 0.367951],
    ]
    plain = bn.fit(people, bn.naive("Outcome"), prior=bn.NoPrior())
    np.testing.assert_allclose(plain.table(DEATH, *AXES).probability, naive, atol=1e-6)
    for recipe, first_class, right in [
        (bn.naive, [0.318079, 0.528467, 0.044317, 0.100250], 1713),
        (bn.full_joint, [0.029412, 0.673975, 0.119048, 0.028800], 1740),
    ]:
        net = bn.fit(people, recipe("Outcome"))
        np.testing.assert_allclose(
            net.table(DEATH, *AXES).probability.loc["1st"], first_class, atol=1e-6
        )
        assert (net.predict(people) == people["Outcome"]).sum() == right


@settings(max_examples=10)
@given(randoms)
def test_tables_match_pgmpys_estimator(random):
    from pgmpy.models import DiscreteBayesianNetwork
    from pgmpy.parameter_estimator import DiscreteBayesianEstimator

    source = random_network(random, 6, fewest_states=2)
    rows = source.sample(60, seed=random).astype(str)
    for prior, options in [
        (bn.BDeu(3), {"prior_type": "BDeu", "equivalent_sample_size": 3}),
        (bn.Laplace(), {"prior_type": "K2"}),
    ]:
        theirs = DiscreteBayesianNetwork(nx.DiGraph(source.graph))
        theirs = bn.from_pgmpy(theirs.fit(rows, estimator=DiscreteBayesianEstimator(**options)))
        names = list(source.states)
        np.testing.assert_allclose(
            bn.fit(rows, source.graph, prior=prior).query(names), theirs.query(names), rtol=1e-9
        )


@pytest.mark.parametrize("recipe", [bn.naive, bn.full_joint])
def test_weights_equal_repeated_rows(people, recipe):
    counts = people.groupby(list(people.columns), observed=False).size().reset_index(name="Freq")
    expected = bn.fit(people, recipe("Outcome")).query(list(people.columns))
    for frame, weights in [(counts, "freq"), (counts.iloc[:, :4], counts["Freq"].to_numpy())]:
        found = bn.fit(frame, recipe("Outcome"), weights=weights).query(list(people.columns))
        pd.testing.assert_series_equal(found, expected)
    with pytest.raises(bn.InvalidInput, match="weights='Freq'"):
        bn.fit(counts, recipe("Outcome"))


def test_a_categorical_keeps_its_order_and_unused_levels():
    levels = pd.Categorical(["low", "high"] * 3, ["low", "mid", "high"], ordered=True)
    net = bn.fit(pd.DataFrame({"X": levels}), bn.naive("X"), prior=bn.Laplace(1))
    assert list(net.query("X").items()) == [("low", 4 / 9), ("mid", 1 / 9), ("high", 4 / 9)]


def test_other_columns_are_sorted_and_keep_their_types():
    rows = pd.DataFrame(
        {
            "int": [10, 2, -1],
            "text": ["10", "9", "b"],
            "flag": [True, False, True],
            "wide": [0, 10**12, 5],
        }
    )
    before = rows.copy()
    states = bn.fit(rows, bn.naive("int"), states={"flag": [True, False]}).states
    assert states == {
        "int": (-1, 2, 10),
        "text": ("9", "10", "b"),
        "flag": (True, False),
        "wide": (0, 5, 10**12),
    }
    assert [type(each[0]) for each in states.values()] == [int, str, bool, int]
    assert rows.equals(before)


def test_dirichlet_adds_the_users_pseudo_counts():
    rows = pd.DataFrame({"X": list("aab"), "Y": list("nyy")})
    prior = bn.Dirichlet({"X": 1, "Y": {"a": [3, 1], "b": {"n": 0, "y": 4}}})
    net = bn.fit(rows, [("X", "Y")], prior=prior)
    np.testing.assert_allclose(net.cpt("X"), [[3 / 5, 2 / 5]])
    np.testing.assert_allclose(net.cpt("Y"), [[4 / 6, 2 / 6], [0, 1]])


def test_a_recipe_leaves_out_rows_with_a_blank_target(people):
    holed = people.assign(Outcome=people["Outcome"].mask(people.index < 7))
    with pytest.warns(bn.Note, match="Left out 7 rows"):
        net = bn.fit(holed, bn.naive("Outcome"))
    assert net.cpt("Class").equals(bn.fit(people[7:], bn.naive("Outcome")).cpt("Class"))


def test_the_kaggle_file_just_works(samples):
    net = bn.fit(samples / "tables" / "titanic-kaggle.csv", bn.naive("Survived"))
    assert list(net.states) == [
        "Survived",
        "Pclass",
        "Sex",
        "Age",
        "SibSp",
        "Parch",
        "Fare",
        "Embarked",
    ]
    assert any("'Name'" in note and "'PassengerId'" in note for note in net.notes)
    young, grown = (net.probability({"Survived": 1}, {"Age": age}) for age in (4, 29.5))
    assert young > grown + 0.05
    assert net.predict_proba(pd.DataFrame({"Age": [4, 29.5]}))[1].tolist() == pytest.approx(
        [young, grown]
    )


WIDE = pd.DataFrame(np.tile(np.arange(10)[:, None], 12))


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda x: bn.fit(x, bn.naive("Outcom")), bn.UnknownLabel, "Did you mean 'Outcome'"),
        (lambda x: bn.fit(x, [("Age", "Class"), ("Class", "Age")]), bn.InvalidInput, "cycle"),
        (lambda x: bn.fit(x, "naive"), bn.InvalidInput, "recipe"),
        (lambda x: bn.fit(x[:0], bn.naive("Age")), bn.InvalidInput, "no rows"),
        (lambda x: bn.fit(x[["Age", "Age"]], bn.naive("Age")), bn.InvalidInput, "twice"),
        (lambda x: bn.fit(x.to_numpy(), bn.naive(0)), bn.InvalidInput, "DataFrame"),
        (lambda x: bn.fit(x[:2], bn.naive("Age"), weights=[1, -1]), bn.InvalidInput, "negative"),
        (lambda x: bn.fit(x[:2], bn.naive("Age"), weights=[0, 0]), bn.InvalidInput, "zero"),
        (lambda x: bn.fit(x, bn.naive("Age"), weights=[1]), bn.InvalidInput, "one each"),
        (lambda x: bn.fit(x, bn.naive("Age"), prior="bdeu"), bn.InvalidInput, "bn.BDeu"),
        (lambda x: bn.fit(x, bn.naive("Age"), prior=bn.BDeu(0)), bn.InvalidInput, "above 0"),
        (
            lambda x: bn.fit(x, bn.naive("Age"), prior=bn.Dirichlet({"Sex": 1})),
            bn.UnknownLabel,
            "Sex",
        ),
        (lambda x: bn.fit(x, bn.naive("Age"), states={"Age": ["child"]}), bn.UnknownLabel, "adult"),
        (lambda x: bn.fit(x, bn.naive("Age"), bins={"Class": 2}), bn.InvalidInput, "numbers"),
        (lambda _: bn.fit(WIDE, [(at, 11) for at in range(11)]), bn.TooLarge, "limit"),
    ],
)
def test_bad_input_says_what_to_do(people, call, error, words):
    with pytest.raises(error, match=words):
        call(people)


@pytest.mark.parametrize(
    "counted",
    [
        lambda rows: rows.groupby(list(rows), observed=True, as_index=False).size(),
        lambda rows: rows.groupby(list(rows), observed=True).size().reset_index(),
        lambda rows: rows.value_counts().reset_index(),
        lambda rows: rows.value_counts(normalize=True).reset_index(),
    ],
)
def test_the_counts_that_pandas_makes_are_weights_and_never_a_variable(people, counted):
    table, recipe = counted(people), bn.naive("Outcome")
    name = table.columns[-1]
    with pytest.raises(bn.InvalidInput, match=f"weights={name!r}"):
        bn.fit(table, recipe)
    with pytest.raises(bn.InvalidInput, match=f"weights={name!r}"):
        bn.fit(people, recipe).score(table)
    for weights in (name, table[name], table[name].to_numpy(), table[name] * 2.5):
        net = bn.fit(table, recipe, prior=bn.NoPrior(), weights=weights)
        assert set(net.states) == set(people)
        assert net.probability({"Outcome": "death"}) == pytest.approx(1490 / 2201)


def test_a_column_given_as_weights_is_no_feature_in_any_call(people):
    table = people.value_counts().reset_index(name="w")
    scores = (bn.evaluate(bn.naive("Outcome"), table, weights=x).scores for x in ("w", table["w"]))
    pd.testing.assert_frame_equal(*scores)
    assert "w" not in bn.information_gain(table, "Outcome", weights=table["w"])
    model = bn.Classifier("joint").fit(table, "Outcome", table["w"])
    assert "w" not in model.graph and model.score(table, "Outcome", "w") == 1740 / 2201
    kept = bn.evaluate(bn.naive("Outcome", ["w"]), table, weights=table["w"])
    assert kept.rows == 2201


@pytest.mark.parametrize("kind", [np.float32, lambda x: Decimal(str(x))])
def test_a_number_of_any_type_falls_in_the_same_bin_alone_as_in_a_frame(kind):
    rows = pd.DataFrame({"x": [kind(at / 10) for at in range(30)], "y": np.arange(30) > 11})
    net = bn.fit(rows, bn.naive("y"))
    assert net.states["x"][1] == "(0.5, 1.1]"
    alone = [net.query("y", {"x": rows["x"].iloc[at]}) for at in range(30)]
    np.testing.assert_allclose(alone, net.predict_proba(rows))


def test_a_column_cut_by_pandas_takes_raw_numbers():
    raw = pd.DataFrame({"x": np.arange(321, 361) / 10, "y": np.arange(40) > 19})
    cut = raw.assign(x=pd.qcut(raw["x"], 2))
    net = bn.fit(cut, bn.naive("y"))
    assert net.predict(raw).tolist() == net.predict(cut).tolist() == raw["y"].tolist()
    assert "(32.099, 34.05]" in str(net.table({"y": True}, "x"))
    assert net.query("y", {"x": "(32.099, 34.05]"}).equals(net.query("y", {"x": 33}))


def test_two_ends_are_not_taken_for_two_bins():
    net = bn.fit(pd.DataFrame({"x": np.arange(40) / 2, "y": np.arange(40) > 9}), bn.naive("y"))
    with pytest.raises(bn.UnknownLabel, match="For a range, list its bins"):
        net.query("y", {"x": (1, 18)})


def test_a_measurement_as_the_target_gets_a_note():
    rows = pd.DataFrame({"mass": np.arange(80) // 2 * 25, "sex": ["f", "m"] * 40})
    assert "each number in 'mass' as a class" in bn.fit(rows, bn.naive("mass")).notes[0]
    assert not bn.fit(rows, bn.naive("mass"), bins={"mass": 3}).notes


@pytest.mark.parametrize("name", ["size", "count"])
def test_an_ordinary_column_is_not_taken_for_counts_beside_identifiers(name):
    random = np.random.default_rng(0)
    houses = pd.DataFrame({"address": [f"{at} Elm St" for at in range(99)]})
    houses["listed"] = pd.date_range("2020-01-01", periods=99)
    houses["sold"], houses[name] = random.choice(NY, 99), random.integers(40, 200, 99)
    assert list(bn.fit(houses, bn.naive("sold")).states) == ["sold", name]
    wide = pd.DataFrame(random.choice(NY, (30, 25))).add_prefix("x").assign(size=range(40, 70))
    assert "size" in bn.fit(wide, bn.naive("x0")).states
