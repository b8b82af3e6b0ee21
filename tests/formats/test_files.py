import gzip
import re
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bayesnets as bn
from bayesnets.core.model import Family, Model
from bayesnets.core.variable import Variable
from bayesnets.formats import storage
from bayesnets.formats.files import read_model, save_model
from tests.formats.models import (
    AWKWARD,
    FOREIGN,
    assert_same,
    load_model,
    model_of,
    models,
    read_text,
    unlike_parents,
)

EVERY = [*FOREIGN, ".json"]
JUNK = [
    *'";{}()[]|,%\\=<>:\n\x00',
    "/*",
    "//",
    "",
    "nan",
    "-1",
    "1e999",
    "table",
    "&x;",
    "9" * 5000,
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("files")


@pytest.mark.parametrize("kind", EVERY)
@given(model=models(st.sampled_from(AWKWARD) | st.text(max_size=4)))
def test_any_text_label_and_every_digit_come_back(folder, kind, model):
    save_model(model, folder / f"m{kind}")
    assert_same(load_model(folder / f"m{kind}"), model)


@pytest.mark.parametrize("kind", EVERY)
def test_tiny_probabilities_survive_gzip(tmp_path, kind):
    table = np.array([1.23456789e-20, 5e-324, 1.0])
    model = Model((Variable("x", ("a", "b", "c")),), (Family((), table),))
    path = tmp_path / f"M{kind.upper()}.GZ"
    assert save_model(model, path) == ()
    assert b"1.23456789e-20" in gzip.decompress(path.read_bytes())
    assert_same(load_model(path), model)


@pytest.mark.parametrize("kind", FOREIGN)
def test_what_a_format_drops_is_said(tmp_path, kind):
    model = model_of([Variable.binned("age", [18]), Variable("n", (1, True))], [(), (0,)])
    families = tuple(replace(family, counts=family.table) for family in model.families)
    notes = save_model(replace(model, families=families, target=1), tmp_path / f"m{kind}")
    assert re.search("counts.*bin edges of 'age'.*types.*target", notes[0])
    states = [variable.states for variable in load_model(tmp_path / f"m{kind}").variables]
    assert states == [("<=18", ">18"), ("1", "True")]


def test_aliases_are_said_and_outlast_edits_by_other_programs(tmp_path):
    path = tmp_path / "m.bif"
    (note,) = save_model(model_of([Variable("pay", ("<=50K", ">50K"))], [()]), path)
    assert "simpler labels for 'pay'" in note
    path.write_text(path.read_text().replace("{ le_50K, gt_50K }", "{ gt_50K, other }"))
    assert load_model(path).variables[0].states == (">50K", "other")


@pytest.mark.parametrize("kind", FOREIGN)
@pytest.mark.parametrize(
    ("states", "table", "message"),
    [((1, "1"), [0.5, 0.5], "only in type"), (("a", "b"), [np.nan, np.nan], "undefined rows")],
)
def test_a_refused_save_points_to_json_and_keeps_the_old_file(
    tmp_path, kind, states, table, message
):
    path = tmp_path / f"m{kind}"
    path.write_text("old")
    with pytest.raises(bn.InvalidInput, match=f"{message}.*json"):
        save_model(Model((Variable("x", states),), (Family((), np.array(table)),)), path)
    assert path.read_text() == "old"


@pytest.mark.parametrize("kind", EVERY)
def test_a_file_too_large_to_load_is_not_written(tmp_path, monkeypatch, kind):
    monkeypatch.setattr(storage, "MAX_BYTES", 1000)
    with pytest.raises(bn.TooLarge, match="1,000 bytes"):
        save_model(unlike_parents(), tmp_path / f"m{kind}")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("kind", EVERY)
def test_a_file_cut_anywhere_is_refused_with_its_name_and_a_line(tmp_path, kind):
    model = model_of([Variable("a b", ("n", "y")), Variable("c", ("n", "y"))], [(), (0,)])
    save_model(model, tmp_path / f"whole{kind}")
    data = (tmp_path / f"whole{kind}").read_bytes().rstrip()
    for length in range(len(data)):
        with pytest.raises(bn.InvalidInput, match=rf"cut\{kind}, line [1-9]"):
            read_text(tmp_path, f"cut{kind}", data[:length])


@pytest.mark.parametrize("kind", EVERY)
@settings(max_examples=150)
@given(edits=st.lists(st.tuples(st.integers(0, 9999), st.sampled_from(JUNK)), max_size=3))
def test_a_damaged_file_gives_a_sound_model_or_a_short_error(folder, kind, edits):
    model = model_of([Variable("a b", ("<1", "y")), Variable("c", ("n", "y"))], [(), (0,)])
    save_model(model, folder / f"m{kind}")
    pieces = re.findall(r"[\w.]+|\s+|.", (folder / f"m{kind}").read_text())
    for at, junk in edits:
        pieces[at % len(pieces)] = junk
    try:
        found, _ = read_text(folder, f"m{kind}", "".join(pieces))
    except bn.BayesNetsError as error:
        assert len(str(error)) < 1500
        assert kind == ".json" or re.search(", line [1-9]", str(error))
    else:
        for family in found.families:
            assert family.table.min() >= 0 and np.allclose(family.table.sum(axis=-1), 1)


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("m.bif.gz", b"network x {}", "unpack"),
        ("m.json.gz", gzip.compress(b"{}" * 99, mtime=0)[:-9], "unpack"),
        ("m.csv", b"", r"\.json, \.bif"),
    ],
)
def test_a_file_that_is_not_what_its_name_says_is_refused(tmp_path, name, data, message):
    with pytest.raises(bn.InvalidInput, match=message):
        read_text(tmp_path, name, data)


def test_an_absent_file_is_named(tmp_path):
    with pytest.raises(bn.InvalidInput, match="absent.net: Cannot read"):
        read_model(tmp_path / "absent.net")


def test_a_gzip_bomb_is_unpacked_no_further_than_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(storage, "MAX_BYTES", 2**20)
    (tmp_path / "m.bif.gz").write_bytes(gzip.compress(b" " * 2**20) * 4000)
    tracemalloc.start()
    try:
        with pytest.raises(bn.TooLarge, match="1,048,576 bytes"):
            read_model(tmp_path / "m.bif.gz")
        assert tracemalloc.get_traced_memory()[1] < 2**23
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        (
            "m.bif",
            "variable a {type discrete [2] {n, y};} probability (a) {table .2 .8; table .6 .4;}",
            "second table",
        ),
        (
            "m.net",
            'net {} node a {states = ("n" "y");} node b {states = ("p" "q" "r");} '
            "potential (a) {data = (.5 .5);} potential (b | a) {data = ((.3 .6)(.5 .1)(.2 .3));}",
            "groups of its 3 states",
        ),
    ],
)
def test_numbers_that_would_be_dropped_or_cut_anew_are_refused(tmp_path, name, text, message):
    with pytest.raises(bn.InvalidInput, match=message):
        read_text(tmp_path, name, text)


def test_content_and_a_named_encoding_overrule_what_an_xml_file_claims(tmp_path):
    net = bn.Network.from_tables({"x": ["été", "冬"]}, {}, {"x": [0.25, 0.75]})
    net.save(tmp_path / "m.bif")
    assert bn.load((tmp_path / "m.bif").rename(tmp_path / "m.xml")).states == net.states
    net.save(tmp_path / "m.xml")
    (tmp_path / "m.xml").write_bytes((tmp_path / "m.xml").read_text("utf-8").encode("gb18030"))
    assert bn.load(tmp_path / "m.xml", encoding="gb18030").states == net.states
