import json
import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from sklearn.naive_bayes import CategoricalNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.estimator_checks import check_estimator

import bayesnets as bn
from bayesnets.analysis.classifier import STRUCTURES

every_structure = pytest.mark.parametrize("structure", STRUCTURES)


@pytest.fixture(scope="module")
def loans():
    """Text, numbers and blanks. A blank income is a bad sign; the classes are not in order."""
    rng = np.random.default_rng(0)
    income, owner = rng.normal(50, 15, 400).round(1), rng.choice(["yes", "no"], 400)
    good = (income + 20 * (owner == "yes") + rng.normal(0, 8, 400)) > 60
    return pd.DataFrame(
        {
            "income": np.where(~good & (rng.random(400) < 0.3), np.nan, income),
            "owner": owner,
            "children": rng.integers(0, 3, 400),
            "risk": pd.Categorical(np.where(good, "low", "high"), ["low", "unused", "high"]),
        }
    )


@pytest.mark.parametrize("structure", ["auto", "joint", "tan"])
def test_it_passes_scikit_learns_checks(structure):
    results = check_estimator(bn.Classifier(structure), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 50


def test_naive_agrees_with_categorical_nb():
    rng = np.random.default_rng(0)
    X, y = rng.integers(0, 4, (200, 5)), rng.choice([10, 9, 2], 200)
    ours = bn.Classifier("naive", bn.Laplace(1)).fit(X, y)
    theirs = CategoricalNB(class_prior=(np.unique(y, return_counts=True)[1] + 1) / 203).fit(X, y)
    assert ours.predict_proba(X) == pytest.approx(theirs.predict_proba(X))


@pytest.mark.parametrize(
    ("structure", "recipe"),
    [("naive", bn.naive), ("joint", bn.full_joint), ("tan", bn.tan), ("kdb", bn.kdb)],
)
def test_a_named_structure_is_that_network(loans, structure, recipe):
    loans = loans.astype({"risk": str})
    model = bn.Classifier(structure, bn.BDeu(2)).fit(loans, "risk")
    net = bn.fit(loans, recipe("risk"), prior=bn.BDeu(2))
    assert list(model.network_.graph.edges) == list(model.graph.edges) == list(net.graph.edges)
    assert model.predict_proba(loans) == pytest.approx(net.predict_proba(loans).to_numpy())


@every_structure
def test_classes_are_sorted_and_match_the_columns(loans, structure):
    model = bn.Classifier(structure).fit(loans.drop(columns="risk"), loans.risk)
    assert (model.target_, list(model.classes_)) == ("risk", ["high", "low"])
    assert list(model.feature_names_in_) == ["income", "owner", "children"]
    rich = pd.DataFrame({"owner": ["yes"], "income": [90], "extra": [1], "risk": ["high"]})
    assert model.predict_proba(rich)[0, 1] > 0.9
    assert model.predict(rich)[0] == "low"


def test_it_works_in_pipelines_and_searches(loans):
    X, y = loans.drop(columns="risk"), loans.risk
    pipeline = make_pipeline(FunctionTransformer(lambda f: f.iloc[:, :2]), bn.Classifier())
    assert cross_val_score(pipeline, X, y, cv=3, scoring="roc_auc").min() > 0.9
    grid = {"structure": ["joint", "auto"]}
    search = GridSearchCV(bn.Classifier(), grid, cv=StratifiedKFold(3), scoring="neg_log_loss")
    assert search.fit(X, y).best_params_ == {"structure": "auto"}


def test_the_targets_own_column_is_no_feature_but_a_namesake_is(loans):
    before = loans.copy()
    assert len(bn.Classifier().fit(loans, loans.risk).variables_) == 4
    model = bn.Classifier().fit(loans[["owner"]], loans.risk.rename("owner"))
    assert [variable.name for variable in model.variables_] == ["owner_", "owner"]
    assert loans.equals(before)


def test_a_wide_frame_with_a_repeated_index_fits_by_position():
    y = pd.Series([0, 1] * 20)
    X = pd.concat([y.rename(f"c{at}") for at in range(120)], axis=1).set_axis([7] * 40)
    assert bn.Classifier().fit(X, y).score(X, y) == 1


@every_structure
def test_a_frequency_table_is_the_same_as_its_rows(structure):
    people = bn.datasets.titanic()
    counts = people.value_counts().rename("Freq").reset_index()
    weighted = bn.Classifier(structure).fit(counts, "Outcome", "Freq")
    repeated = bn.Classifier(structure).fit(people, "Outcome")
    assert weighted.n_features_in_ == 3
    assert weighted.predict_proba(counts) == pytest.approx(repeated.predict_proba(counts))


@every_structure
def test_a_new_label_is_summed_out_with_one_note(loans, structure):
    model = bn.Classifier(structure).fit(loans, "risk")
    with pytest.warns(bn.Note, match="'shared' in 'owner' .400 rows") as notes:
        found = model.predict_proba(loans.assign(owner="shared"))
    assert len(notes) == 1
    assert found == pytest.approx(model.predict_proba(loans.drop(columns="owner")))
    assert model.predict_proba(loans[:0]).shape == (0, 2)


def test_auto_learns_from_a_blank_but_not_from_an_absent_column(loans):
    model = bn.Classifier().fit(loans, "risk")
    nothing = model.predict_proba(pd.DataFrame({"owner": [None]}))[0, 0]
    assert nothing == pytest.approx((loans.risk == "high").mean(), abs=1e-3)
    assert model.predict_proba(pd.DataFrame({"income": [None]}))[0, 0] > 0.9


def test_a_tie_goes_to_the_commoner_class_and_an_impossible_row_to_none():
    frame = pd.DataFrame({"x": list("aabc"), "z": list("ppqq"), "y": [1, 2, 2, 2]})
    model = bn.Classifier("joint", bn.NoPrior()).fit(frame, "y")
    with pytest.warns(bn.Note, match="1 row"):
        assert list(model.predict(pd.DataFrame({"x": ["a", "a"], "z": ["p", "q"]}))) == [2, None]


@every_structure
def test_one_class_a_lone_row_and_no_features_get_answers(structure):
    model, X = bn.Classifier(structure), [["a", 1.5], ["b", None], ["a", 2.5], ["a", 2.5]]
    assert model.fit(X, ["only"] * 4).predict_proba(X) == pytest.approx(np.ones((4, 1)))
    assert model.fit(X, [True, False, True, True]).predict(X[:1]).tolist() == [True]
    assert model.fit(pd.DataFrame({"y": list("abb")}), "y").predict(pd.DataFrame({"x": [1]})) == "b"


@pytest.mark.parametrize(
    ("settings", "arguments", "message"),
    [
        ({"structure": "forest"}, ["risk"], "must be one of"),
        ({"structure": "tan", "prior": 1}, ["risk"], "prior= takes"),
        ({}, ["Risks"], "Did you mean 'risk'"),
        ({}, ["income"], "continuous"),
        ({}, [[0, 1]], "2 labels for 400 rows"),
        ({}, ["children", "children"], "cannot hold the weights"),
    ],
)
def test_a_mistake_is_named_and_leaves_no_model(loans, settings, arguments, message):
    model = bn.Classifier().fit(loans, "risk").set_params(**settings)
    with pytest.raises(bn.BayesNetsError, match=message):
        model.fit(loans, *arguments)
    with pytest.raises(NotFittedError):
        model.predict(loans)


def test_auto_shows_which_features_act_together(tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).integers(0, 2, (500, 5)), columns=list("abcde"))
    model = bn.Classifier().fit(frame, (frame.b ^ frame.d).rename("y"))
    assert nx.is_directed_acyclic_graph(model.graph)
    arcs = model.graph.subgraph("abcde").edges(data="strength")
    assert set(max(arcs, key=lambda arc: arc[2])[:2]) == {"b", "d"}
    assert {model.families_.child[0], *model.families_.parents[0]} >= {"b", "d"}
    assert "3 arcs" in repr(model.draw(tmp_path / "auto.svg", most_arcs=3))
    assert not hasattr(model, "network_")


@pytest.mark.parametrize("structure", ["auto", "naive"])
def test_an_explanation_agrees_with_the_predictions(loans, structure):
    model = bn.Classifier(structure).fit(loans, "risk")
    for row in loans.dropna()[:1], loans[loans.income.isna()][:1]:
        told = model.explain(row)
        answer = list(model.classes_).index(told.answer)
        whole, without = (model.predict_proba(r)[0, answer] for r in (row, row.assign(owner=None)))
        assert told.probability == pytest.approx(whole)
        change = np.log(whole / (1 - whole)) - np.log(without / (1 - without))
        assert told.contributions["owner"] == pytest.approx(change)
        assert model.explain(row.iloc[0, :3].tolist()).log_odds == told.log_odds


@every_structure
def test_a_saved_classifier_answers_the_same(loans, structure, tmp_path):
    prior = bn.Laplace(0.5) if structure == "tan" else None
    settings = {"k": 1, "features": ["income", "owner"], "bins": {"income": [30, 40, 50, 60, 70]}}
    model = bn.Classifier(structure, prior, **settings).fit(loans, "risk")
    model.save(tmp_path / "model.json")
    for copy in bn.load(tmp_path / "model.json"), pickle.loads(pickle.dumps(model)):
        assert (copy.predict_proba(loans) == model.predict_proba(loans)).all()
        assert (copy.predict(loans.to_numpy()[:, :3]) == model.predict(loans)).all()
        assert (copy.get_params(), copy.target_) == (model.get_params(), "risk")


@pytest.mark.parametrize(
    ("structure", "place", "value"),
    [
        ("auto", ["fitted", "ensemble", "views", 0, "variable"], 0),
        ("auto", ["fitted", "ensemble", "views", 0, "variable"], 4),
        ("auto", ["fitted", "ensemble", "views", 0, "groups", 0], -2),
        ("auto", ["fitted", "ensemble", "views", 0, "groups"], [0]),
        ("auto", ["fitted", "ensemble", "views", 0, "blurred"], 99),
        ("auto", ["fitted", "ensemble", "cliques", 0, "views"], [999]),
        ("auto", ["fitted", "ensemble", "cliques", 0, "counts"], [1]),
        ("auto", ["fitted", "ensemble", "cliques", 0, "counts", 0], -1),
        ("auto", ["fitted", "ensemble", "cliques", 0, "weights", 0], None),
        ("auto", ["fitted", "ensemble", "prior"], [0, 1]),
        ("auto", ["variables", 0, "states"], ["a", "b", "c"]),
        ("auto", ["variables", 2, "name"], "income"),
        ("tan", ["variables", 2, "states"], ["no", "yes", "more"]),
        ("tan", ["fitted", "network", "target"], None),
        ("joint", ["fitted", "network", "target"], 0),
        ("naive", ["settings", "depth"], 3),
    ],
)
def test_a_damaged_file_is_refused(loans, tmp_path, structure, place, value):
    path = tmp_path / "model.json"
    bn.Classifier(structure).fit(loans, "risk").save(path)
    document = json.loads(path.read_text())
    part = document["body"]
    for key in place[:-1]:
        part = part[key]
    part[place[-1]] = value
    path.write_text(json.dumps(document))
    with pytest.raises(bn.InvalidInput, match="model.json"):
        bn.load(path)


@pytest.mark.parametrize("cut", [lambda x: pd.qcut(x, 3), lambda x: (x > 9).astype(str)])
def test_score_takes_any_target_that_fit_does_and_leaves_out_blank_ones(cut):
    rows = pd.DataFrame({"x": pd.Categorical(np.arange(30))})
    rows["y"] = cut(pd.Series(np.arange(30)))
    model = bn.Classifier("joint", bn.NoPrior(), features=["x"]).fit(rows, "y")
    rows.loc[0, "y"], rows.loc[1:9, "y"] = rows.loc[29, "y"], None
    assert model.score(rows, "y") == model.score(rows[["x"]], rows["y"]) == 20 / 21
