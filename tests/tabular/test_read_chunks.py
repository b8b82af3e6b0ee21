"""Chunks agree with reading whole, and give a model what it needs."""

import gzip
import io
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

import bayesnets as bn
from bayesnets.core.variable import Variable
from bayesnets.tabular.read import body, delimited, open_table, parquet

NUMBERS = [str(number) for number in range(100, 130)]
CELLS = st.sampled_from(
    [
        *("", "?", "NA", "DE", "FR", "male", "Male", " MALE", "true", "FALSE", "x", "007", "7"),
        *("1.0", "2.5", "2,5", "1,234", "1.234", "inf", "1e30", "12345678901234567890", "'=x"),
        *("2024-01-31", "01/02/2024", "13/02/2024", "$5", "(3)"),
    ]
)
RUNS = st.lists(st.lists(CELLS, min_size=1, max_size=3) | st.just(NUMBERS), min_size=2, max_size=4)


def assert_chunks_agree(path, whole, least=2):
    with open_table(path) as source:
        chunks = list(source.chunks())
        assert source.rows == len(whole) and len(chunks) >= least
    for chunk in chunks:
        assert_frame_equal(chunk, whole.loc[chunk.index], check_index_type=False)
    assert sum(map(len, chunks)) == len(whole)


@given(RUNS)
def test_files_read_one_by_one_agree_with_one_file_of_their_rows(tmp_path_factory, runs):
    folder = tmp_path_factory.mktemp("runs")
    texts = ["".join(f"p\t{cell}\n" for cell in run * 3) for run in runs]
    for at, text in enumerate(texts):
        (folder / f"{at}.tsv").write_text("key\tvalue\n" + text)
    try:
        whole = bn.read_table(io.StringIO("key\tvalue\n" + "".join(texts)))
    except bn.InvalidInput:
        with pytest.raises(bn.InvalidInput):
            bn.read_table(folder / "*.tsv")
    else:
        assert_chunks_agree(folder / "*.tsv", whole)


@pytest.mark.parametrize("oddity", ["", "   \n", '1,"two\nlines",1,1,1,1\n'])
def test_what_appears_late_decides_the_early_chunks_too(tmp_path, monkeypatch, oddity):
    monkeypatch.setattr(body, "BLOCK_BYTES", 2**18)
    early = "".join(f"{at % 3},Male,{at % 5},007,{at},{at}.5\n" for at in range(40_000))
    late = "many,male,,7,0.5,?\n" * 40_001
    text = f"a,b,c,d,e,f\n{early}{oddity}{late}Total,,1,,1,1\n"
    (path := tmp_path / "late.csv.gz").write_bytes(gzip.compress(text.encode(), 1))
    whole = bn.read_table(path)
    assert whole.iloc[1].tolist() == ["1", "male", 1, "007", 1.0, 1.5]
    assert len(whole) == 80_001 + ("lines" in oddity)
    assert_chunks_agree(path, whole, least=3)


def test_a_small_file_is_parsed_once(tmp_path, monkeypatch):
    calls, tables = [], delimited._tables
    monkeypatch.setattr(delimited, "_tables", lambda *args: calls.append(1) or tables(*args))
    (tmp_path / "t.csv").write_text("a,b\n1,x\n")
    with open_table(tmp_path / "t.csv") as source:
        assert [len(chunk) for _ in range(2) for chunk in source.chunks()] == [1, 1]
    assert len(calls) == 1


def test_a_pattern_joins_columns_by_name(tmp_path):
    (tmp_path / "1.csv").write_text("a,b\n1,x\n")
    (tmp_path / "2.csv").write_text("b;a\ny;2\n")
    assert bn.read_table(tmp_path / "*.csv").to_dict("list") == {"a": [1, 2], "b": ["x", "y"]}
    (tmp_path / "3.csv").write_text("a,c\n1,x\n")
    with pytest.raises(bn.InvalidInput, match="3.csv do not have the same columns"):
        bn.read_table(tmp_path / "*.csv")


def test_parquet_chunks_share_their_types_and_keep_dictionaries(tmp_path, monkeypatch):
    monkeypatch.setattr(parquet, "BATCH_CELLS", 1)
    size = pd.Categorical(["low", "high"] * 1500, ["low", "mid", "high"])
    frame = pd.DataFrame({"size": size, "legs": np.arange(3000), "weight": 1})
    frame.to_parquet(tmp_path / "1.parquet")
    blank = pd.array([None] * 3000, "Int64")
    frame.assign(legs=blank, weight=0.5).to_parquet(tmp_path / "2.parquet")
    whole = bn.read_table(tmp_path)
    assert whole.dtypes.tolist() == [size.dtype, "Int64", "float64"]
    assert_chunks_agree(tmp_path, whole, least=6)
    with open_table(tmp_path / "*.parquet") as source:
        assert next(source.chunks(["legs"])).columns.tolist() == ["legs"]


@pytest.mark.parametrize("coded", [False, True])
def test_parquet_pieces_can_be_sent_elsewhere_and_make_up_the_table(tmp_path, monkeypatch, coded):
    monkeypatch.setattr(parquet, "PIECE_ROWS", 4)
    frame = pd.DataFrame({"x": ["a", None, "b"] * 6, "n": range(18), "part": ["p"] * 9 + ["q"] * 9})
    frame.to_parquet(tmp_path, partition_cols=["part"], row_group_size=2)
    with open_table(tmp_path, coded=coded) as source:
        pieces = [pickle.loads(pickle.dumps(piece))() for piece in source.pieces(source.names)]
    assert len(pieces) == 6 and list(source.coded) == (["x", "part"] if coded else [])
    assert all((piece["x"].dtype == "category") == coded for piece in pieces)
    joined = pd.concat(piece.astype(frame.dtypes) for piece in pieces)
    assert_frame_equal(joined, frame)


def test_other_columns_than_a_model_s_are_read_on_request():
    variables = [Variable("x", ("007", "7"))]
    with open_table(io.StringIO("x,n\n007,02\n"), variables=variables, others=True) as source:
        assert source.whole().to_dict("list") == {"x": ["007"], "n": [2]}


def test_a_model_gets_its_own_labels_and_the_user_gets_the_cells_as_written():
    variables = [
        Variable("Agent", ("007", "7")),
        Variable("Land", ("DE", "NA")),
        Variable.binned("Height", [1.7]),
        Variable("Absent", (0, 1)),
    ]
    text = "Id;agent;Land;Height;Legs\n01;007;NA;1,80;1\n02; 007;?;;\n"
    with open_table(io.StringIO(text), variables=variables) as source:
        [(written, frame)] = source.chunks_as_written()
    assert written.to_csv(sep=";", index=False, lineterminator="\n") == text
    assert frame.fillna({"Land": "-", "Height": 0}).to_dict("list") == {
        "agent": ["007", "007"],
        "Land": ["NA", "-"],
        "Height": [1.8, 0],
    }


def test_a_model_s_names_settle_what_is_a_header():
    variables = [Variable("1", ("a", "b")), Variable("2", (1, 2))]
    with open_table(io.StringIO("1,2\na,2\n"), variables=variables) as source:
        assert source.whole().to_dict("list") == {"1": ["a"], "2": [2]}


def test_parquet_text_that_never_repeats_is_not_coded(tmp_path):
    frame = pd.DataFrame({"id": [f"person {at}" for at in range(20_000)], "sex": "male"})
    frame.to_parquet(tmp_path / "t.parquet")
    with open_table(tmp_path / "t.parquet", coded=True) as source:
        assert list(source.coded) == ["sex"]
