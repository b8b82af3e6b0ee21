"""Files that other programs wrote, and other programs on the files that we write."""

import gzip
import importlib.util
import warnings
from pathlib import Path

import numpy as np
import pytest

import bayesnets as bn
from bayesnets.core.variable import Variable
from bayesnets.formats.files import read_model, save_model
from bayesnets.formats.pgmpy_bridge import to_pgmpy
from tests.formats.models import (
    AWKWARD,
    assert_same,
    cells,
    entry,
    load_model,
    model_of,
    unlike_parents,
)

with warnings.catch_warnings():
    warnings.simplefilter("ignore")
    import pyagrum as gum
    from pgmpy import readwrite

STANDARD = Path(importlib.util.find_spec("pgmpy").origin).parent / "utils" / "example_models"
PGMPY = {".bif": "BIF", ".xml": "XMLBIF", ".xdsl": "XDSL", ".net": "NET"}
DOG = {"dog_out": "true", "bowel_problem": "true", "family_out": "false"}


def awkward():
    """A chain of awkward names, under a parent with every awkward state."""
    names = ["a", "A", "冬", "default", "defaulted", "mynode", "my node x", 'a"b;}%//']
    variables = [Variable("all", AWKWARD), *(Variable(name, ("n", "y")) for name in names)]
    return model_of(variables, [(), *((at,) for at in range(len(names)))])


def by_pgmpy(path):
    network = getattr(readwrite, f"{PGMPY[path.suffix]}Reader")(str(path)).get_model()
    assert network.check_model()
    return network


def assert_agrees_with_pyagrum(model, network, tolerance):
    assert network.size() == len(model.variables)
    for child, family in zip(model.variables, model.families, strict=True):
        assert tuple(network.variable(child.name).labels()) == child.states
        table = network.cpt(child.name)
        axes = [*(model.variables[at].name for at in family.parents), child.name]
        theirs = table.toarray().transpose([table.names[::-1].index(name) for name in axes])
        np.testing.assert_allclose(family.table, theirs, atol=tolerance)


@pytest.mark.parametrize(
    ("name", "child", "states", "expected"),
    [
        ("Asia.xdsl", "dysp", {"dysp": "yes", "bronc": "yes", "either": "no"}, 0.8),
        ("Asia.xdsl", "either", {"either": "yes", "lung": "no", "tub": "yes"}, 1),
        ("CarProblem.xdsl", "St", {"St": "yes", "Fu": "yes", "SP": "no"}, 0.01),
        (
            "Logical_Gates.xdsl",
            "Logical_XOR",
            {"Logical_XOR": "True", "Input5": "True", "Input6": "False"},
            1,
        ),
        ("agrum_BIFReader_file3.bif", "n5", {"n5": "final", "n3": "0", "n2": "bar"}, 0.6),
        ("agrum_BIFReader_file3.bif", "n6", {"n6": "0", "n1": "0", "n5": "space"}, 0.1 / 0.8),
        ("agrum_WaterSprinkler.bif", "r", {"r": "0", "c": "1"}, 0.2),
        ("javabayes_asia.bif", "XRay", {"XRay": "Abnormal", "TbOrCa": "False"}, 0.05),
        ("javabayes_dog-problem.bif", "dog_out", DOG, 0.97),
        ("javabayes_dog-problem_v03.xml", "dog_out", DOG, 0.97),
        ("test1.net", "C2", {"C2": "State 1", "C4": "State 2", "C1": "State 1"}, 7 / 12),
        (
            "weka_iris.xml",
            "sepalwidth",
            {"sepalwidth": r"'\'(3.35-inf)\''", "class": "Iris-setosa"},
            0.5922330097087378,
        ),
    ],
)
def test_public_files_load_with_the_numbers_that_they_show(samples, name, child, states, expected):
    model, _ = read_model(samples / "networks" / name)
    assert entry(model, child, **states) == pytest.approx(expected, abs=1e-15)


@pytest.mark.parametrize("name", ["alarm.net", "agrum_alarm.bifxml"])
def test_alarm_is_read_as_pyagrum_reads_it(samples, name):
    path = samples / "networks" / name
    assert_agrees_with_pyagrum(load_model(path), gum.loadBN(str(path)), 1e-6)


def test_an_influence_diagram_is_refused_by_name(samples):
    with pytest.raises(bn.InvalidInput, match="line 16: .*decision node 'Umbrella'.*'Hapiness'"):
        load_model(samples / "networks" / "Umbrella.xdsl")


@pytest.mark.parametrize("packed", sorted(STANDARD.glob("*.bif.gz")), ids=lambda path: path.name)
def test_standard_networks_load_as_another_program_loads_them(tmp_path, packed):
    model, notes = read_model(packed)
    assert notes == ()
    path = tmp_path / "plain.bif"
    path.write_bytes(gzip.decompress(packed.read_bytes()))
    if packed.name == "child.bif.gz":  # pyAgrum cannot read its labels
        network = by_pgmpy(path)
        for child, states, value in cells(model):
            assert network.get_cpds(child).get_value(**states) == pytest.approx(value)
    else:
        assert_agrees_with_pyagrum(model, gum.loadBN(str(path)), 1e-5)


@pytest.mark.parametrize("kind", PGMPY)
def test_pgmpy_reads_our_files(tmp_path, kind):
    save_model(unlike_parents(), tmp_path / f"m{kind}")
    network = by_pgmpy(tmp_path / f"m{kind}")
    for child, states, value in cells(unlike_parents()):
        assert network.get_cpds(child).get_value(**states) == value


@pytest.mark.parametrize("kind", [".bif", ".bifxml", ".net"])
def test_pyagrum_reads_our_files(tmp_path, kind):
    save_model(unlike_parents(), tmp_path / f"m{kind}")
    assert_agrees_with_pyagrum(unlike_parents(), gum.loadBN(str(tmp_path / f"m{kind}")), 1e-7)


@pytest.mark.parametrize("kind", PGMPY)
def test_awkward_labels_do_not_stop_pgmpy(tmp_path, kind):
    model = awkward()
    save_model(model, tmp_path / f"m{kind}")
    theirs = [sorted(cpd.values.flat) for cpd in by_pgmpy(tmp_path / f"m{kind}").cpds]
    assert sorted(theirs) == sorted(sorted(family.table.flat) for family in model.families)


@pytest.mark.parametrize("kind", [".bif", ".bifxml", ".net"])
def test_awkward_labels_do_not_stop_pyagrum(tmp_path, kind):
    save_model(awkward(), tmp_path / f"m{kind}")
    network = gum.loadBN(str(tmp_path / f"m{kind}"))
    assert (network.sizeArcs(), network.variable("all").domainSize()) == (8, len(AWKWARD))


@pytest.mark.parametrize("kind", PGMPY)
def test_we_read_pgmpys_files(tmp_path, kind):
    model, path = unlike_parents(), tmp_path / f"m{kind}"
    getattr(readwrite, f"{PGMPY[kind]}Writer")(to_pgmpy(model)).write(str(path))
    found = load_model(path)
    for child, states, value in cells(model):
        assert entry(found, child, **states) == pytest.approx(value, abs=1e-7)


def test_we_read_the_spaces_and_intervals_that_pgmpy_leaves_unquoted(tmp_path):
    variables = [Variable("age group", ("(0, 5]", "(5, 9]")), Variable("b", ("no idea", "yes"))]
    model = model_of([*variables, Variable("c", ("n", "y"))], [(), (), (0, 1)])
    readwrite.BIFWriter(to_pgmpy(model)).write(str(tmp_path / "m.bif"))
    assert_same(load_model(tmp_path / "m.bif"), model)


@pytest.mark.parametrize("kind", [".bif", ".bifxml", ".net", ".xdsl"])
def test_we_read_pyagrums_files_as_it_meant_them(tmp_path, kind):
    save_model(unlike_parents(), tmp_path / "ours.bif")
    network = gum.loadBN(str(tmp_path / "ours.bif"))
    gum.saveBN(network, str(tmp_path / f"m{kind}"))
    model, notes = read_model(tmp_path / f"m{kind}")
    if kind == ".xdsl" and not notes:  # a later pyAgrum, whose order is not known
        assert gum.__version__ != "3.3.1"
    else:
        assert_agrees_with_pyagrum(model, network, 1e-5)
