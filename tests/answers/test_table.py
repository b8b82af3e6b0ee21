import itertools

import numpy as np
import pandas as pd
import pytest

import bayesnets as bn
from bayesnets.answers.style import svg_text
from tests.answers.pictures import AWKWARD, MARKUP, Page, svg_texts

DEATH = {"Outcome": "death"}


@pytest.fixture(scope="module")
def joint():
    return bn.fit(bn.datasets.titanic(), bn.full_joint("Outcome"))


@pytest.fixture(scope="module")
def table(joint):
    return joint.table(DEATH, "Class", ["Gender", "Age"])


def row_of(text, label):
    return next(line for line in text.splitlines() if line.startswith(label))


def test_the_titanic_table_fits_eighty_columns(table):
    text = table.to_text(80)
    assert max(map(len, text.splitlines())) <= 80
    assert row_of(text, "Gender").split() == ["Gender", "male", "female"]
    assert row_of(text, "1st").split() == ["1st", "0.029", "0.674", "0.119", "0.029"]
    assert all(part in text for part in ("(0, 0.379)", "n = 175", "only if the graph is right"))


def test_a_cell_without_data_never_shows_the_prior(table):
    for text in (str(table), table._repr_html_(), table.to_markdown(), svg_text(table.plot())):
        assert "no data" in text
        assert "0.500" not in text


def test_fallback_decisions_are_marked(table):
    crew = row_of(str(table.classification), "crew")
    assert crew.split() == ["crew", "(death)", "death", "(death)", "survival"]


def test_an_extrapolation_shows_its_estimate_and_no_rows():
    people = bn.datasets.titanic()
    naive = bn.fit(people, bn.naive("Outcome"))
    table = naive.table(DEATH, ["Class", "Gender"], given={"Age": "child"}, support_from=people)
    words = row_of(str(table), "crew").split()
    assert (words[2], words[-1]) == ("0.710", "0")
    assert "extrapolated" in str(table)


def test_an_impossible_cell_of_a_written_network_is_undefined():
    net = bn.Network.from_tables(
        {"A": ["n", "y"], "B": ["n", "y"]},
        {"A": [], "B": ["A"]},
        {"A": [1, 0], "B": [[0.9, 0.1], [0.2, 0.8]]},
    )
    text = str(net.table({"B": "y"}, "A"))
    assert [row_of(text, state).split() for state in "ny"] == [["n", "0.100"], ["y", "undefined"]]
    assert "interval" not in text


def test_the_tidy_frame_agrees_with_counting(table):
    people = bn.datasets.titanic()
    frame = table.to_frame().set_index(["Class", "Gender", "Age"])
    counts = people.groupby(["Class", "Gender", "Age"], observed=False).size()
    assert frame["support"].to_dict() == counts.to_dict()
    assert frame["fallback"].to_dict() == counts.eq(0).to_dict()
    assert list(frame) == ["probability", "lower", "upper", "support", "decision", "fallback"]


def test_a_variable_keeps_a_name_that_the_tidy_frame_wants():
    data = pd.DataFrame({"support": list("aab"), "support_": list("ccc"), "y": list("nyy")})
    frame = bn.fit(data, bn.full_joint("y")).table({"y": "y"}, "support", "support_").to_frame()
    assert frame[["support", "support_", "support__"]].to_numpy().tolist() == [
        ["a", "c", 2],
        ["b", "c", 1],
    ]


@pytest.mark.parametrize(
    ("rows", "columns"),
    [([], []), ([], ["Age"]), (["Age"], []), (["Age", "Gender"], ["Class"])],
)
def test_every_shape_shows_each_probability_in_every_form(joint, rows, columns):
    table = joint.table(DEATH, rows, columns)
    frame = table.to_frame()
    expected = [f"{p:.3f}" for p in frame.probability[~frame.fallback]]
    cells = " ".join(itertools.chain(*Page(table.to_html()).texts))
    for text in (str(table), table.to_markdown(), cells, svg_texts(svg_text(table.plot()))):
        assert all(number in text for number in expected)


def test_labels_stay_text_in_a_heat_map():
    data = pd.DataFrame({MARKUP: AWKWARD, "冬": AWKWARD[::-1], "y": list("ny") * 4})
    figure = bn.fit(data, bn.naive("y")).table({"y": "y"}, MARKUP, "冬").plot()
    texts = svg_texts(svg_text(figure))
    assert all(texts.count(label) >= 2 for label in AWKWARD)


def test_a_large_table_prints_a_corner_and_plots_at_a_bounded_size():
    grid = np.random.default_rng(0).integers(0, 100, (3000, 2)).astype(str)
    data = pd.DataFrame(grid, columns=["a", "b"]).assign(y=["n", "y"] * 1500)
    table = bn.fit(data, bn.full_joint("y")).table({"y": "y"}, "a", "b")
    assert len(str(table).splitlines()) < 120
    assert "12 of 100 rows and 8 of 100 columns" in str(table)
    assert max(table.plot().get_size_inches()) < 20
