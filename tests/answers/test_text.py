import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from rich.cells import cell_len

from bayesnets.answers.text import Grid, as_html, as_markdown, as_text, probability_text
from bayesnets.core.labels import printable
from tests.answers.pictures import AWKWARD, Page

TABLE_TAGS = {"p", "table", "thead", "tbody", "tr", "th", "td"}
labels = st.sampled_from(AWKWARD) | st.text("ab1.:#*_`[]()<>!&$|~\\-\x1b\n冬", min_size=1)


def holding(label):
    frame = pd.DataFrame([[label]], pd.Index([label], name=label), [label])
    return [label, Grid(frame, label, (label,))]


def rendered(markdown):
    return Page(MarkdownIt().enable(["table", "strikethrough"]).render(markdown))


def grouped(groups=3, size=2):
    levels = [[f"g{at}" for at in range(groups)], [f"s{at}" for at in range(size)]]
    columns = pd.MultiIndex.from_product(levels, names=["G", "S"])
    index = pd.MultiIndex.from_product([["p", "q"], [1, 2]], names=["A", "B"])
    return pd.DataFrame(np.arange(4 * groups * size).reshape(4, -1) + 100, index, columns)


@given(labels)
def test_a_label_stays_text_in_html(label):
    page = Page(as_html(holding(label)))
    assert page.tags == TABLE_TAGS | {"div", "style"}
    assert page.texts == [[printable(label)] * 2] * 2


@given(labels)
def test_a_label_stays_text_in_markdown(label):
    page = rendered(as_markdown(holding(label)))
    assert page.tags <= TABLE_TAGS | {"strong"}
    assert page.texts == [[printable(label)] * 2] * 2


def test_a_terminal_is_sent_no_control_characters():
    text = as_text(holding("a\x1b[2J\r\u202eb"))
    assert text.count(r"a\x1b[2J\r\u202eb") == 7
    assert all(line.isprintable() for line in text.split("\n"))


def test_wide_and_combining_characters_line_up():
    frame = pd.DataFrame({"冬冬": [1, 22, 333]}, index=["冬", "e\u0301te\u0301", "summer"])
    assert len({cell_len(line) for line in as_text([Grid(frame)]).splitlines()}) == 1


@given(st.integers(1, 6), st.integers(1, 6), st.integers(24, 90))
def test_a_wide_grid_continues_below_and_loses_nothing(groups, size, width):
    frame = grouped(groups, size)
    text = as_text([Grid(frame)], width, whole=True)
    assert max(map(len, text.splitlines())) <= width
    numbers = [int(word) for word in text.split() if word.isdigit() and len(word) == 3]
    assert sorted(numbers) == sorted(frame.to_numpy().ravel())


def test_a_group_that_fits_is_not_split():
    text = as_text([Grid(grouped(4, 3))], width=40)
    assert [text.count(f"g{at}") for at in range(4)] == [1, 1, 1, 1]


def test_html_groups_span_their_members():
    page = Page(as_html([Grid(grouped())]))
    assert [(text, attrs["colspan"]) for text, attrs in page.rows[0]] == [
        (text, "2") for text in ("G", "g0", "g1", "g2")
    ]
    assert page.texts[3][:3] == ["p", "1", "100"]
    assert page.texts[4][:2] == ["2", "106"]


def test_groups_that_only_look_alike_stay_apart():
    columns = pd.MultiIndex.from_tuples([(1, "a"), ("1", "b")])
    assert Page(as_html([Grid(pd.DataFrame([[5, 6]], columns=columns))])).texts[0] == ["1", "1"]


def test_a_long_grid_is_cut_unless_asked_for_whole():
    grid = Grid(pd.DataFrame({"x": range(5000)}))
    assert "12 of 5,000 rows" in as_text([grid])
    assert "4,999" not in as_text([grid])
    assert "4,999" in as_text([grid], whole=True)
    assert "4,999" in as_markdown([grid])


@given(st.floats(0, 1, exclude_min=True, exclude_max=True))
def test_only_certainty_prints_as_certainty(probability):
    shown = float(probability_text(probability).removeprefix(">"))
    assert 0 < shown < 1
    assert shown == pytest.approx(probability, abs=5.1e-4)


def test_printing_imports_nothing_heavy():
    script = (
        "import sys, bayesnets.answers.comparison, bayesnets.answers.explanation;"
        "print({'matplotlib', 'pygraphviz', 'networkx', 'rich'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
