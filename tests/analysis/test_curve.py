import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import RidgeClassifier

import bayesnets as bn

MODELS = {"naive": bn.naive("Outcome"), "joint": bn.full_joint("Outcome")}


@pytest.mark.parametrize("weighted", [False, True])
def test_the_joint_overtakes_the_star_near_75_people(weighted):
    people = bn.datasets.titanic()
    data = people.value_counts().reset_index(name="Freq") if weighted else people
    curve = bn.learning_curve(
        MODELS, data, sizes=[20, 75, 400], repeats=300, weights="Freq" if weighted else None
    )
    assert curve.scores.loc[20, ["joint", "naive"]].tolist() == pytest.approx(
        [0.635, 0.593], abs=0.012
    )
    assert curve.scores.loc[400, ["joint", "naive"]].tolist() == pytest.approx(
        [0.496, 0.525], abs=0.002
    )
    (change,) = curve.crossovers
    assert change == (pytest.approx(75, abs=20), "naive", "joint")
    assert f"joint from about {change.size} rows" in curve.verdict


def test_models_that_are_as_good_do_not_trade_the_lead():
    changes = 0
    for seed in range(10):
        rng = np.random.default_rng(seed)
        half = pd.DataFrame(rng.integers(2, size=(100, 3)), columns=["a", "b", "y"])
        frame = pd.concat([half, half.rename(columns={"a": "b", "b": "a"})])  # a and b are alike
        models = {name: bn.naive("y", [name]) for name in "ab"}
        changes += len(bn.learning_curve(models, frame, repeats=10, seed=seed).crossovers)
    assert changes == 0


def test_equal_models_have_no_leader():
    twins = {"one": MODELS["naive"], "two": MODELS["naive"]}
    curve = bn.learning_curve(twins, bn.datasets.titanic(), repeats=3)
    assert curve.leader is None and curve.scores["one"].equals(curve.scores["two"])
    assert list(curve.scores.index) == [10, 20, 50, 100, 200, 500, 1000, 1700]


def test_a_tiny_table_gets_sizes_that_fit_it(tmp_path):
    models = [bn.naive("PlayTennis"), bn.DecisionTree()]
    curve = bn.learning_curve(models, bn.datasets.play_tennis(), metric="accuracy", repeats=4)
    assert list(curve.scores.index) == [5, 11]
    frame = curve.to_frame()
    assert len(frame) == 8 and frame.eval("0 <= lower <= estimate <= upper <= 1").all()
    curve.plot(tmp_path / "curve.svg")
    assert "DecisionTree" in (tmp_path / "curve.svg").read_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sizes": [2201]}, "from 1 to 2,200"),
        ({"sizes": []}, "empty"),
        ({"repeats": 1}, "2 or more"),
        ({"metric": "auc"}, "'brier'"),
        ({"models": RidgeClassifier(), "sizes": [500]}, "no probabilities"),
    ],
)
def test_mistakes_are_explained(options, message):
    with pytest.raises(bn.BayesNetsError, match=message):
        bn.learning_curve(
            **{"models": MODELS, **options}, data=bn.datasets.titanic(), target="Outcome"
        )
