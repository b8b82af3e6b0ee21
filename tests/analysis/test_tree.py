import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import entr
from sklearn.metrics import mutual_info_score
from sklearn.utils.estimator_checks import check_estimator

import bayesnets as bn
from bayesnets.learning import tree as growing


@pytest.fixture
def tennis():
    return bn.DecisionTree().fit(bn.datasets.play_tennis(), "PlayTennis")


@pytest.fixture
def downloads(samples, monkeypatch):
    monkeypatch.setenv("BAYESNETS_DATA", str(samples / "data"))


def test_play_tennis_gives_quinlans_numbers(tennis):
    splits = tennis.nodes_.dropna(subset="gain").set_index("path")
    assert splits["split"].to_dict() == {
        "(root)": "Outlook",
        "Outlook = Sunny": "Humidity",
        "Outlook = Rain": "Wind",
    }
    assert splits["entropy"].round(4).tolist() == [0.9403, 0.971, 0.971]
    assert splits["gain"].round(4).tolist() == [0.2467, 0.971, 0.971]
    assert tennis.gains_.loc["(root)"].round(4).tolist() == [0.2467, 0.0292, 0.1518, 0.0481]
    assert np.isnan(tennis.gains_.loc["Outlook = Rain", "Outlook"])
    assert "entropy 0.9403; gains: Outlook 0.2467, Humidity" in tennis.to_text(gains=True)


@pytest.mark.parametrize(
    ("name", "target", "root", "gain"),
    [
        ("restaurant", "WillWait", "Patrons", 0.5409),
        ("zoo", "type", "legs", 1.363),
        ("credit", "class", "A9", 0.4257),
    ],
)
def test_the_published_roots(downloads, name, target, root, gain):
    table = bn.datasets.TABLES[name]()
    tree = bn.DecisionTree().fit(table, target)
    assert (tree.nodes_["split"][0], round(tree.nodes_["gain"][0], 4)) == (root, gain)
    gains = bn.information_gain(table, target)
    assert gains.to_dict() == pytest.approx(tree.gains_.iloc[0].to_dict())
    assert gains.index[0] == root


def test_one_split_gets_most_of_credit_right(downloads):
    credit = bn.datasets.credit()
    stump = bn.DecisionTree(max_depth=1).fit(credit, "class")
    assert round(stump.score(credit, credit["class"]), 3) == 0.855


def test_census_gains_are_mutual_information_in_bits(downloads):
    census = bn.datasets.census("train")
    gains = bn.information_gain(census, "sex")
    top = [("relationship", 0.3934), ("marital_status", 0.1659), ("occupation", 0.1487)]
    assert list(gains[:3].round(4).items()) == top
    assert gains["race"] == pytest.approx(
        mutual_info_score(census["race"], census["sex"]) / np.log(2)
    )


def textbook(rows, asked):
    """Class shares for one row, by recursive ID3 over (values, class, weight); None is a blank."""

    def counts(some):
        return np.bincount([y for _, y, _ in some], [w for *_, w in some], 3)

    def entropy(part):
        return entr(part / part.sum()).sum()

    def branches(at):
        states = sorted({x[at] for x, _, _ in rows} - {None})
        return {state: [row for row in rows if row[0][at] == state] for state in states}

    def gain(at):
        parts = [counts(part) for part in branches(at).values()]
        bits = sum(part.sum() * (entropy(sum(parts)) - entropy(part)) for part in parts)
        return round(bits / here.sum(), 10)

    here = counts(rows)
    candidates = [at for at in range(len(asked)) if len(branches(at)) > 1]
    if not candidates or here.sum() - here.max() < 0.5 - 1e-9 or here.sum() < 2 - 1e-9:
        return here / here.sum()
    best = max(candidates, key=gain)
    parts = branches(best)
    known = sum(counts(part).sum() for part in parts.values())
    answers = {}
    for state, part in parts.items():
        share = counts(part).sum() / known
        blanks = [(x, y, w * share) for x, y, w in rows if x[best] is None]
        if asked[best] in (state, None):
            answers[state] = textbook(part + blanks, asked) * (share if asked[best] is None else 1)
    return sum(answers.values()) if answers else here / here.sum()


VALUES = st.tuples(*[st.sampled_from([0, 1, 2, None])] * 3)


@given(st.lists(st.tuples(VALUES, st.integers(0, 2), st.integers(1, 3)), max_size=14), VALUES)
def test_probabilities_are_those_of_recursive_id3(rows, asked):
    rows = [((0, 0, 0), 0, 1), ((0, 1, 0), 1, 1), ((1, 1, 0), 2, 1), *rows]
    values, labels, weights = zip(*rows, strict=True)

    def frame(some):
        return pd.DataFrame(some, columns=list("abc")).astype(pd.CategoricalDtype([0, 1, 2]))

    tree = bn.DecisionTree().fit(frame(values), labels, sample_weight=weights)
    assert tree.predict_proba(frame([asked]))[0] == pytest.approx(textbook(rows, asked))


def test_the_size_of_a_batch_does_not_change_the_tree(monkeypatch):
    whole = bn.DecisionTree().fit(bn.datasets.steak(), "result").to_text(gains=True)
    monkeypatch.setattr(growing, "BATCH_NODES", 7)
    assert bn.DecisionTree().fit(bn.datasets.steak(), "result").to_text(gains=True) == whole


def test_a_new_label_goes_down_every_branch_like_a_blank(tennis):
    days = pd.DataFrame({"Outlook": ["Snow", None], "Humidity": "High", "Wind": "Weak"})
    with pytest.warns(bn.Note, match="Snow"):
        assert tennis.predict_proba(days)[:, 1] == pytest.approx([9 / 14, 9 / 14])


def test_a_split_that_gains_nothing_is_made_unless_a_gain_is_demanded():
    xor = pd.DataFrame({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1], "y": [0, 1, 1, 0]})
    assert bn.DecisionTree().fit(xor, "y").predict(xor).tolist() == [0, 1, 1, 0]
    assert len(bn.DecisionTree(min_gain=0.01).fit(xor, "y").nodes_) == 1
    assert len(bn.DecisionTree(min_rows=3).fit(xor, "y").nodes_) == 3


def test_pruning_removes_noise_and_keeps_the_signal():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.integers(3, size=(1000, 6))).add_prefix("x")
    truth = (frame["x1"] == 0) & (frame["x4"] > 0)
    frame["y"] = truth ^ (rng.random(1000) < 0.08)
    full, pruned = (bn.DecisionTree(prune=x).fit(frame, "y") for x in (False, True))
    assert len(pruned.nodes_) < 15 < 100 < len(full.nodes_)
    assert (pruned.predict(frame) == truth).all()
    assert pruned.gains_.equals(full.gains_.loc[pruned.gains_.index])


def test_smoothing_leans_each_leaf_toward_its_parent():
    tree = bn.DecisionTree(smoothing=1).fit(bn.datasets.play_tennis(), "PlayTennis")
    overcast = tree.predict_proba(pd.DataFrame({"Outlook": ["Overcast"]}))
    assert overcast[0, 1] == pytest.approx((4 + 9 / 14) / 5)


@pytest.mark.parametrize("columns", [["x", "y"], ["y"]])
def test_one_class_gives_one_leaf_that_survives_a_file(columns, tmp_path):
    frame = pd.DataFrame({"x": [1, 2], "y": "only"})[columns]
    bn.DecisionTree(prune=True).fit(frame, "y").save(tmp_path / "tree.json")
    assert str(bn.load(tmp_path / "tree.json")) == "y: only (2 of 2)"


def test_a_saved_tree_gives_the_same_answers(downloads, tmp_path):
    credit = bn.datasets.credit()
    tree = bn.DecisionTree(prune=True, smoothing=0.5, bins={"A2": 3}).fit(credit, "class")
    tree.save(tmp_path / "tree.json")
    loaded = bn.load(tmp_path / "tree.json")
    assert (loaded.predict_proba(credit) == tree.predict_proba(credit)).all()
    assert loaded.to_text(gains=True) == tree.to_text(gains=True)


@pytest.mark.parametrize(
    ("key", "at", "value"),
    [
        ("parent", 2, 2),
        ("parent", 7, 2),
        ("feature", 0, 99),
        ("feature", 1, 0),
        ("branch", 1, 7),
        ("branch", 1, 0.5),
        ("counts", 3, [0, 0]),
        ("counts", 3, [-1, 4]),
    ],
)
def test_a_damaged_file_is_refused(tennis, tmp_path, key, at, value):
    path = tmp_path / "tree.json"
    tennis.save(path)
    document = json.loads(path.read_text())
    document["body"]["fitted"][key][at] = value
    path.write_text(json.dumps(document))
    with pytest.raises(bn.InvalidInput, match="tree.json"):
        bn.load(path)


def test_a_large_tree_is_cut_short_in_prints_and_drawings():
    tree = bn.DecisionTree().fit(bn.datasets.steak(), "result")
    nodes = len(tree.nodes_)
    assert len(str(tree).splitlines()) <= 201 < nodes == len(tree.to_text().splitlines())
    assert f"of {nodes:,} nodes" in tree.draw().dot


def test_a_drawing_has_every_branch(tennis, tmp_path):
    tennis.draw(tmp_path / "tree.svg")
    picture = (tmp_path / "tree.svg").read_text()
    assert all(word in picture for word in ("Outlook", "Overcast", "Strong", "4 of 4"))


@pytest.mark.parametrize("options", [{"max_depth": -1}, {"min_gain": "1"}, {"smoothing": np.nan}])
def test_bad_settings_are_named(options):
    with pytest.raises(bn.InvalidInput, match=next(iter(options))):
        bn.DecisionTree(**options).fit(bn.datasets.play_tennis(), "PlayTennis")


def test_scikit_learns_checks_pass():
    results = check_estimator(bn.DecisionTree(), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 45
