import pickle
import subprocess
import sys
import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression, RidgeClassifier
from sklearn.model_selection import GridSearchCV, TimeSeriesSplit
from sklearn.naive_bayes import CategoricalNB, GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import bayesnets as bn

NAIVE = bn.naive("y")


def messy(rows=150, seed=0):
    """Three classes; text with rare labels, numbers, and blanks everywhere."""
    rng = np.random.default_rng(seed)
    y = rng.integers(3, size=rows)
    frame = pd.DataFrame(
        {
            "word": [f"w{k}" for k in y + rng.geometric(0.45, rows)],
            "flag": rng.random(rows) < 0.2 + 0.3 * y,
            "size": (y + rng.normal(size=rows)).round(2),
            "y": np.array(list("abc"))[y],
        }
    )
    for name in ("word", "size", "y"):
        frame[name] = frame[name].mask(rng.random(rows) < 0.08)
    return frame.set_axis(rng.permutation(rows))


def assert_scores(result, name, actual, probabilities, chosen):
    expected = [
        metrics.accuracy_score(actual, chosen),
        metrics.balanced_accuracy_score(actual, chosen),
        metrics.log_loss(actual, probabilities),
        ((probabilities - pd.get_dummies(actual).to_numpy()) ** 2).sum(axis=1).mean(),
    ]
    assert result.scores.loc[name].tolist() == pytest.approx(expected, rel=1e-6)
    assert (result.confusion[name].to_numpy() == metrics.confusion_matrix(actual, chosen)).all()


@pytest.mark.parametrize(
    ("structure", "bins"),
    [
        (NAIVE, None),
        (NAIVE, {"size": "mdl"}),
        (bn.naive("y", ["size"]), {"size": [0, 1]}),
        (bn.full_joint("y"), {"size": 2}),
        (bn.tan("y"), None),
        (bn.learned("y"), None),
        ([("flag", "y"), ("y", "word")], None),
    ],
)
def test_scores_are_those_of_fitting_each_training_fold_on_its_own(structure, bins):
    frame = messy()
    result = bn.evaluate({"model": structure}, frame, "y", folds=4, bins=bins)
    actual, probabilities, chosen = [], [], []
    for train, test in result.splits:
        net = bn.fit(frame.iloc[train], structure, bins=bins)
        actual += frame["y"].iloc[test].tolist()
        probabilities.append(net.predict_proba(frame.iloc[test], "y"))
        chosen += net.predict(frame.iloc[test], "y").tolist()
    assert len(actual) == frame["y"].count()
    assert_scores(result, "model", actual, np.vstack(probabilities), chosen)


def test_random_labels_seldom_beat_the_baselines():
    claims = 0
    for seed in range(200):
        rng = np.random.default_rng(seed)
        frame = pd.DataFrame(rng.integers(3, size=(120, 6))).add_prefix("x")
        frame["y"] = rng.random(120) < (0.5 if seed % 2 else 0.3)
        options = {"folds": 5} if seed < 100 else {"holdout": 0.2, "repeats": 6}
        claims += bn.evaluate(NAIVE, frame, seed=seed, **options).beats.any(axis=None)
    assert claims <= 16


def test_intervals_cover_the_true_accuracy():
    covered = 0
    for seed in range(100):
        rng = np.random.default_rng(seed)
        y = rng.random(200) < 0.5
        frame = pd.DataFrame({"x": y ^ (rng.random(200) < 0.2), "y": y})
        result = bn.evaluate(NAIVE, frame, folds=5, seed=seed)
        covered += result.lower.iloc[0, 0] <= 0.8 <= result.upper.iloc[0, 0]
        assert result.beats.iloc[0, 0] and result.upper.iloc[0, 0] < 0.95
    assert covered >= 93


def test_no_steak_answer_is_clearly_more_accurate_than_guessing():
    subsets = [None, ["gamble"], ["drink", "cheat"], ["steak", "gender", "age"]]
    models = {str(subset): bn.naive("result", subset) for subset in subsets}
    result = bn.evaluate(models, bn.datasets.steak(), holdout=0.1, repeats=100)
    # Gamblers chose A 142 to 114 and the others B 165 to 125, so that one answer is right 56%.
    assert result.scores["accuracy"][:4].tolist() == pytest.approx(
        [0.51, 0.56, 0.5, 0.52], abs=0.02
    )
    assert not result.beats["accuracy"].any()
    del models["['gamble']"]
    assert all("does not beat guessing" in result.verdicts[name] for name in models)


@pytest.fixture
def census(samples, monkeypatch):
    monkeypatch.setenv("BAYESNETS_DATA", str(samples / "data"))
    return bn.datasets.census


@pytest.mark.parametrize(
    ("corrected", "right", "matrix"),
    [(False, 6075, [[3734, 1159], [185, 2341]]), (True, 5765, [[3735, 1158], [496, 2030]])],
)
def test_census_gives_the_published_confusion(census, corrected, right, matrix):
    train, test = census("train", corrected), census("test", corrected)
    result = bn.evaluate(bn.naive("sex"), train, test=test, prior=bn.Laplace(1))
    assert result.confusion["naive"].to_numpy().tolist() == matrix
    assert result.correct == {"naive": right, "coin flip": 7419 / 2, "majority": 4893}
    assert result.confusion["coin flip"].to_numpy().tolist() == [[2446.5] * 2, [1263] * 2]
    assert f"{right} of 7419 correct" in str(result)


def test_the_census_test_file_is_reported_and_an_honest_split_is_not(census):
    train, models = census("train"), [bn.naive("sex"), bn.full_joint("sex")]
    with pytest.warns(bn.Note, match="93% of its rows.*70%"):
        supplied = bn.evaluate(models, train, test=census("test"))
    assert supplied.scores.loc["full joint", "accuracy"] == pytest.approx(0.878, abs=0.001)
    assert "repeat training rows" in str(supplied)
    crossed = bn.evaluate(models, train).scores["accuracy"]
    assert crossed["full joint"] < crossed["naive"]
    shuffled = train.sample(frac=1, random_state=0)
    assert not bn.evaluate(models, shuffled[7000:], test=shuffled[:7000]).overlap.suspicious


def test_a_few_copied_rows_are_reported_though_their_ids_differ():
    frame = messy(3000).assign(size=np.random.default_rng(0).normal(size=3000))
    train, test = frame[:2000], frame[1950:]
    train, test = train.assign(id=range(2000)), test.assign(id=range(2000, 3050))
    assert bn.evaluate(NAIVE, train, test=test).overlap.suspicious
    assert not bn.evaluate(NAIVE, train, test=test[50:]).overlap.suspicious


def test_a_frequency_table_scores_like_the_people_in_it():
    people = bn.datasets.titanic()
    counts = people.value_counts().reset_index(name="Freq")
    models = [bn.full_joint("Outcome"), bn.DecisionTree(), LogisticRegression()]
    weighted, plain = bn.evaluate(models, counts, weights="Freq"), bn.evaluate(models, people)
    assert weighted.rows == 2201
    np.testing.assert_allclose(weighted.scores, plain.scores, atol=0.02)
    np.testing.assert_allclose(weighted.lower["accuracy"], plain.lower["accuracy"], atol=0.01)
    tested = bn.evaluate(models[0], counts, test=counts, weights="Freq")
    assert tested.correct["full joint"] == 1740 and not tested.overlap.suspicious
    with pytest.raises(bn.InvalidInput, match="weights="):
        bn.evaluate(models, counts)


def test_a_fitted_model_is_scored_as_it_is():
    frame = messy().dropna()
    train, test = frame[:20], frame[20:]
    models = {
        "net": bn.fit(train, NAIVE),
        "tree": bn.DecisionTree().fit(train, "y"),
        "scikit": LogisticRegression().fit(train[["size", "flag"]], train["y"]),
    }
    results = [bn.evaluate(models, test=test), bn.evaluate(models, test, "y", folds=3)]
    for name, model in models.items():
        rows = test[["size", "flag"]] if name == "scikit" else test
        answers = np.asarray(model.predict_proba(rows)), list(model.predict(rows))
        for result in results:
            assert_scores(result, name, test["y"], *answers)
    assert "as fitted" in str(results[1])


def test_a_fitted_tree_is_not_scored_against_another_column_with_the_same_labels():
    survey = bn.datasets.steak()
    with pytest.raises(bn.InvalidInput, match="same target"):
        bn.evaluate(bn.DecisionTree(1).fit(survey, "smoke"), survey, "drink")


def test_a_test_file_is_read_as_the_model_needs_it(tmp_path):
    frame = pd.DataFrame({"agent": ["007", "7", "x"] * 2, "y": list("abb") * 2})
    frame[:2].to_csv(path := tmp_path / "test.csv", index=False)
    assert bn.evaluate(bn.DecisionTree().fit(frame, "y"), test=path).correct["DecisionTree"] == 2
    assert bn.evaluate(NAIVE, frame, test=path, prior=bn.NoPrior()).correct["naive"] == 2


def test_a_fitted_model_keeps_its_classes_and_the_bins_of_its_target():
    frame = messy()
    net = bn.fit(frame, bn.naive("size"), bins={"size": [1]})
    result = bn.evaluate(net, test=frame[frame["size"] > 1])
    assert result.confusion["network"].sum(axis=1).to_dict() == {"<=1": 0, ">1": result.rows}


def test_a_pipeline_with_its_own_encoder_gets_the_table_as_it_is():
    frame = messy().dropna()
    encoder = make_column_transformer((OneHotEncoder(handle_unknown="ignore"), ["word"]))
    pipeline = make_pipeline(encoder, LogisticRegression())
    result = bn.evaluate({"model": pipeline}, frame, "y", folds=3)
    fits = [(clone(pipeline).fit(frame.iloc[a], frame["y"].iloc[a]), b) for a, b in result.splits]
    assert_scores(
        result,
        "model",
        np.concatenate([frame["y"].iloc[rows] for _, rows in fits]),
        np.vstack([fit.predict_proba(frame.iloc[rows]) for fit, rows in fits]),
        np.concatenate([fit.predict(frame.iloc[rows]) for fit, rows in fits]),
    )
    assert not hasattr(pipeline[-1], "coef_")


def test_plain_classifiers_take_text_and_blanks_and_are_seeded():
    models = [
        RandomForestClassifier(5),
        make_pipeline(StandardScaler(), GaussianNB(var_smoothing=1)),
        GridSearchCV(GaussianNB(), {"var_smoothing": [0.1]}, cv=2),
        CategoricalNB(),
        RidgeClassifier(),
    ]
    first, again = (bn.evaluate(models, messy(400), "y", folds=3) for _ in range(2))
    assert first.scores.equals(again.scores) and first.beats["accuracy"].all()
    assert np.isnan(first.scores.loc["RidgeClassifier", "log_loss"])
    assert "RidgeClassifier gives no probabilities" in str(first)


@pytest.mark.parametrize(
    "labels", [(0.5, 1.5), (1, "x"), tuple(pd.interval_range(0, 2)), (False, True)]
)
def test_classes_of_any_type_reach_a_plain_classifier(labels):
    frame = pd.DataFrame({"x": [0, 1] * 10, "y": list(labels) * 10})
    matrix = bn.evaluate(RidgeClassifier(), frame, "y", folds=2).confusion["RidgeClassifier"]
    assert tuple(matrix.index) == labels and matrix.to_numpy().trace() == 20


def test_categorical_nb_agrees_with_the_star():
    models = [(bn.naive("Outcome"), bn.Laplace(1)), CategoricalNB()]
    scores = bn.evaluate(models, bn.datasets.titanic()).scores
    np.testing.assert_allclose(scores.iloc[0], scores.iloc[1], atol=1e-3)


def test_a_class_with_one_row_counts_as_missed_and_is_named():
    frame = pd.DataFrame({"x": list("p" * 9 + "q"), "y": ["common"] * 9 + ["rare"]})
    models = [NAIVE, bn.full_joint("y"), bn.DecisionTree(), LogisticRegression()]
    result = bn.evaluate(models, frame)
    assert result.scores.iloc[:4, :2].to_numpy().tolist() == [[0.9, 0.5]] * 4
    assert np.isfinite(result.upper).all(axis=None) and "'rare'" in str(result)


def test_a_class_that_only_the_test_table_has_is_scored():
    train = pd.DataFrame({"x": [1, 2, 1], "y": ["a", "a", "a"]})
    with pytest.warns(bn.Note, match="classes that the data lacks: 'b'"):
        result = bn.evaluate(NAIVE, train, test=pd.DataFrame({"x": [1, 1], "y": ["a", "b"]}))
    assert result.confusion["naive"].to_numpy().tolist() == [[1, 0], [1, 0]]


def test_unused_levels_are_no_classes():
    frame = messy().astype({"y": pd.CategoricalDtype(list("cxba"))})
    result = bn.evaluate(NAIVE, frame)
    assert list(result.confusion["naive"].index) == ["c", "b", "a"]
    assert result.scores.loc["coin flip", "accuracy"] == pytest.approx(1 / 3)


def test_rows_without_an_answer_count_as_wrong():
    train = pd.DataFrame({"a": list("ppq"), "b": list("ppq"), "y": list("nny")})
    test = pd.DataFrame({"a": list("pq"), "b": list("qq"), "y": list("ny")})
    for model in ((NAIVE, bn.NoPrior()), bn.fit(train, NAIVE, prior=bn.NoPrior())):
        result = bn.evaluate({"model": model}, train, test=test)
        assert result.confusion["model"].loc["n", "(no answer)"] == 1
        assert (result.correct["model"], result.rows) == (1, 2)


def test_the_users_own_splits_are_followed():
    frame = messy()
    result = bn.evaluate(NAIVE, frame, folds=[(range(100), range(100, 150))])
    assert result.confusion["naive"].equals(
        bn.evaluate(NAIVE, frame[:100], test=frame[100:]).confusion["naive"]
    )
    in_time = bn.evaluate(NAIVE, frame, folds=TimeSeriesSplit(3))
    assert [train.max() < test.min() for train, test in in_time.splits] == [True] * 3


def test_calibration_shows_an_overconfident_model():
    rng = np.random.default_rng(0)
    y = rng.random(4000) < 0.5
    x = y ^ (rng.random(4000) < 0.25)
    frame = pd.DataFrame({"a": x, "b": x, "c": x, "y": y})
    points = bn.evaluate([NAIVE, bn.full_joint("y")], frame).calibration
    assert points["model"].tolist() == ["naive"] * 2 + ["full joint"] * 2
    assert points["observed"].tolist() == pytest.approx([0.25, 0.75] * 2, abs=0.03)
    assert points["predicted"].tolist() == pytest.approx([1 / 28, 27 / 28, 0.25, 0.75], abs=0.03)


def test_each_note_is_said_once_and_points_at_the_caller():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        bn.evaluate([NAIVE, bn.DecisionTree()], messy())
    assert [str(x.message).split()[0] for x in caught] == ["Left", "Cut"]
    assert {x.filename for x in caught} == {__file__}


def test_a_result_prints_plots_exports_and_pickles(tmp_path):
    name = "<b>$x^$\x1b[2J"
    result = bn.evaluate({name: NAIVE, "joint": bn.full_joint("y")}, messy(), folds=3)
    assert "<b>" not in result._repr_html_() and "\x1b" not in str(result)
    assert result.to_frame().query("metric == 'brier'")["estimate"].tolist() == list(
        result.scores["brier"]
    )
    for plot in (result.plot, result.plot_calibration, result.plot_confusion):
        plot(tmp_path / "picture.svg")
        assert "joint" in (tmp_path / "picture.svg").read_text()
    assert str(pickle.loads(pickle.dumps(result))) == str(result)


def test_recipes_need_no_scikit_learn():
    program = (
        "import sys, bayesnets as bn; str(bn.evaluate(bn.naive('Outcome'), bn.datasets.titanic()));"
        "print(*{'sklearn', 'matplotlib'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == ""


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"data": messy().assign(y="a")}, "at least two classes"),
        ({"data": messy(2000).assign(y=range(2000))}, "limit for scoring"),
        ({"data": None}, "no rows"),
        ({"target": "flag"}, "same target"),
        ({"models": {}}, "no model"),
        ({"models": "naive"}, "A model is"),
        ({"models": {"majority": NAIVE}}, "baseline"),
        ({"models": LinearRegression()}, "not a scikit-learn classifier"),
        ({"models": LogisticRegression}, "Give an instance"),
        ({"models": [("word", "flag")], "target": "y"}, "not among"),
        ({"models": bn.DecisionTree()}, "target="),
        ({"folds": 1}, "from 2 to"),
        ({"folds": 3, "holdout": 0.2}, "one of"),
        ({"folds": [(range(9), range(5, 20))]}, "twice"),
        ({"folds": [([0], [999])]}, "positions"),
        ({"holdout": 20}, "between 0 and 1"),
        ({"repeats": 10**9}, "limit"),
        ({"level": 95}, "level="),
        ({"seed": -1}, "seed="),
        ({"test": messy().drop(columns="y")}, "test table"),
        ({"test": messy()[["y"]]}, "shares no feature"),
        ({"test": messy().assign(y="a.")}, "Spell the classes alike"),
    ],
)
def test_mistakes_are_explained(change, message):
    with pytest.raises(bn.BayesNetsError, match=message):
        bn.evaluate(**{"models": NAIVE, "data": messy(), **change})
