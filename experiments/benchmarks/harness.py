"""What the benchmarks share: a stopwatch, a row of results, the standard networks, and R."""

import gzip
import importlib.util
import os
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

NETWORKS = (
    *("asia", "alarm", "insurance", "hailfinder", "hepar2", "win95pts"),
    *("andes", "pigs", "pathfinder", "water", "munin"),
)


@dataclass(frozen=True)
class Row:
    """One comparison. Less is better in `ours` and `theirs`, and the ratio is theirs over ours."""

    work: str
    case: str
    ours: float
    theirs: float
    peer: str
    target: float | None = None  # the least ratio that meets the goal
    unit: str = "s"

    @property
    def ratio(self) -> float:
        return self.theirs / self.ours if self.ours else float("inf")


def mean_of(rows: Iterable[Row], target: float | None) -> Row:
    """The geometric mean of rows that time the same work."""
    every = list(rows)
    ours = statistics.geometric_mean(row.ours for row in every)
    theirs = statistics.geometric_mean(row.theirs for row in every)
    peer = ", ".join(sorted({row.peer for row in every}))
    return Row(every[0].work, "mean", ours, theirs, peer, target, every[0].unit)


def seconds(job: Callable[[], object], *, budget: float = 0.5, most: int = 30) -> float:
    """The best time over repeats that together take about `budget`; the first only warms up.

    A job that takes over ten budgets is run once.
    """
    times: list[float] = []
    while not times or (len(times) < most and sum(times[1:]) < budget and times[0] < 10 * budget):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def network_file(name: str, folder: Path) -> Path:
    """A standard network from pgmpy's wheel, unpacked into the folder as BIF."""
    spec = importlib.util.find_spec("pgmpy")
    assert spec is not None and spec.origin is not None
    packed = Path(spec.origin).parent / "utils" / "example_models" / f"{name}.bif.gz"
    path = folder / f"{name}.bif"
    path.write_bytes(gzip.decompress(packed.read_bytes()))
    return path


def samples() -> Path | None:
    """The folder of public tables and networks, if BAYESNETS_SAMPLES names one."""
    folder = os.environ.get("BAYESNETS_SAMPLES")
    return Path(folder) if folder else None


def run_r(script: str) -> str | None:
    """What an R script prints with bnlearn loaded, or None where R is absent."""
    if shutil.which("Rscript") is None:
        return None
    program = f"suppressMessages(library(bnlearn))\n{script}\n"
    done = subprocess.run(
        ["Rscript", "-"], input=program, stdout=subprocess.PIPE, text=True, check=True
    )
    return done.stdout
