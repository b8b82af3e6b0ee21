import numpy as np
import pandas as pd
import pytest

import bayesnets as bn
from bayesnets.analysis.heldout.learners import predicted
from bayesnets.analysis.heldout.star import star_predictor
from bayesnets.tabular.encode import encode


def noise(rows, columns, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.integers(2, size=(rows, columns))).add_prefix("x")
    return frame.assign(y=rng.integers(2, size=rows)), rng


def test_the_search_keeps_the_signals_and_drops_noise_and_copies():
    frame, rng = noise(1000, 10)
    for name in ("x2", "x7"):
        frame[name] = frame["y"] ^ (rng.random(1000) < 0.2)
    found = bn.select_features(frame.assign(copy=frame["x2"]), "y", folds=4)
    assert found.features == ["x2", "x7"]
    assert found.to_frame().query("selected")["stability"].tolist() == [1, 1]
    assert found.evaluation.beats.loc["selected"].all()


def test_another_model_finds_a_pair_that_the_star_cannot_use():
    frame, _ = noise(200, 5)
    frame["y"] = frame["x1"] ^ frame["x3"]
    found = bn.select_features(
        frame, "y", model=bn.full_joint("y"), max_features=2, folds=2, metric="accuracy"
    )
    assert (found.features, found.score) == (["x1", "x3"], 1)


def test_the_reported_score_is_not_the_one_that_won_the_search():
    options = {"metric": "accuracy", "max_features": 1, "folds": 3}
    every = [bn.select_features(noise(80, 20, seed)[0], "y", **options) for seed in range(25)]
    assert np.mean([found.search["score"].max() for found in every]) > 0.58
    assert np.mean([found.score for found in every]) == pytest.approx(0.5, abs=0.035)
    assert sum(found.evaluation.beats.loc["selected"].any() for found in every) <= 2


def test_no_subset_of_the_steak_survey_beats_guessing():
    found = bn.select_features(bn.datasets.steak(), "result")
    assert found.features == ["gamble"] and not found.evaluation.beats.any(axis=None)
    assert "selected does not beat guessing" in str(found)


@pytest.mark.parametrize("prior", [bn.BDeu(), bn.NoPrior(), bn.Hierarchical()])
def test_dropping_terms_from_the_star_equals_refitting_it(prior):
    data = encode(bn.datasets.steak(), "result").data
    first = np.arange(data.rows) % 3 == 0
    parts = [(data.take(first), data.take(~first)), (data.take(~first), data.take(first))]
    kept, recipe = [0, 3, 8, 13], bn.naive("result")
    refitted = [predicted(a.select(kept), b.select(kept), recipe, prior) for a, b in parts]
    np.testing.assert_allclose(
        star_predictor(parts, prior)(kept[1:]).probabilities,
        np.vstack([each.probabilities for each in refitted]),
    )


def test_only_the_named_features_are_candidates():
    found = bn.select_features(bn.datasets.titanic(), "Outcome", ["Age", "Class"], max_features=1)
    assert found.features == ["Class"] and set(found.stability.index) == {"Age", "Class"}


@pytest.mark.parametrize(
    "options", [{"max_features": 0}, {"features": []}, {"model": bn.DecisionTree()}]
)
def test_mistakes_are_explained(options):
    with pytest.raises(bn.InvalidInput, match="feature|recipe"):
        bn.select_features(bn.datasets.titanic(), "Outcome", **options)
