import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bayesnets as bn
from tests.parts import assert_same, cut, people

ARC = [("X", "Y")]


def table(x, y):
    return pd.DataFrame({"X": x if isinstance(x, pd.Categorical) else list(x), "Y": list(y)})


def test_rows_are_added_not_averaged():
    net = bn.fit(table("aaab", "nnyn"), ARC, prior=bn.NoPrior())
    assert net.update(table("ab", "ny")).probability({"Y": "y"}, {"X": "b"}) == 0.5
    assert net.probability({"Y": "y"}, {"X": "b"}) == 0


@pytest.mark.parametrize("prior", [bn.BDeu(), bn.Laplace(), bn.NoPrior(), bn.Hierarchical()])
def test_an_update_equals_one_fit_with_the_same_graph_bins_and_prior(prior):
    frame, recipe = people(), bn.naive("sick")
    first = bn.fit(frame[:200], recipe, prior=prior)
    edges = list(first.model.variables[first.model.names.index("age")].edges)
    with pytest.warns(bn.Note) as said:
        found = first.update(frame[200:400]).update(cut(frame[400:], 50, 198))
    assert_same(found, bn.fit(frame, recipe, prior=prior, bins={"age": edges}), notes=False)
    assert str(said[-1].message) == "Added new states: 'Athens' in 'town'."


@given(
    st.lists(st.tuples(st.integers(0, 5), st.sampled_from([*"abcd", None])), max_size=12),
    st.lists(st.tuples(st.integers(0, 9), st.sampled_from([*"abcde", None])), max_size=12),
    st.sampled_from([ARC, bn.full_joint("X"), bn.full_joint()]),
)
def test_labels_and_blanks_may_first_appear_later(old, new, structure):
    old = [(3, "c"), *old]
    first, later, both = (pd.DataFrame(x, columns=["X", "Y"]) for x in (old, new, old + new))
    assert_same(bn.fit(first, structure).update(later), bn.fit(both, structure), notes=False)


def test_new_labels_keep_a_declared_order():
    old = table(pd.Categorical(["low", "high"], ["low", "high"]), "ny")
    new = table(pd.Categorical(["mid"], ["low", "mid", "high"]), "y")
    net = bn.fit(old, ARC)
    assert net.update(new).states["X"] == ("low", "mid", "high")
    assert net.update(new).model.families[1].counts.tolist() == [[1, 0], [0, 1], [0, 1]]
    assert net.update(table(["mid", "HIGH"], "yy")).states["X"] == ("low", "high", "mid")


def test_whole_numbers_stay_whole_beside_blanks():
    net = bn.fit(table("ab", [1, 3]), ARC).update(table("aab", [2, None, 3]))
    assert repr(net.states["Y"]) == "(1, 2, 3)"


def test_a_saved_network_takes_a_weighted_file_with_its_own_spelling(tmp_path):
    bn.fit(table(["007", "x"], "ny"), ARC).save(tmp_path / "net.json")
    (tmp_path / "more.csv").write_text("Y,Freq,X\ny,4,007\nn,2,008\n")
    net = bn.load(tmp_path / "net.json")
    found = net.update(tmp_path / "more.csv", weights="Freq")
    both = table(["007", "x", "007", "008"], "nyyn")
    assert_same(found, bn.fit(both, ARC, weights=[1, 1, 4, 2]), notes=False)
    assert_same(net.update(both[2:], weights=np.array([4, 2])), found)
    with pytest.raises(bn.InvalidInput, match="weights='Freq'"):
        net.update(tmp_path / "more.csv")


def test_a_dirichlet_table_cannot_stretch_but_one_number_can():
    old, new = table("ab", "ny"), table("c", "y")
    written = bn.fit(old, ARC, prior=bn.Dirichlet({"Y": [[1, 2], [3, 4]]}))
    assert written.update(old).probability({"Y": "y"}, {"X": "a"}) == pytest.approx(2 / 5)
    with pytest.raises(bn.InvalidInput, match="table for 'Y' has no pseudo-counts"):
        written.update(new)
    even = bn.fit(old, ARC, prior=bn.Dirichlet({"Y": 2})).update(new)
    assert even.probability({"Y": "y"}, {"X": "c"}) == pytest.approx(3 / 5)


def test_what_cannot_be_updated_says_why():
    rows, blanks = table("ab", "ny"), table(["a", "b", None], "nyy")
    net = bn.fit(rows, ARC)
    for network, more, why in [
        (bn.datasets.monty_hall(), rows, "has no counts to add to"),
        (bn.fit(blanks, ARC), rows, "fitted by EM"),
        (net.do({"X": "a"}), rows, "table of 'X' was set by with_table or do"),
        (net, blanks, "blanks in 'X', which other variables depend on"),
        (net, rows[["X"]], "'Y' is not a column of the data"),
    ]:
        with pytest.raises(bn.BayesNetsError, match=why):
            network.update(more)


@pytest.mark.parametrize(
    ("old", "new"), [("EU US AS", "EU NA US"), ("Red Blue Red", "green Green Green RED")]
)
def test_a_file_brings_the_labels_that_one_fit_would_find(old, new, tmp_path):
    for name, cells in (("1.csv", old), ("2.csv", new)):
        (tmp_path / name).write_text("x,y\n" + "".join(f"{x},yes\n" for x in cells.split()))
    updated = bn.fit(tmp_path / "1.csv", bn.naive("y")).update(tmp_path / "2.csv")
    assert updated.cpt("x").equals(bn.fit(tmp_path / "*.csv", bn.naive("y")).cpt("x"))


@pytest.mark.parametrize("recipe", [bn.naive("y"), bn.full_joint("y")])
def test_the_column_of_weights_is_used_again_also_after_saving(recipe, tmp_path):
    rows = pd.DataFrame({"x": list("aab"), "y": list("nyy"), "people": [5, 2, 9]})
    bn.fit(rows, recipe, weights="people").save(tmp_path / "net.json")
    thrice = bn.load(tmp_path / "net.json").update(rows).update(rows)
    assert thrice.cpt("y").equals(bn.fit(rows, recipe, weights=3 * rows["people"]).cpt("y"))
