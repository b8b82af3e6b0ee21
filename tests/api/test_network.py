import dataclasses

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import bayesnets as bn
from tests.oracle import NY, ab

DEATH, AXES = {"Outcome": "death"}, ("Class", ["Gender", "Age"])


@pytest.fixture(scope="module")
def people():
    return bn.datasets.titanic()


@pytest.fixture
def six():
    rows = pd.DataFrame({"X": list("aaabbb"), "Y": list("nnnyyn")})
    return bn.fit(rows, bn.naive("Y"), prior=bn.NoPrior())


def test_an_integer_is_never_a_position():
    net = ab([1, 2])
    for spelled in (1, 1.0, " 1", np.int8(1)):
        assert net.probability({"B": "y"}, {"A": spelled}) == pytest.approx(0.1)
    with pytest.raises(bn.UnknownLabel, match="1, 2"):
        net.query("B", {"A": 0})


def test_soft_evidence_leaves_the_network_unchanged():
    net = ab()
    assert net.probability({"A": "y"}, {"B": {"n": 0.2, "y": 0.8}}) == pytest.approx(
        0.5285, abs=1e-4
    )
    assert net.probability({"A": "y"}, {"B": {"n": 2, "y": 8}}) == pytest.approx(0.5285, abs=1e-4)
    assert net.probability({"A": "y"}, {"B": None}) == pytest.approx(0.3)


def test_nothing_that_a_caller_gets_can_change_the_network():
    net = ab()
    answer, table = net.query("A"), net.cpt("B")
    answer.iloc[0], answer.index.name, table.iloc[0, 0] = 9, "other", 9
    net.states.clear()
    assert net.query("A").index.name == "A"
    assert net.query("B").tolist() == pytest.approx([0.69, 0.31])
    with pytest.raises(nx.NetworkXError):
        net.graph.add_edge("B", "C")
    with pytest.raises(dataclasses.FrozenInstanceError):
        net.model = None
    assert net.with_table("A", [0, 1]).query("B")["y"] == pytest.approx(0.8)
    assert net.with_table("B", net.cpt("B").iloc[::-1, ::-1]).cpt("B").equals(net.cpt("B"))


def test_parents_keep_the_order_given():
    rows = dict(
        zip([("n", "n"), ("n", "y"), ("y", "n"), ("y", "y")], [0.1, 0.2, 0.7, 0.9], strict=True)
    )
    for table in (
        {k: [1 - p, p] for k, p in rows.items()},
        [[[0.9, 0.1], [0.8, 0.2]], [[0.3, 0.7], [0.1, 0.9]]],
    ):
        net = bn.Network.from_tables(
            dict.fromkeys("ABC", NY),
            {"C": ["B", "A"]},
            {"A": [0.5, 0.5], "B": [0.5, 0.5], "C": table},
        )
        assert net.probability({"C": "y"}, {"B": "n", "A": "y"}) == pytest.approx(0.2)
        assert net.cpt("C").index.names == ["B", "A"]


def test_rows_that_nearly_sum_to_one_are_renormalised():
    assert ab().with_table("A", [0.3333, 0.6666]).query("A")["n"] == pytest.approx(1 / 3)


def test_prediction_keeps_the_index_and_sums_out_blanks(six):
    rows = pd.DataFrame({"X": ["b", "a", "b", None], "Y": "n", "extra": 1}, index=[2, 0, 1, 1])
    assert list(six.predict(rows).items()) == [(2, "y"), (0, "n"), (1, "y"), (1, "n")]
    assert six.predict_proba(rows)["y"].tolist() == pytest.approx([2 / 3, 0, 2 / 3, 1 / 3])
    assert six.predict_proba(rows[:0]).shape == (0, 2)
    assert six.predict(rows[:0]).empty


def test_a_new_label_is_a_blank_with_one_warning(six):
    rows = pd.DataFrame({"X": ["c", "c", "a"]})
    with pytest.warns(bn.Note, match="'c' in 'X' \\(2 rows\\)") as notes:
        assert six.predict_proba(rows)["y"][0] == pytest.approx(1 / 3)
    assert [note.filename for note in notes] == [__file__]
    with pytest.raises(bn.UnknownLabel):
        six.predict(rows, unknown="error")
    assert six.impute(rows.assign(Y=None)).to_numpy().tolist() == [
        ["c", "n"],
        ["c", "n"],
        ["a", "n"],
    ]


def test_an_impossible_row_gets_no_answer():
    rows = pd.DataFrame({"X": list("ab"), "Z": list("ab"), "Y": [7, 8]})
    net = bn.fit(rows, bn.naive("Y"), prior=bn.NoPrior())
    with pytest.warns(bn.Note, match="1 row impossible") as notes:
        labels = net.predict(rows.assign(Z="a"))
    assert len(notes) == 1
    assert labels.tolist() == [7, pd.NA]


def test_predict_is_marginal_and_most_probable_is_joint():
    net = bn.Network.from_tables(
        {"Y": NY, "Z": NY}, {"Z": "Y"}, {"Y": [0.4, 0.6], "Z": [[1, 0], [0.5, 0.5]]}
    )
    assert net.predict(pd.DataFrame({"Z": [None]}), "Y").tolist() == ["y"]
    assert net.most_probable() == {"Y": "n", "Z": "n"}


def test_ties_go_to_the_state_more_probable_without_evidence():
    rows = pd.DataFrame({"X": list("aabbb"), "Y": list("nyyyy")})
    for recipe in (bn.naive, bn.full_joint):
        net = bn.fit(rows, recipe("Y"), prior=bn.NoPrior())
        assert net.predict(rows)[0] == net.table({"Y": "n"}, "X").decision.iloc[0, 0] == "y"


def test_impute_keeps_types_and_writes_bins_as_labels():
    rows = pd.DataFrame(
        {"n": np.arange(40) / 2, "k": [1.0] * 20 + [2.0] * 20, "t": [*"a" * 20, *"b" * 20]}
    )
    net = bn.fit(rows, bn.naive("t"), bins={"n": [9.75]})
    filled = net.impute(pd.DataFrame({"n": [None, 1.5], "k": [None, 1], "t": ["b", None]}))
    assert filled.to_numpy().tolist() == [[">9.75", 2.0, "b"], [1.5, 1.0, "a"]]
    assert filled["k"].dtype == float


def test_support_comes_from_counts_then_from_the_frame(people):
    counts = pd.crosstab(people["Class"], [people["Gender"], people["Age"]]).to_numpy()
    naive, joint = (bn.fit(people, recipe("Outcome")) for recipe in (bn.naive, bn.full_joint))
    assert naive.table(DEATH, *AXES).support is None
    assert naive.table(DEATH, "Class").support.iloc[:, 0].tolist() == [325, 285, 706, 885]
    assert (naive.table(DEATH, *AXES, support_from=people).support == counts).all(axis=None)
    assert (joint.table(DEATH, *AXES).support == counts).all(axis=None)
    assert joint.table(DEATH, "Age", given={"Class": ["1st", "2nd"]}).support.iloc[0, 0] == 30


def test_only_cells_of_the_prior_alone_are_fallbacks(people):
    family = [(parent, "Outcome") for parent in ("Class", "Age")]
    for structure in (bn.full_joint("Outcome"), [*family, ("Class", "Gender")]):
        for prior, expected in [(bn.BDeu(), 0.5), (bn.NoPrior(), np.nan)]:
            table = bn.fit(people, structure, prior=prior).table(DEATH, *AXES)
            assert np.argwhere(table.fallback).tolist() == [[3, 0], [3, 2]]
            assert table.probability.iloc[3, 0] == pytest.approx(expected, nan_ok=True)
    star = bn.fit(people, bn.naive("Outcome")).table(DEATH, *AXES, support_from=people)
    assert not star.fallback.any(axis=None)


def test_a_stars_contributions_add_up_to_the_log_odds(people):
    net, row = (
        bn.fit(people, bn.naive("Outcome")),
        {"Class": "1st", "Gender": "female", "Age": "adult"},
    )
    found, gender = net.explain(row), net.cpt("Gender")["female"]
    assert (found.answer, found.rival) == ("survival", "death")
    assert found.contributions["Gender"] == pytest.approx(
        np.log(gender["survival"] / gender["death"])
    )
    assert found.prior + found.contributions.sum() == pytest.approx(
        np.log(0.89975 / 0.10025), abs=1e-4
    )
    assert abs(bn.fit(people, bn.full_joint("Outcome")).explain(row).interaction) > 0.1


def test_a_value_that_rules_a_class_out_explains_all(six):
    assert six.explain({"X": "a"}).contributions["X"] == np.inf


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda x: x.query("C"), bn.UnknownLabel, "'A', 'B'"),
        (lambda x: x.query([]), bn.InvalidInput, "empty"),
        (lambda x: x.query(["A", "A"]), bn.InvalidInput, "twice"),
        (lambda x: x.query("A", {"B": "maybe"}), bn.UnknownLabel, "'n', 'y'"),
        (lambda x: x.query("A", {"B": "y", " B": "n"}), bn.InvalidInput, "twice"),
        (lambda x: x.query("A", {"B": {"y": 0.8}}), bn.InvalidInput, "each of"),
        (lambda x: x.query("A", {"B": []}), bn.ImpossibleEvidence, "zero"),
        (lambda x: x.query("A", "B"), bn.InvalidInput, "must map"),
        (lambda x: x.query("A", engine="fast"), bn.InvalidInput, "sampling"),
        (lambda x: x.query("A", max_memory="1GB"), bn.InvalidInput, "bytes"),
        (lambda x: x.probability("A"), bn.InvalidInput, "must map"),
        (lambda x: x.table({"A": "y"}, "A"), bn.InvalidInput, "twice"),
        (lambda x: x.sample(-1), bn.InvalidInput, "whole number"),
        (lambda x: x.sample(1, seed="x"), bn.InvalidInput, "seed"),
        (lambda x: x.predict(pd.DataFrame({"B": NY})), bn.InvalidInput, "target="),
        (lambda x: x.predict(pd.DataFrame({"C": NY}), "A"), bn.InvalidInput, "no column"),
        (lambda x: x.with_table("A", [0.5, 0.6]), bn.InvalidInput, "sum to 1.1"),
        (lambda x: x.with_table("A", [1.5, -0.5]), bn.InvalidInput, "negative"),
        (lambda x: x.with_table("B", [0.5, 0.5]), bn.InvalidInput, "shape"),
        (lambda x: x.with_table("B", {"n": [0.5, 0.5]}), bn.InvalidInput, "no row given"),
        (lambda x: x.do({"A": NY}), bn.InvalidInput, "one state"),
        (lambda x: x.from_tables({"A": NY}, {}, {}), bn.InvalidInput, "no table"),
        (lambda x: x.from_tables({"A": NY}, {"A": "A"}, {}), bn.InvalidInput, "cycle"),
        (lambda x: x.from_tables({"A": ["n", "n"]}, {}, {}), bn.InvalidInput, "twice"),
    ],
)
def test_bad_questions_say_what_to_do(call, error, words):
    with pytest.raises(error, match=words):
        call(ab())


def test_support_leaves_out_the_rows_that_the_fit_did(people):
    holed = people.assign(Outcome=people["Outcome"].mask(people.index % 3 == 0))
    models = {x.name: bn.fit(holed, x) for x in (bn.naive("Outcome"), bn.full_joint("Outcome"))}
    found = bn.compare(models, {"Outcome": "death"}, "Class", "Age", support_from=holed)
    expected = pd.crosstab(*(holed.dropna()[name] for name in ("Class", "Age"))).to_numpy()
    assert all((table.support.to_numpy() == expected).all() for table in found.tables.values())


@pytest.mark.parametrize(
    ("label", "dtype", "widened"),
    [
        (0.2, "float32", "float32"),
        (3, "Int8", "Int8"),
        (300, "Int8", "Int64"),
        (2.5, "Int64", "Float64"),
    ],
)
def test_impute_widens_a_column_only_if_it_must(label, dtype, widened):
    net = bn.fit(pd.DataFrame({"x": [1, label, label], "y": list("nyy")}), bn.naive("y"))
    filled = net.impute(pd.DataFrame({"x": pd.Series([1, None], dtype=dtype), "y": list("ny")}))
    assert filled["x"].tolist() == pytest.approx([1, label]) and filled["x"].dtype == widened


def test_impute_fills_any_number_of_blanks_though_a_column_is_absent():
    random = np.random.default_rng(0)
    classes = random.integers(2, size=400)
    rows = pd.DataFrame((random.random((400, 80)) < 0.1 + 0.8 * classes[:, None]) * 1.0)
    net = bn.fit(rows.assign(y=classes), bn.naive("y"))
    holed = rows.mask(random.random(rows.shape) < np.linspace(0, 0.5, 400)[:, None])
    with pytest.warns(bn.Note, match="rows with many blanks"):
        filled = net.impute(holed)
    assert filled.equals(holed.T.fillna(pd.Series(classes)).T)
