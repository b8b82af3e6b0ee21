import pandas as pd
import pytest

import bayesnets as bn
from bayesnets.answers.style import svg_text
from tests.answers.pictures import svg_texts

DEATH = {"Outcome": "death"}
QUESTION = (DEATH, "Class", ["Gender", "Age"])


@pytest.fixture(scope="module")
def people():
    return bn.datasets.titanic()


@pytest.fixture(scope="module")
def models(people):
    recipes = {"empirical": bn.full_joint("Outcome"), "naive": bn.naive("Outcome")}
    return {name: bn.fit(people, recipe) for name, recipe in recipes.items()}


@pytest.fixture(scope="module")
def titanic(models):
    return bn.compare(models, *QUESTION)


def test_the_titanic_models_disagree_in_three_cells_with_data(titanic):
    columns = ["Class", "Gender", "Age", "empirical", "naive", "support"]
    assert titanic.disagreements[columns].to_numpy().tolist() == [
        ["2nd", "male", "child", "survival", "death", 11],
        ["3rd", "female", "child", "death", "survival", 31],
        ["3rd", "female", "adult", "death", "survival", 165],
    ]


def test_the_difference_is_the_later_model_minus_the_first(titanic):
    assert list(titanic.difference) == ["naive"]
    boys = titanic.difference["naive"].loc["1st", ("male", "child")]
    assert boys == pytest.approx(0.318079 - 0.029412, abs=1e-6)


def test_the_print_marks_decisions_and_intervals(titanic):
    text = titanic.to_text(80)
    second = next(line for line in text.splitlines() if line.startswith("2nd"))
    assert second.split() == ["2nd", "0.014", "*!", "0.916", "!", "0.012", "0.141"]
    assert "differ in 3 cells" in text
    assert max(map(len, text.splitlines())) <= 80


def test_the_plot_outlines_the_disagreements_in_both_panels(titanic):
    figure = titanic.plot()
    for axes in figure.axes[:2]:
        corners = [path.vertices[0].astype(int) for path in axes.collections[-1].get_paths()]
        assert [tuple(corner) for corner in corners] == [(0, 1), (2, 2), (3, 2)]
    assert {"empirical", "naive", "decisions differ"} <= set(svg_texts(svg_text(figure)))


def test_a_third_model_does_not_bring_fallbacks_back(models):
    found = bn.compare({**models, "again": models["naive"]}, *QUESTION)
    assert len(found.disagreements) == 3
    assert found.to_frame().groupby("model").size().tolist() == [16, 16, 16]


def test_options_reach_each_table(models, people):
    options = {"given": {"Age": "adult"}, "support_from": people, "level": 0.5}
    found = bn.compare(models, DEATH, iter(["Class"]), **options)
    expected = models["naive"].table(DEATH, "Class", **options)
    pd.testing.assert_frame_equal(found.tables["naive"].to_frame(), expected.to_frame())
    assert "50% interval" in str(found)


def test_a_single_cell_can_disagree(models):
    found = bn.compare(models, DEATH, [], given={"Class": "3rd", "Gender": "female"})
    assert "differ in 1 cell\n" in str(found)


def test_states_in_another_order_are_lined_up(models, people):
    as_text = bn.fit(people.astype(str), bn.naive("Outcome"))
    assert as_text.states["Gender"] != models["naive"].states["Gender"]
    found = bn.compare({"a": models["naive"], "b": as_text}, *QUESTION)
    assert found.difference["b"].abs().max(axis=None) < 1e-12
    assert "agree in every cell" in str(found)


def test_a_blank_state_and_labels_of_mixed_type_are_no_obstacle():
    data = pd.DataFrame({"x": [1, "one", None, 1], "z": [True, False] * 2, "y": list("nyny")})
    models = {"x": bn.fit(data, bn.full_joint("y")), "z": bn.fit(data, bn.naive("y"))}
    found = bn.compare(models, {"y": "y"}, ["x", "z"])
    assert found.tables["z"].probability.notna().sum().item() == 4
    assert list(found.disagreements)[:4] == ["x", "z", "x_", "z_"]


def test_different_states_or_bins_are_refused():
    data = pd.DataFrame({"x": range(40), "z": list("abcd") * 10, "y": list("ny") * 20})
    first = bn.fit(data, bn.naive("y"), bins={"x": [10]})
    other = bn.fit(data[data.z != "d"], bn.naive("y"), bins={"x": [20]})
    for rows, remedy in (("x", "bins="), ("z", "states=")):
        with pytest.raises(bn.InvalidInput, match=f"differ on '{rows}'.*{remedy}"):
            bn.compare({"a": first, "b": other}, {"y": "y"}, rows)


def test_the_model_that_lacks_a_variable_is_named(models, people):
    small = bn.fit(people, bn.naive("Outcome", ["Class"]))
    with pytest.raises(bn.UnknownLabel, match="'small'.*'Gender'"):
        bn.compare({**models, "small": small}, *QUESTION)


def test_models_must_be_several_named_networks(models):
    for wrong in (list(models.values()), {"a": models["naive"]}, {"a": 1, "b": 2}):
        with pytest.raises(bn.InvalidInput, match="by name"):
            bn.compare(wrong, *QUESTION)
