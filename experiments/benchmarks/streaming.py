"""Fitting from Parquet files larger than the memory it takes, alone and on a Dask cluster.

The graph is ALARM's, on its 37 categorical columns. Each file repeats one block of a million
sampled rows, so the right counts are known. Peak memory is that of a fresh process.
"""

import multiprocessing
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any
from unittest import mock

import numba
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

import bayesnets as bn
from bayesnets.tabular.split import opened
from experiments.benchmarks.harness import Row, network_file, seconds

BLOCK = 1_000_000
SMALL, LARGE = 5, 50  # blocks
WORK = "fit from Parquet"


@contextmanager
def loopback(workers: int) -> Iterator[Any]:
    """A cluster of processes with one thread each, which no other machine can reach.

    Even without a dashboard, Dask serves HTTP on every interface unless it is given an address.
    """
    from distributed import Nanny, Scheduler, SpecCluster

    local = {"host": "127.0.0.1", "dashboard": False, "dashboard_address": "127.0.0.1:0"}
    worker = {"cls": Nanny, "options": local | {"nthreads": 1, "silence_logs": 100}}
    scheduler = {"cls": Scheduler, "options": local | {"port": 0}}
    with (
        mock.patch.dict(os.environ),  # a nanny sets its thread limits in this process too
        SpecCluster(dict.fromkeys(range(workers), worker), scheduler, silence_logs=100) as cluster,
    ):
        yield cluster


def _one_core() -> None:
    numba.config.NUMBA_NUM_THREADS = 1
    pa.set_cpu_count(1)


def _write(path: Path, block: pa.Table, times: int, *, categorical: bool = True) -> Path:
    if not path.exists():
        with pq.ParquetWriter(path, block.schema, store_schema=categorical) as writer:
            for _ in range(times):
                writer.write_table(block)
    return path


def _read(path: Path) -> None:
    """Only reading: a row group at a time, on every core, and nothing kept."""
    with pq.ParquetFile(path) as file:
        for group in range(file.num_row_groups):
            file.read_row_group(group)


def _fit(path: Path, graph: Any, client: Any = None) -> Any:
    with opened(path, None, client) as table:
        return bn.fit(table, graph)


def _side_by_side(path: Path, graph: Any, repeats: int) -> tuple[float, float, float, Any]:
    """The fit's time and peak in MB, the time of only reading, and the network.

    Times are means, so that a short job gains nothing from a lucky run.
    """
    found = bn.fit(path.with_name("small.parquet"), graph)  # loads the kernels
    ours = theirs = peak = 0.0
    for _ in range(repeats):
        start = time.perf_counter()
        found = bn.fit(path, graph)
        ours += time.perf_counter() - start
        peak, start = peak or _peak(), time.perf_counter()
        _read(path)
        theirs += time.perf_counter() - start
    return ours / repeats, peak, theirs / repeats, found


def _peak() -> float:
    """In MB, on Linux only. getrusage would include the parent process's peak."""
    status = Path("/proc/self/status")
    kibibytes = status.read_text().split("VmHWM:")[1].split()[0] if status.exists() else "nan"
    return float(kibibytes) * 1024 / 1e6


def _check(found: Any, one_block: Any, times: int) -> None:
    for name in one_block.states:
        at = one_block.model.names.index(name)
        counts, members = one_block.model.families[at].counts, one_block.model.parents[at]
        for axis, member in enumerate((*members, at)):  # plain text has its states sorted
            known, ours = one_block.model.variables[member], found.model.variables[member]
            counts = counts.take([known.code(state) for state in ours.states], axis)
        np.testing.assert_array_equal(found.model.families[at].counts, times * counts)


def run(folder: Path | None = None) -> Iterator[Row]:
    from distributed import Client

    with tempfile.TemporaryDirectory() as scratch:
        folder = folder or Path(scratch)
        alarm: Any = bn.load(network_file("alarm", folder))
        rows = alarm.sample(BLOCK, seed=0)
        block, expected = pa.Table.from_pandas(rows), bn.fit(rows, alarm.graph)
        files = {
            f"{SMALL}M rows": _write(folder / "small.parquet", block, SMALL),
            f"{LARGE}M rows": (large := _write(folder / "large.parquet", block, LARGE)),
            f"{SMALL}M rows of text": _write(
                folder / "text.parquet", block, SMALL, categorical=False
            ),
        }
        times = []
        for (case, path), blocks in zip(files.items(), (SMALL, LARGE, SMALL), strict=True):
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
                job = fresh.submit(_side_by_side, path, alarm.graph, 2 if blocks == LARGE else 5)
                ours, peak, reading, found = job.result()
            _check(found, expected, blocks)
            times.append(ours)
            yield Row(WORK, case, ours, reading, "pyarrow, reading only", 0.5)
            yield Row(f"{WORK}, peak memory", case, peak, 1000, "the limit", 1, "MB")
        yield Row(WORK, "ten times the rows", times[1], 11 * times[0], "11 times the time", 1)

        times = []
        for workers in (1, 2):
            with loopback(workers) as cluster, Client(cluster) as client:
                client.run(_one_core)
                _check(_fit(folder / "small.parquet", alarm.graph, client), expected, SMALL)
                times.append(seconds(partial(_fit, large, alarm.graph, client), most=1))
        yield Row("fit on Dask", f"{LARGE}M rows, two workers", times[1], times[0], "one worker")


if __name__ == "__main__":
    for row in run(Path(sys.argv[1]) if len(sys.argv) > 1 else None):
        print(f"{row.work}, {row.case}: {row.ours:.3g} {row.unit} ({row.peer}: {row.theirs:.3g})")
