"""Delimited text, as people and spreadsheets write it."""

import gzip
import io
import unicodedata
import warnings

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import bayesnets as bn

CLEAN = pd.DataFrame(
    {
        "Town": ["Genève", "Bern, West", "Basel"] * 10,
        "Sex": ["male", "female"] * 15,
        "Height": [1.5 + at / 8 for at in range(30)],
        "Legs": [0, 2, 4, 4, 2] * 6,
    }
)
TEXT = CLEAN.to_csv(index=False, lineterminator="\n")
HEADER, *ROWS = TEXT.splitlines()


def lines(*parts):
    return "\n".join(parts) + "\n"


def read(text, /, **options):
    """The frame, and everything that was said."""
    stream = io.BytesIO(text) if isinstance(text, bytes) else io.StringIO(text, newline="")
    with warnings.catch_warnings(record=True) as said:
        warnings.simplefilter("always", bn.Note)
        frame = bn.read_table(stream, **options)
    return frame, " ".join(str(note.message) for note in said)


def column(cells, **options):
    """What becomes of these cells, in a file with tabs."""
    rows = (f"{'pq'[at % 2]}\t{cell}" for at, cell in enumerate(cells))
    frame, said = read(lines("k\tx", *rows), header=1, **options)
    return [None if pd.isna(cell) else cell for cell in frame["x"].tolist()], said


SAME = {
    "bom": "\ufeff" + TEXT,
    "crlf": TEXT.replace("\n", "\r\n"),
    "cr": TEXT.replace("\n", "\r"),
    "mixed line ends": TEXT.replace("\n", "\r\n", 9),
    "no last line end": TEXT.rstrip(),
    "gzip": gzip.compress(TEXT.encode(), mtime=0),
    "tabs": CLEAN.to_csv(index=False, sep="\t"),
    "bars": CLEAN.to_csv(index=False, sep="|"),
    "runs of spaces": CLEAN.to_csv(index=False, sep=" ").replace(" male", " \t  male"),
    "decimal commas": CLEAN.to_csv(index=False, sep=";", decimal=","),
    "all quoted": CLEAN.to_csv(index=False, quoting=1),
    "padded": lines(*(f" {row} ".replace(",", " ,\xa0") for row in TEXT.splitlines())).replace(
        " ,\xa0 West", ", West"
    ),
    "empty lines": lines("", HEADER, "", *ROWS[:5], "   ", *ROWS[5:], "", ""),
    "trailing separators": TEXT.replace("\n", ",,\n"),
    "trailing separators in the rows only": lines(HEADER, *(row + "," for row in ROWS)),
    "trailing separators in the header only": lines(HEADER + ",", *ROWS),
    "decomposed accent": TEXT.replace("è", unicodedata.normalize("NFD", "è"), 3),
    "whole numbers with a point": CLEAN.astype({"Legs": float}).to_csv(index=False),
}
SAME_WITH_A_NOTE = {
    "title": (lines("Our survey", "", TEXT), "line 1 ('Our survey')"),
    "padded title": (lines("Our survey,,,", ",,,", TEXT), "skip="),
    "comments": (lines("# Source: us, 2024", "# Rows: 30", TEXT), "line 1 to 2"),
    "group names": (lines("Who,,What,", TEXT), "skip="),
    "separator line": (lines("sep=;", CLEAN.to_csv(index=False, sep=";")), "sep="),
    "code fence": (lines("```csv", HEADER, *ROWS, "```"), "footer=0"),
    "units": (lines(HEADER, ",,m,", *ROWS), "line 2 ('m')"),
    "survey's second header": (lines(HEADER, "Response,Response,,", *ROWS), "header=1"),
    "rule": (lines(HEADER, "---,---,---,---", *ROWS), "line 2"),
    "repeated header": (lines(HEADER, *ROWS[:9], HEADER, *ROWS[9:]), "1 repeat"),
    "rows of separators": (lines(HEADER, *ROWS[:9], " , ,,", *ROWS[9:], ",,,"), "2 empty rows"),
    "totals": (lines(HEADER, *ROWS, "Total,,99.375,72"), "footer=0"),
    "totals and source": (lines(HEADER, *ROWS, "Total,,99.375,72", "Source: us"), "2 rows"),
    "spellings": (TEXT.replace(",male", ",MALE", 2), "'MALE' into 'male'"),
}


@pytest.mark.parametrize("kind", SAME)
def test_a_way_of_saving_changes_nothing(kind):
    frame, said = read(SAME[kind])
    assert_frame_equal(frame, CLEAN)
    assert not said


@pytest.mark.parametrize("kind", SAME_WITH_A_NOTE)
def test_what_is_skipped_or_merged_is_said(kind):
    text, expected = SAME_WITH_A_NOTE[kind]
    frame, said = read(text)
    assert_frame_equal(frame, CLEAN)
    assert expected in said


def test_each_choice_of_layout_can_be_overridden():
    assert len(read(lines(HEADER, "Response,Response,,", *ROWS), header=1)[0]) == 31
    assert len(read(lines(HEADER, *ROWS, "Total,,99.375,72"), footer=0)[0]) == 31
    assert read("Who,,What,\n" + TEXT, skip=0, header=2)[0].columns[0] == "Who"
    assert read("a,b\nc,d\n", header=0)[0].shape == (2, 2)
    assert read("a;b,c\n1;2,3\n", separator=",")[0].columns.tolist() == ["a;b", "c"]
    assert_frame_equal(
        read(lines("x", "y,z", HEADER, *ROWS, "the end"), skip=2, footer=1)[0], CLEAN
    )


def test_a_last_row_of_sums_is_noticed_without_a_word_for_it():
    assert "footer=1" in read(lines(HEADER, *ROWS, ",,99.375,72"))[1]


def test_total_is_a_label_where_other_rows_have_it():
    frame, said = read(lines("Loss,Cost", *["Partial,1", "Total,7"] * 5))
    assert (len(frame), said) == (10, "")


def test_a_file_without_a_header_keeps_its_first_row():
    frame, said = read(lines(*ROWS))
    assert_frame_equal(frame, CLEAN.set_axis([f"column{n}" for n in (1, 2, 3, 4)], axis=1))
    assert "no header" in said
    assert len(read("x,,\ny,u,v\ny,u,v\nx,u,v\n")[0]) == 4
    assert_frame_equal(read(lines(*ROWS), names=CLEAN.columns)[0], CLEAN)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Town,Sex\nBern,male\n", ["Town", "Sex"]),
        ("x,y\na,y\nb,n\n", ["x", "y"]),
        ("Town,2023,2024\nBern,5,6\nBasel,7,8\n", ["Town", "2023", "2024"]),
        ("0,1,2\na,b,7\na,c,9\n", ["0", "1", "2"]),
        ("#,Sex\n1,male\n2,male\n", ["#", "Sex"]),
        (",Sex\n0,male\n1,male\n", ["Unnamed: 0", "Sex"]),
        ('"Sex" "Age"\n"1" "male" 5\n"2" "male" 9\n', ["Unnamed: 0", "Sex", "Age"]),
        ('"Your\nage",Sex\n5,male\n9,male\n', ["Your\nage", "Sex"]),
        ("Other,Other\n1,2\n3,4\n", ["Other", "Other (2)"]),
        ("Town\nNew York\nLe Havre\n", ["Town"]),
        ("Town,Sex\n", ["Town", "Sex"]),
    ],
)
def test_a_header_is_recognised(text, names):
    frame, _ = read(text)
    assert frame.columns.tolist() == names
    assert len(frame) == text.count("\n") - 1 - "".join(names).count("\n")


@pytest.mark.parametrize("content", ["a, b c, d, e", "a\nb c\n\nd\ne\n"])
def test_names_come_from_a_file_and_replace_a_header(tmp_path, content):
    (tmp_path / "names.txt").write_text(content)
    frame, said = read(TEXT, names=tmp_path / "names.txt")
    assert_frame_equal(frame, CLEAN.set_axis(["a", "b c", "d", "e"], axis=1))
    assert "header=0" in said


def test_columns_are_found_by_the_matcher():
    assert_frame_equal(read(TEXT, columns=["legs", "Town"])[0], CLEAN[["Legs", "Town"]])
    with pytest.raises(bn.UnknownLabel, match="Did you mean 'Legs'"):
        read(TEXT, columns=["Leg"])


def test_the_frame_can_be_edited():
    frame, _ = read("a,b,c,d\n1,x,2.5,1\n2,y,3.5,\n")
    frame.loc[0] = [7, "z", 0.5, 3]
    assert frame.loc[0].tolist() == [7, "z", 0.5, 3]


MANY = [str(number) for number in range(20, 60)]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["a", "", "?", "NA", "N/A", "NaN", "null", "#DIV/0!"], ["a", *[None] * 7]),
        (["None", "Some"], ["None", "Some"]),
        (["DE", "NA", "FR"], ["DE", "NA", "FR"]),
        (["YES", "NA", "NO"], ["YES", None, "NO"]),
        (["007", "7"], ["007", "7"]),
        (["007", "7", "x"], ["007", "7", "x"]),
        (["007", "8"], [7, 8]),
        (["1", "", "2.0"], [1, None, 2]),
        (["1e-3", "-inf", "+2"], [0.001, -np.inf, 2.0]),
        (["9007199254740993", "1"], ["9007199254740993", "1"]),
        (["0x1F", "2"], ["0x1F", "2"]),
        (["aa", "Aa", "AA"], ["aa", "Aa", "AA"]),
        (["Male", "male", "male", "NO", "no"], ["male"] * 3 + ["NO"] * 2),
        (["TRUE", "false", ""], [True, False, None]),
        (["2", "4", "5more"], ["2", "4", "5more"]),
        (["$5", "$10"], ["$5", "$10"]),
        (["1,234.5", "2,000"], [1234.5, 2000.0]),
        (["1.234,5", "2.000"], [1234.5, 2000.0]),
        (["0,125", "1,250"], [0.125, 1.25]),
        (["(3)", "4-", "−5", "1\xa0234", *MANY], [-3, -4, -5, 1234, *range(20, 60)]),
        ([f"${x}" for x in MANY], list(range(20, 60))),
        ([f"{x} kg" for x in MANY], list(range(20, 60))),
        ([*MANY, *(f"PC {x}" for x in MANY)], [*MANY, *(f"PC {x}" for x in MANY)]),
    ],
)
def test_cells_get_their_plain_meaning(cells, expected):
    found, _ = column(cells)
    assert found == expected
    assert list(map(type, found)) == list(map(type, expected))


def test_each_choice_about_cells_can_be_overridden():
    assert column(["DE", "NA"], blanks=["NA"])[0] == ["DE", None]
    assert column(["1", "-999"], blanks=[-999])[0] == [1, None]
    assert column(["a", "?"], keep="?")[0] == ["a", "?"]
    assert column(["may", "may", "May"], keep=["May"])[0] == ["may", "may", "May"]
    assert column(["007", "1.10", "?"], text=["x"])[0] == ["007", "1.10", None]


def test_a_stray_word_among_numbers_is_a_blank_reported_by_line():
    found, said = column([*MANY[:9], "unknown", *MANY[9:]])
    assert found[8:11] == [28, None, 29]
    assert "'unknown' at the open file, line 11" in said


@pytest.mark.parametrize("stray", ["90+", "about 22", "22 months", "２２"])
def test_a_stray_that_holds_a_number_is_for_the_user_to_settle(stray):
    with pytest.raises(bn.InvalidInput, match="line 42.*blanks=.*text="):
        column([*MANY, stray])
    assert column([*MANY, stray], blanks=[stray])[0][-1] is None


@pytest.mark.parametrize("word", ["<5", "X"])
def test_a_common_word_among_numbers_is_for_the_user_to_settle(word):
    with pytest.raises(bn.InvalidInput, match="line 42.*and 7 more"):
        column([*MANY, *[word] * 10])


def test_mixed_decimal_marks_are_refused():
    with pytest.raises(bn.InvalidInput, match="'20,5' at"):
        column([f"{x}.5" for x in MANY] + [f"{x},5" for x in MANY[:20]])


def test_thousands_or_fraction_is_never_guessed_silently():
    for text in ("k\tx\na\t1,234\nb\t5\n", "k;x\na;1.234\nb;5\n"):
        with pytest.raises(bn.InvalidInput, match="line 2.*decimal="):
            read(text)
    assert column(["1,234", "5"], decimal=".") == ([1234, 5], "")
    assert column(["1,234", "5"], decimal=",") == ([1.234, 5], "")
    found, said = column(["1.234", "5"])
    assert found == [1.234, 5] and "as a fraction" in said
    frame, said = read("y;x\n0,5;1.234\n2;5\n")
    assert frame["x"].tolist() == [1234, 5] and "as thousands" in said


@pytest.mark.parametrize("form", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y %H:%M", "%d %b %Y"])
def test_dates_are_read_where_the_column_shows_their_form(form):
    days = pd.date_range("2024-01-01", periods=40)
    assert column(days.strftime(form))[0] == days.tolist()


def test_dates_that_could_be_either_stay_text():
    cells = [f"0{day}/0{month}/2024" for day in range(1, 6) for month in range(1, 6)]
    found, said = column(cells)
    assert found == cells and "day or the month" in said


def test_nearly_equal_labels_stay_apart_with_a_note():
    found, said = column(["male"] * 5 + ["male."])
    assert found[-1] == "male." and "apart" in said


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty.*line 1"),
        (b"\n \n", "is empty"),
        (b"a,b\n1,2\n\n3\n5,6\n", "line 4 has 1 cell,"),
        (b"a,b\n1,2\n3,4\n5", "line 4 has 1 cell,"),
        (b"x\n1,5\n2,5\n", "line 2 has 2 cells.*separator="),
        (b'{"a": 1, "b": 2}\n', "line 1 starts JSON"),
        (b'a,b\n"x\ny",2\n3,4,5\n', "line 4 has 3 cells"),
        (b"a,b\n" + b"1,2\n" * 5000 + b"3,4,5\n", "line 5002 has 3 cells"),
        (b'a,b\n1,x\n2,"y\n3,z\n', "line 3 opens a quote"),
        (b"a,b\n" + b"1,x\n" * 5000 + b'2,"y\n3,"z\n4,x\n', "line 5002 opens a quote"),
        (b"a,b\n" + b"1,x\n" * 5000 + b"2,\xe9\n", "line 5002 is not UTF-8.*encoding="),
        ("a,b\n1,2\n".encode("utf-16"), "line 1 is not UTF-8.*encoding="),
        (b"\x89PNG\r\n\x1a\n\0\0", "line 1 is not UTF-8"),
        (b"\x01\0\0\0\x02\0\0\0", "line 1 is not UTF-8"),
        (gzip.compress(TEXT.encode(), mtime=0)[:-20], "file is whole"),
        (b"PK\x03\x04 and no more", "not a workbook"),
        (b"PAR1\x15 and no more", "as Parquet"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_file_is_refused_with_its_name_and_line(tmp_path, content, message):
    (tmp_path / "bad.csv").write_bytes(content)
    with pytest.raises(bn.InvalidInput, match=f"bad.csv.*{message}"):
        bn.read_table(tmp_path / "bad.csv")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8-sig"])
def test_other_encodings_are_read_when_named(encoding):
    assert_frame_equal(read(TEXT.encode(encoding), encoding=encoding)[0], CLEAN)


@pytest.mark.parametrize(
    "options",
    [
        {"encoding": "klingon"},
        {"separator": "ab"},
        {"decimal": ";"},
        {"skip": -1},
        {"names": ["a", "b"]},
        {"names": ["a", "a", "b", "c"]},
        {"names": "a,b,c,d"},
        {"columns": []},
    ],
    ids=str,
)
def test_an_option_that_cannot_be_meant_is_refused(options):
    with pytest.raises(bn.InvalidInput):
        read(TEXT, **options)


def test_standard_input_and_a_missing_file(monkeypatch, tmp_path):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(TEXT.encode()))))
    assert_frame_equal(bn.read_table("-"), CLEAN)
    with pytest.raises(bn.InvalidInput, match="no file"):
        bn.read_table(tmp_path / "absent.csv")


@pytest.mark.parametrize(
    ("header", "rows"),
    [
        (
            ["Which pets?,,,Sex", "Cat,Dog,Fish,Response"],
            ["Cat,,,male", ",Dog,Fish,female", "Cat,Dog,Fish,male"],
        ),
        (["Q1,Q2", "Your sex?,Are you well?"], ["male,yes", "female,no", "male,no"]),
        (["Q1,Q2,Q3", "Sex,Well,Home"], ["male,yes,north", "female,no,south", "male,no,north"]),
    ],
)
def test_a_second_header_line_is_no_respondent(header, rows):
    frame, said = read(lines(*header, *rows * 7))
    assert len(frame) == 21 and "as more of the header" in said


@pytest.mark.parametrize(
    ("footer", "kept", "note"),
    [
        (["Average,0.4"], 0, "Skipped 1 row"),
        (["Mean,0.4", "SD,0.5", "N=20,"], 0, "Skipped 3 rows"),
        (["Max,1", "Total,9"], 1, "Skipped 1 row"),
        (["All,8"], 1, "Kept odd cells"),
    ],
)
def test_a_row_of_statistics_is_skipped_or_pointed_out(footer, kept, note):
    frame, said = read(lines("Sex,Well", *["male,1", "female,0"] * 10, *footer))
    assert len(frame) == 20 + kept and note in said


def test_a_doubtful_header_and_merged_versions_are_pointed_out():
    rows = (f"P{at},p{at}@example.org,Rome,{('yes', 'no')[at % 2]}" for at in range(99))
    assert "'yes' is a label below" in read(lines("Ann,ann@example.org,Bergen,yes", *rows))[1]
    assert "'3.1', '3.10' in 'x' as one number" in column(["3.1", "3.10", "3.2"] * 3)[1]
