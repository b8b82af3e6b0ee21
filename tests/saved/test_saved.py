"""Files that a release wrote. Every later release must open them whole, so they never change.

Each was made from `ROWS` as its entry in `MADE` says, and `answers.json` holds what it answered.
"""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import bayesnets as bn

FOLDER = Path(__file__).parent
ROWS = pd.DataFrame(
    {
        "sick": [at % 3 == 0 or at > 50 for at in range(60)],
        "age": [1.5 * at for at in range(60)],
        "cough": [None if at % 7 == 0 else "été" if at % 3 else "<=2" for at in range(60)],
        "ward": [at % 4 for at in range(60)],
    }
)
CHAIN = [("ward", "cough"), ("cough", "sick"), ("age", "sick")]
MADE = {
    "star": lambda: bn.fit(ROWS, bn.naive("sick")),
    "joint": lambda: bn.fit(ROWS, bn.full_joint("sick")),
    "em": lambda: bn.fit(ROWS, CHAIN, prior=bn.Laplace(0.5)),
    "hierarchical": lambda: bn.fit(ROWS, bn.kdb("sick", ["age", "ward"]), prior=bn.Hierarchical()),
    "dirichlet": lambda: bn.fit(ROWS, bn.naive("sick"), prior=bn.Dirichlet({"sick": [9, 1]})),
    "weighted": lambda: bn.fit(ROWS.assign(w=ROWS["age"] / 7), bn.naive("sick"), weights="w"),
    "undefined": lambda: bn.fit(
        ROWS, [("ward", "sick")], prior=bn.NoPrior(), states={"ward": range(5)}
    ),
    "by-hand": lambda: bn.Network.from_tables(
        {"sick": [False, True], "ward": [0, 1, 2, 3]},
        {"ward": ["sick"]},
        {"sick": [0.9, 0.1], "ward": [[0.25] * 4, [0.5, 0.5, 1.23456789e-20, 0]]},
    ),
    "tree": lambda: bn.DecisionTree(smoothing=1).fit(ROWS, "sick"),
    "classifier-auto": lambda: bn.Classifier().fit(ROWS, "sick"),
    "classifier-tan": lambda: bn.Classifier("tan", bins={"age": [30, 75]}).fit(ROWS, "sick"),
}
FILES = [folder / f"{name}.json" for folder in sorted(FOLDER.glob("version-*")) for name in MADE]


def answers_of(model):
    target = ["sick"] if isinstance(model, bn.Network) else []
    return np.asarray(model.predict_proba(ROWS[::6], *target))[:, 1].tolist()


@pytest.mark.parametrize("path", FILES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_it_answers_as_it_did_and_loses_nothing(path, tmp_path):
    model = bn.load(path)
    recorded = json.loads(path.with_name("answers.json").read_text())[path.stem]
    assert answers_of(model) == pytest.approx(recorded, rel=1e-12)
    model.save(tmp_path / "again.json")
    old, new = (json.loads(x.read_text("utf-8")) for x in (path, tmp_path / "again.json"))
    assert old["version"] < new["version"] or old["body"].items() <= new["body"].items()


@pytest.mark.parametrize("name", ["star", "joint", "hierarchical", "dirichlet", "undefined"])
def test_its_counts_still_give_intervals_and_take_more_rows(name):
    saved, fresh = bn.load(FOLDER / "version-1" / f"{name}.json"), MADE[name]()
    question = {"sick": True}, {"ward": 1}
    assert saved.interval(*question) == pytest.approx(fresh.interval(*question))
    assert answers_of(saved.update(ROWS[:9])) == pytest.approx(answers_of(fresh.update(ROWS[:9])))
