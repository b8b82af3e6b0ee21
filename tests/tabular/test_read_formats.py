"""ARFF, Parquet, Excel, and the public sample files."""

import datetime
import io
from decimal import Decimal

import openpyxl
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import bayesnets as bn
from tests.tabular.test_read import CLEAN, read

ARFF = r"""% a comment
@RELATION 'a test'
@attribute 'the size' {small, 'very, large', "it's", unused} % why
@attribute count INTEGER
@attribute remark string
@attribute day date "yyyy-MM-dd"
@data
'very, large', 3, 'a \'b\'', 2024-01-31
% between rows
"it's",?,'?',? % after a row
{1 5, 2 x, 3 ?}
"""


def test_arff_keeps_its_declared_levels_and_understands_quotes_and_sparse_rows():
    frame, _ = read(ARFF)
    assert frame["the size"].cat.categories.tolist() == ["small", "very, large", "it's", "unused"]
    assert frame["the size"].tolist() == ["very, large", "it's", "small"]
    assert frame["count"].tolist() == [3, pd.NA, 5]
    assert frame["remark"].tolist() == ["a 'b'", "?", "x"]
    assert frame["day"][0] == pd.Timestamp("2024-01-31")
    assert read(ARFF[: ARFF.index("@data") + 5])[0].shape == (0, 4)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ARFF + "huge,1,x,?", "line 12 has 'huge'.*'small'"),
        (ARFF + "small,many,x,?", "line 12 has 'many'.*a number"),
        (ARFF + "small,1", "line 12 has 2 cells"),
        (ARFF + "{9 1}", "line 12 should hold pairs"),
        (ARFF.replace("string", "relational"), "line 5 should declare"),
        (ARFF[: ARFF.index("@data")], "before any @data"),
    ],
    ids=range(6),
)
def test_broken_arff_is_refused_by_line(text, message):
    with pytest.raises(bn.InvalidInput, match=message):
        read(text)


def test_parquet_is_taken_as_typed(tmp_path):
    frame = pd.DataFrame(
        {
            "size": pd.Categorical(["low", "high"], ["low", "mid", "high"], ordered=True),
            "code": ["NA", "007"],
            "legs": pd.array([4, None], "Int64"),
            "tame": [True, False],
        }
    )
    frame.set_axis([5, 2]).to_parquet(tmp_path / "t.parquet")
    found = bn.read_table(tmp_path / "t.parquet")
    assert_frame_equal(found, frame)
    found.loc[0] = ["mid", "x", 1, False]
    assert bn.read_table(tmp_path / "t.parquet", names=list("abcd"), columns="c").shape == (2, 1)
    with pytest.raises(bn.InvalidInput, match="blanks= does not apply"):
        bn.read_table(tmp_path / "t.parquet", blanks=["NA"])


def test_a_parquet_folder_gives_its_partitions_as_columns(tmp_path):
    CLEAN.to_parquet(tmp_path / "parts", partition_cols=["Sex", "Legs"])
    found = bn.read_table(tmp_path / "parts").sort_values("Height", ignore_index=True)
    assert_frame_equal(found[CLEAN.columns], CLEAN, check_dtype=False)


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def saved(book):
    book.save(stream := io.BytesIO())
    return stream.getvalue()


def test_a_workbook_gives_its_largest_sheet_or_the_named_one():
    table = [["Our survey"], [], CLEAN.columns.tolist(), *CLEAN.to_numpy().tolist()]
    content = saved(workbook(Notes=[["By"], ["us"]], Data=[[None, *row] for row in table]))
    frame, said = read(content)
    assert_frame_equal(frame, CLEAN)
    assert "'Data'" in said and "row 1" in said
    assert read(content, sheet="notes")[0].to_dict("list") == {"By": ["us"]}
    with pytest.raises(bn.UnknownLabel, match="'Notes', 'Data'"):
        read(content, sheet="Other")


def test_a_sheet_reads_as_it_looks():
    rows = [["Town", "Share", "Day", "Tame"], ["Bern", 0.1 + 0.2, datetime.date(2024, 1, 2), True]]
    book = workbook(Data=[*rows, [None, "#DIV/0!", datetime.date(2024, 1, 3), False]])
    book["Data"].merge_cells("A2:A3")
    frame, _ = read(saved(book))
    assert frame.fillna(-1).to_numpy().tolist() == [
        ["Bern", 0.3, "2024-01-02", True],
        ["Bern", -1, "2024-01-03", False],
    ]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("data/1994_census_cleaned_test.csv", {}),
        ("data/1994_census_cleaned_train.csv", {}),
        ("data/crx.data", {"header": None}),
        ("tables/adult-train.csv", {"header": None}),
        ("tables/agaricus-lepiota.data", {"header": None}),
        ("tables/restaurant.data", {"header": None}),
        ("tables/steak-risk-survey.csv", {"skiprows": [1]}),
        ("tables/titanic-counts.csv", {}),
        ("tables/titanic-delve.data", {"header": None, "sep": r"\s+"}),
        ("tables/titanic-kaggle.csv", {}),
        ("tables/zoo.data", {"header": None}),
    ],
)
def test_public_text_files_read_as_pandas_reads_them_when_told_how(samples, name, options):
    common = {"na_values": ["", "?"], "keep_default_na": False, "skipinitialspace": True}
    expected = pd.read_csv(samples / name, **common, **options)
    expected = expected.map(lambda cell: cell.strip() if isinstance(cell, str) else cell)
    names = [f"v{at}" for at in range(expected.shape[1])]
    for found in (bn.read_table(samples / name), bn.read_table(samples / name, names=names)):
        found = found.astype({x: float for x in found if found[x].dtype == "Int64"})
        assert_frame_equal(found.set_axis(expected.columns, axis=1), expected)


def test_public_arff_files_read_as_pandas_reads_their_rows(samples):
    paths = sorted((samples / "tables").glob("*.arff"))
    assert paths
    for path in paths:
        text = path.read_text()
        rows = io.StringIO(text[text.lower().rindex("@data") + 5 :])
        options = {"quotechar": "'", "comment": "%", "skipinitialspace": True, "dtype": str}
        expected = pd.read_csv(rows, header=None, keep_default_na=False, na_values="?", **options)
        found = bn.read_table(path)
        assert found.shape == expected.shape
        for (_, ours), (_, theirs) in zip(found.items(), expected.items(), strict=True):
            kind = object if ours.dtype == "category" else float
            assert ours.astype(kind).equals(theirs.str.strip().astype(kind)), (path, ours.name)


def test_the_restaurant_takes_its_names_from_a_file(samples):
    tables = samples / "tables"
    frame = bn.read_table(tables / "restaurant.data", names=tables / "restaurant.txt")
    assert frame["How Crowded"].value_counts().to_dict() == {"Full": 6, "Some": 4, "None": 2}


def test_parquet_decimals_are_the_numbers_that_they_spell(tmp_path):
    texts = ["0.1", "0.3", "0.7", "1234.567"]
    pd.DataFrame({"x": list(map(Decimal, texts))}).to_parquet(tmp_path / "x.parquet")
    assert bn.read_table(tmp_path / "x.parquet")["x"].tolist() == list(map(float, texts))
