import datetime as dt
import json
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bayesnets as bn
from bayesnets.core.labels import identity
from bayesnets.core.variable import Variable
from bayesnets.formats import json_model
from bayesnets.formats.files import save_model
from bayesnets.learning.estimate import from_counts
from tests.formats.models import assert_same, load_model, model_of, models, read_text

LABELS = [
    *(1, True, "1", 2.0, -np.inf, 10**30, Decimal("1.10"), b"\xff", (), (1, ("a", np.inf))),
    *(dt.date(1912, 4, 15), dt.time(2, 20), dt.timedelta(-1, 2, 3), pd.Timedelta(5, "ns")),
    dt.datetime(2020, 10, 25, 2, 30, fold=1, tzinfo=ZoneInfo("Europe/Paris")),
    pd.Timestamp("2020-01-01 00:00:00.000000001"),
    pd.Timestamp("2020-06-01", tz="America/New_York"),
    pd.Timestamp("2020-06-01", tz="UTC"),
    pd.Timestamp("1500-06-01T00:00+02:00").as_unit("s"),
    *(pd.Interval(0, 5), pd.Interval(0.5, np.inf, "left"), pd.Period("2020Q1")),
    pd.Interval(pd.Timestamp("2020"), pd.Timestamp("2021")),
]
ROWS = pd.DataFrame({"x": [*"aaabbc"], "age": [1, 9, 2, 8, None, 7], "y": [*"nnyyny"]})

# Saved by the first release. Never edit these: every later release must open them.
NETWORK = """{"format": "bayesnets", "version": 1, "kind": "network", "body": {
"variables": [{"name": "age", "states": ["<=18", ">18"], "edges": [18.0]},
  {"name": 7, "states": [true, {"date": "1912-04-15"}]}],
"target": 1, "prior": {"type": "Dirichlet", "tables": [[1, 0], null]}, "by_em": false,
"families": [{"parents": [], "table": [1, 0], "counts": [4, 0]},
  {"parents": [0], "table": [0.25, 0.75, null, null]}]}}"""
JOINT = """{"format": "bayesnets", "version": 1, "kind": "network", "body": {
"variables": [{"name": "a", "states": ["n", "y"]}, {"name": "b", "states": ["n", "y"]}],
"target": 1, "prior": {"type": "BDeu", "ess": 4}, "codes": [[0, 1], [1, 0]], "counts": [3, 1]}}"""


def reloaded(model, folder):
    save_model(model, folder / "m.json")
    json.loads((folder / "m.json").read_bytes(), parse_constant=pytest.fail)
    return load_model(folder / "m.json")


def test_files_of_the_first_version_open(tmp_path):
    model, _ = read_text(tmp_path, "m.json", NETWORK)
    assert model.variables == (
        Variable.binned("age", [18]),
        Variable(7, (True, dt.date(1912, 4, 15))),
    )
    np.testing.assert_array_equal(model.families[1].table, [[0.25, 0.75], [np.nan, np.nan]])
    assert json_model.model_to_json(model) == json.loads(NETWORK)["body"]
    (tmp_path / "joint.json").write_text(JOINT)
    assert bn.load(tmp_path / "joint.json").probability({"b": "y"}, {"a": "n"}) == pytest.approx(
        0.8
    )


def test_every_type_of_label_comes_back(tmp_path):
    variables = [Variable("all", tuple(LABELS)), *(Variable(name, ("a",)) for name in LABELS)]
    model = model_of(variables, [()] * len(variables))
    found = reloaded(model, tmp_path)
    assert_same(found, model)
    assert found.variables == model.variables


@given(models(st.integers() | st.booleans() | st.floats(allow_nan=False), key=identity))
def test_numbers_as_labels_come_back(tmp_path_factory, model):
    assert_same(reloaded(model, tmp_path_factory.getbasetemp()), model)


@pytest.mark.parametrize("label", [Fraction(1, 3), frozenset(), float("nan")])
def test_another_kind_of_label_is_refused(tmp_path, label):
    with pytest.raises(bn.InvalidInput, match="Cannot save the label"):
        save_model(model_of([Variable("x", (label,))], [()]), tmp_path / "m.json")


@pytest.mark.parametrize(
    "prior",
    [
        *(bn.BDeu(np.int64(2)), bn.Laplace(0.5), bn.NoPrior(), bn.Hierarchical()),
        bn.Dirichlet({"y": {"n": 1, "y": 3}, "x": 2}),
    ],
)
def test_counts_edges_target_and_prior_come_back(tmp_path, prior):
    fitted = bn.fit(ROWS, bn.naive("y"), prior=prior, bins={"age": [5]}, weights=[0.1] * 6)
    fitted.save(tmp_path / "m.json")
    loaded = bn.load(tmp_path / "m.json")
    assert loaded.target == "y"
    model = loaded.model
    assert_same(model, fitted.model)
    counts = [family.counts for family in model.families]
    assert_same(from_counts(model.variables, model.parents, counts, model.prior), fitted.model)
    assert reloaded(replace(fitted.model, by_em=True), tmp_path).by_em


def test_a_full_joint_stays_sparse_and_keeps_its_blanks(tmp_path):
    model = bn.fit(ROWS, bn.full_joint("y"), bins={"age": [5]}).model
    found = reloaded(model, tmp_path)
    assert (found.variables, found.prior, found.target) == (model.variables, model.prior, 2)
    np.testing.assert_array_equal(found.rows, model.rows, strict=True)
    np.testing.assert_array_equal(found.counts, model.counts, strict=True)


@pytest.mark.parametrize(
    ("text", "old", "new", "message"),
    [
        (NETWORK, '"version": 1', '"version": 2', "version 2.*Upgrade"),
        (NETWORK, '"bayesnets"', '"other"', "not saved by bayesnets"),
        (NETWORK, '"network"', '"forest"', "'forest'"),
        (NETWORK, '"families"', '"family"', "'families' is missing"),
        (NETWORK, '"target": 1', '"target": 2', "the target"),
        (NETWORK, '"parents": [0]', '"parents": [-1]', "a parent"),
        (NETWORK, '"parents": [0]', '"parents": [false]', "a parent"),
        (NETWORK, '"parents": [0]', '"parents": [0, 0]', "listed twice"),
        (NETWORK, '"parents": [0]', '"parents": [1]', "cycle"),
        (NETWORK, "0.75, null, null", "0.75", "list of 4 numbers"),
        (NETWORK, "0.75, null, null", "0.75, 1, null", "finite"),
        (NETWORK, "0.75", '"0.75"', "list of 4 numbers"),
        (NETWORK, "0.75", "NaN", "NaN is not JSON"),
        (NETWORK, "0.75", "0.5", "sum to 0.75"),
        (NETWORK, "[4, 0]", "[4, -1]", "negative"),
        (NETWORK, "[4, 0]", "[1e308, 1e308]", "finite sum"),
        (NETWORK, "[18.0]", "[18.0, 65.0]", "a state for each bin"),
        (NETWORK, "[18.0]", "[1e999]", "finite and rising"),
        (NETWORK, '"date": "1912-04-15"', '"float": "nan"', "blank"),
        (NETWORK, '"date"', '"pickle"', "not a type of label"),
        (NETWORK, '"name": 7', '"name": "age"', "twice"),
        (JOINT, "[[0, 1], [1, 0]]", "[[0, 2], [1, 0]]", "a code of 'a'"),
        (JOINT, "[[0, 1], [1, 0]]", "[[1, 0], [1, 0]]", "in order"),
        (JOINT, "[[0, 1], [1, 0]]", "[[0, 0], [1, 1]]", "distinct"),
        (JOINT, "[[0, 1], [1, 0]]", "[[0, 1]]", "a code for each count"),
        (JOINT, "[3, 1]", "[3, null]", "above 0"),
        (JOINT, '"BDeu", "ess": 4', '"Hierarchical"', "full joint takes"),
        (JOINT, '"ess": 4', '"ess": 0', "above 0"),
    ],
    ids=lambda value: value[:20],
)
def test_a_damaged_file_is_refused(tmp_path, text, old, new, message):
    assert old in text
    (tmp_path / "m.json").write_text(text.replace(old, new))
    with pytest.raises(bn.InvalidInput, match=f"m.json.*{message}"):
        bn.load(tmp_path / "m.json")


@pytest.mark.parametrize("text", ["[" * 10**6, "[" + "[]," * 2**22], ids=["deep", "wide"])
def test_too_much_structure_is_refused(tmp_path, text):
    with pytest.raises(bn.TooLarge, match="limit"):
        read_text(tmp_path, "m.json", text)


def test_other_kinds_use_the_same_envelope(tmp_path):
    path = tmp_path / "m.json.gz"
    json_model.write_document("tree", {"kind": np.arange(2), "depth": np.int64(3)}, path)
    assert json_model.read_document(path) == ("tree", {"kind": [0, 1], "depth": 3})
    with pytest.raises(bn.InvalidInput, match="m.json.gz: The model is damaged"):
        bn.load(path)
    with pytest.raises(bn.InvalidInput, match="saved as JSON"):
        json_model.write_document("tree", {}, tmp_path / "m.bif")
    with pytest.raises(bn.InvalidInput, match="Cannot save"):
        json_model.write_document("tree", {"gain": np.nan}, path)
