import csv
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

import bayesnets as bn
from bayesnets.tabular.read import open_table
from bayesnets.tabular.write import write_table

FRAME = pd.DataFrame(
    {
        "=name": ["=x", "-a", "'=y", "+", "-", 'a "b", c', "two\nlines", "null", "?", None],
        "legs": pd.array([1, -2, None, 4, 4, 2, 1, 1, 2, 4], "Int64"),
        "share": [0.1, -1e-20, np.nan, 1 / 3, 2, 3, 4, 5, 6, -np.inf],
        "tame": [True, False] * 5,
        "land": ["NA", "DE"] * 5,
    }
)


def cells(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


@pytest.mark.parametrize("name", ["t.csv", "t.TSV", "t.csv.gz", "t.parquet"])
def test_what_is_written_reads_back_whole_or_by_chunk(tmp_path, name):
    for data in (FRAME, (FRAME[:0], FRAME[:4], FRAME[4:])):
        write_table(data, tmp_path / name)
        assert_frame_equal(bn.read_table(tmp_path / name), FRAME)


@given(
    st.lists(st.text("=+-@'\",;|\t\r\n a1?é＝", min_size=1).map(str.strip).filter(bool), min_size=1)
)
def test_any_label_reads_back_and_none_is_a_formula(tmp_path_factory, labels):
    path = tmp_path_factory.mktemp("labels") / "t.csv"
    write_table(pd.DataFrame({"the label": labels}), path)
    assert bn.read_table(path, text=True, header=1)["the label"].tolist() == labels
    for (cell,) in cells(path):
        assert cell[0] not in "=+-@＝" or set(cell[1:]) <= set("1,")


def test_formulas_are_guarded_while_numbers_and_signs_stay(tmp_path):
    risky = ["=1+1", "+a", "-1+1", "@SUM(A1)", "\t=1", " =1", "＝1"]
    safe = ["+", "-", "-1.5", "+7", "-1e-5", "-1,5", "-5%", "a=b", "'tis"]
    labels = risky + safe
    kinds = {
        "=a": labels,
        "b": pd.Categorical(labels),
        "c": pd.Series([*labels[:-1], 7], dtype=object),
    }
    write_table(pd.DataFrame(kinds), tmp_path / "t.csv")
    expected = [f"'{label}" for label in risky] + safe
    assert list(zip(*cells(tmp_path / "t.csv"), strict=True)) == [
        ("'=a", *expected),
        ("b", *expected),
        ("c", *expected[:-1], "7"),
    ]


def test_cells_as_written_go_out_as_they_came_in(capsys):
    text = "Agent,Legs,Note\n007,1,?\n7,,'=x\n7,1.50,NA\n"
    with open_table(io.StringIO(text)) as source:
        write_table((written for written, _ in source.chunks_as_written()), verbatim=True)
    assert capsys.readouterr().out == text


def test_a_blank_in_a_lone_column_keeps_its_row(tmp_path):
    frame = pd.DataFrame({"x": ["a", None, "b"]})
    write_table(frame, tmp_path / "t.csv")
    assert_frame_equal(bn.read_table(tmp_path / "t.csv"), frame)


def test_other_types_are_written_as_pandas_prints_them(capsys):
    day = pd.to_datetime(["2024-01-31", None])
    write_table(pd.DataFrame({"day": day, "bin": pd.cut([1, 5], [0, 2]), 3: None, "k": [-1, 2]}))
    assert capsys.readouterr().out == 'day,bin,3,k\n2024-01-31,"(0, 2]",,-1\n,,,2\n'


@pytest.mark.parametrize("name", ["t.csv", "t.parquet"])
def test_a_failure_midway_leaves_the_old_file(tmp_path, name):
    (tmp_path / name).write_text("old")
    with pytest.raises(bn.InvalidInput, match="Every chunk needs"):
        write_table([FRAME, FRAME[["legs"]]], tmp_path / name)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_format_that_cannot_be_written_is_refused(tmp_path):
    with pytest.raises(bn.InvalidInput, match=".csv, .tsv"):
        write_table(FRAME, tmp_path / "t.xlsx")
