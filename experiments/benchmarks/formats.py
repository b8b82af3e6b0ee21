"""Reading network files, against pyAgrum and pgmpy; and whether bnlearn reads ours rightly."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pyagrum as gum

import bayesnets as bn
from bayesnets.core.model import Model
from bayesnets.formats.files import save_model
from bayesnets.formats.pgmpy_bridge import from_pgmpy
from experiments.benchmarks.harness import Row, network_file, run_r, seconds

LARGE = ("pathfinder", "munin", "barley", "diabetes")
FOR_PGMPY = ("asia", "alarm", "hepar2", "andes", "munin")


def run() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        check_with_bnlearn(folder)
        for name in LARGE:
            yield against_pyagrum("read a BIF file", name, network_file(name, folder), 1)
        for extension, title in ((".net", "a Hugin file"), (".bifxml", "an XMLBIF file")):
            path = folder / f"munin{extension}"
            save_model(bn.load(folder / "munin.bif").model, path)
            yield against_pyagrum(f"read {title}", "munin", path, None)
        for name in FOR_PGMPY:
            yield against_pgmpy(name, network_file(name, folder))


def against_pyagrum(work: str, name: str, path: Path, target: float | None) -> Row:
    model, theirs = bn.load(path).model, gum.loadBN(str(path))
    for variable, family in zip(model.variables, model.families, strict=True):
        table = theirs.cpt(variable.name)
        axes = [*(model.variables[at].name for at in family.parents), variable.name]
        values = table.toarray().transpose([table.names[::-1].index(axis) for axis in axes])
        np.testing.assert_allclose(values, family.table, atol=1e-3)  # it keeps rounded rows as read
    ours = seconds(partial(bn.load, path))
    return Row(work, name, ours, seconds(partial(gum.loadBN, str(path))), "pyAgrum", target)


def against_pgmpy(name: str, path: Path) -> Row:
    from pgmpy.readwrite import BIFReader

    loaded = []
    theirs = seconds(lambda: loaded.append(BIFReader(str(path)).get_model()), most=2)
    np.testing.assert_allclose(_cells(from_pgmpy(loaded[0])), _cells(bn.load(path).model))
    return Row("read a BIF file", name, seconds(partial(bn.load, path)), theirs, "pgmpy", 20)


def check_with_bnlearn(folder: Path) -> None:
    """The tests cannot count on R, so its reading of our files is checked here."""
    network = bn.load(network_file("child", folder))  # it has unlike parents and awkward labels
    for kind in ("bif", "net"):
        path = folder / f"ours.{kind}"
        save_model(network.model, path)
        printed = run_r(
            f'for (node in read.{kind}("{path.as_posix()}")) {{'
            "  axes = seq_along(dim(node$prob));"
            '  cat(sprintf("%.17g", aperm(node$prob, c(1, rev(axes[-1])))), "") }'
        )
        if printed is not None:
            np.testing.assert_allclose(np.array(printed.split(), float), _cells(network.model))


def _cells(model: Model) -> np.ndarray:
    return np.concatenate([family.table.ravel() for family in model.families])
