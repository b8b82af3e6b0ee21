import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import hypergeom

import bayesnets as bn
from bayesnets.analysis.audit.clues import cell_gains, surprise
from bayesnets.app.cli import main
from tests.answers.pictures import MARKUP, Page, svg_texts


def noise(rows, columns, states=3, seed=0, shares=(0.5, 0.5)):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.integers(states, size=(rows, columns))).add_prefix("c")
    return frame.assign(group=rng.choice(list("abc")[: len(shares)], rows, p=shares))


def test_census_gives_sex_away_with_or_without_husband_and_wife(samples, monkeypatch):
    monkeypatch.setenv("BAYESNETS_DATA", str(samples / "data"))
    plain, merged = (
        bn.audit(bn.datasets.census("train", x), "sex", test=bn.datasets.census("test", x))
        for x in (False, True)
    )
    assert {"Husband", "Wife"} <= set(plain.values["value"][:3])
    scores = [x.evaluation.scores.loc["naive", "balanced_accuracy"] for x in (plain, merged)]
    assert scores == pytest.approx([0.845, 0.784], abs=1e-3) and merged.leak
    assert plain.drops["balanced_accuracy"].is_monotonic_decreasing
    assert plain.evaluation.overlap.suspicious


def test_a_proxy_that_only_a_pair_reveals_is_found_beside_louder_columns():
    frame = noise(3000, 40)
    flipped = np.random.default_rng(1).random((9, 3000)) < 0.25
    secret = ((frame["c7"] + frame["c31"]) % 3 == 0) ^ flipped[0]
    frame["group"] = secret
    alone = bn.audit(frame, "group")
    assert alone.leak and not alone.columns["leak"].any() and len(alone.drops) == 2
    assert alone.drops["leak"].tolist() == [True, False]
    assert alone.drops["balanced_accuracy"][0] > 0.68
    loud = frame.assign(**{f"loud{at}": secret ^ flipped[at] for at in range(1, 9)})
    top = bn.audit(loud, "group").top_pairs(5).query("only_together")
    assert [{x.column, x.other} for x in top.itertuples()] == [{"c7", "c31"}]


@pytest.mark.parametrize(
    ("rows", "columns", "states", "shares"),
    [(30, 3, 2, (0.5, 0.5)), (400, 25, 3, (0.95, 0.05)), (300, 6, 12, (0.7, 0.2, 0.1))],
)
def test_random_columns_are_seldom_called_leaks(rows, columns, states, shares):
    tables = (noise(rows, columns, states, seed, shares) for seed in range(50))
    assert sum(bn.audit(table, "group").leak for table in tables) <= 4


def test_a_rare_value_does_not_top_the_list_and_can_go_unnamed():
    frame = noise(1000, 2, shares=(0.9, 0.1))
    members = frame.index[frame["group"] == "b"]
    frame["club"] = "none"
    frame.loc[members[:2], "club"], frame.loc[members[2:40], "club"] = "twice", "choir"
    found = bn.audit(frame, "group")
    top = found.values.iloc[0]
    assert (top["value"], top["rows"], top["points_to"], top["share"]) == ("choir", 38, "b", 1)
    assert (
        "twice" in found.to_text() and "twice" not in bn.audit(frame, "group", min_rows=5).to_text()
    )


def test_a_blank_can_be_the_proxy():
    frame = noise(400, 2)
    frame["c0"] = frame["c0"].where(frame["group"] == "a")
    found = bn.audit(frame, "group")
    assert found.values.loc[0, "value"] == "(blank)"
    assert found.drops["balanced_accuracy"][0] == 1


def test_copies_of_a_weak_column_do_not_outvote_a_strong_one():
    frame, flips = noise(2000, 1), np.random.default_rng(2).random((2, 2000))
    weak, strong = (
        (frame["group"] == "a") ^ (x < p) for x, p in zip(flips, (0.3, 0.05), strict=True)
    )
    frame = frame.assign(strong=strong, **{f"weak{at}": weak for at in range(10)})
    scores = bn.audit(frame, "group").evaluation.scores["balanced_accuracy"]
    assert scores["naive"] < 0.75 and scores["proxies"] > 0.93


def test_weights_count_as_repeated_rows():
    people = bn.datasets.titanic()
    counts = people.groupby(list(people), observed=False).size().reset_index(name="Freq")
    plain, weighted = bn.audit(people, "Gender"), bn.audit(counts, "Gender", weights="Freq")
    for name in ("columns", "values", "pairs"):
        pd.testing.assert_frame_equal(getattr(plain, name), getattr(weighted, name))


def test_gains_are_those_of_leaving_each_row_out():
    cells, shares = np.array([5.0, 2, 0]), np.array([0.5, 0.3, 0.2])
    bits = 0
    for group in np.repeat(range(3), cells.astype(int)):
        rest = cells - np.eye(3)[group] + shares
        bits += np.log2(rest[group] / rest.sum() / shares[group])
    assert cell_gains(cells[None], shares)[0] == pytest.approx(bits)


def test_surprise_never_overstates_fishers_test_and_is_close_in_the_tail():
    hits = np.arange(41.0)
    bound = np.exp(-surprise(np.c_[hits, 40 - hits], np.array([60.0, 140.0]))[:, 0])
    exact = hypergeom.sf(hits - 1, 200, 60, 40)
    assert (bound >= exact * (1 - 1e-9)).all() and (bound < 1.1 * exact)[exact < 0.01].all()


@pytest.mark.parametrize("frame", [noise(2, 1, seed=1).assign(group=["a", "b"]), noise(50, 3, 1)])
def test_tables_with_nothing_to_find_still_print_plot_and_export(frame, tmp_path):
    found = bn.audit(frame, "group")
    assert not found.leak and str(found).startswith("No leak of group")
    assert set(found.to_frame()["kind"]) == {"model", "column", "value", "drop"}
    assert "No pair beats its better column" in found.plot(tmp_path / "a.svg").axes[2].get_title(
        "left"
    )


def test_labels_stay_text(tmp_path):
    frame = noise(200, 2)
    found = bn.audit(frame.assign(**{MARKUP: frame["group"]}), "group")
    found.plot(tmp_path / "a.svg")
    assert MARKUP in svg_texts((tmp_path / "a.svg").read_text(encoding="utf-8"))
    assert "b" not in Page(found.to_html()).tags


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (noise(20, 0), {}, "No other column"),
        (noise(20, 2), {"weights": np.full(20, 0.5)}, "whole numbers"),
        (noise(20, 2), {"test": noise(20, 2), "folds": 3}, "one of test= and folds="),
        (noise(20, 2), {"drops": -1}, "drops="),
        (noise(20, 2).assign(group="a"), {}, "in every row"),
    ],
)
def test_mistakes_are_explained(frame, options, message):
    with pytest.raises(bn.BayesNetsError, match=message):
        bn.audit(frame, "group", **options)


def test_the_command_exports_the_findings(capsys):
    main(["audit", "titanic", "--protected", "gender", "--drops", "1", "--format", "json"])
    records = json.loads(capsys.readouterr().out)
    assert [x["column"] for x in records if x["kind"] == "drop"] == [None, "Outcome"]


def test_a_protected_number_is_looked_for_in_ranges():
    frame = noise(500, 2).drop(columns="group")
    frame["age"] = np.random.default_rng(1).uniform(18, 80, 500).round(2)
    assert not bn.audit(frame, "age").leak
    found = bn.audit(frame.assign(retired=frame["age"] > 64), "age")
    assert found.leak and found.columns["column"][0] == "retired"
