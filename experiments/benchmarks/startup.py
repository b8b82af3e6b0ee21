"""Whole processes: the import, the Titanic command, and the first run, which compiles."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import bayesnets as bn
from experiments.benchmarks.harness import Row, seconds

COMPARE = "-m bayesnets compare titanic --event Outcome=death --rows Class --columns Gender,Age"
IN_PGMPY = """
import itertools, sys, pandas as pd
from pgmpy.inference import VariableElimination
from pgmpy.models import DiscreteBayesianNetwork
from pgmpy.parameter_estimator import DiscreteBayesianEstimator

people, features = pd.read_csv(sys.argv[1]), ["Class", "Gender", "Age"]
for arcs in itertools.combinations([*features, "Outcome"], 2), [("Outcome", x) for x in features]:
    estimator = DiscreteBayesianEstimator(prior_type="BDeu", equivalent_sample_size=5)
    model = DiscreteBayesianNetwork(list(arcs)).fit(people, estimator=estimator)
    engine = VariableElimination(model)
    for cell in itertools.product(*(people[x].unique() for x in features)):
        print(engine.query(["Outcome"], dict(zip(features, cell)), show_progress=False).values)
"""


def run() -> Iterator[Row]:
    ours, theirs = (_process("-c", f"import {name}") for name in ("bayesnets", "pandas"))
    yield Row("whole process", "import", ours, theirs, "import pandas", 1 / 1.5)
    with tempfile.TemporaryDirectory() as folder:
        people = Path(folder, "titanic.csv")
        bn.datasets.titanic().to_csv(people, index=False)
        ours, theirs = _process(*COMPARE.split()), _process("-c", IN_PGMPY, str(people))
        yield Row("whole process", "Titanic compare", ours, theirs, "pgmpy", 2)
        first = _process(*COMPARE.split(), repeats=1, NUMBA_CACHE_DIR=folder)
        yield Row("whole process", "the same, first run after install", first, 20, "goal", 1)


def _process(*arguments: str, repeats: int = 4, **variables: str) -> float:
    def job() -> None:
        command = [sys.executable, *arguments]
        subprocess.run(command, env=os.environ | variables, capture_output=True, check=True)

    return seconds(job, budget=20, most=repeats)
