"""Reading and writing a million rows, beside pandas and pyarrow."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq

import bayesnets as bn
from bayesnets.tabular.read import open_table
from bayesnets.tabular.write import write_table
from experiments.benchmarks.harness import Row, seconds

ROWS = 1_000_000


def tables() -> Iterator[tuple[str, pd.DataFrame]]:
    random = np.random.default_rng(0)

    def labels(count: int) -> pd.Series:
        states = pd.Series([f"answer-{state}" for state in range(count)])
        return states.take(random.integers(0, count, ROWS)).reset_index(drop=True)

    words = {f"word{at}": labels(2 + 3 * at) for at in range(10)}
    measures = {f"measure{at}": random.normal(size=ROWS).round(2 + at) for at in range(5)}
    counts = {f"count{at}": random.integers(0, 10 ** (1 + at), ROWS) for at in range(5)}
    yield "10 columns of labels", pd.DataFrame(words)
    yield "10 columns of numbers", pd.DataFrame(measures | counts)
    mixed = pd.DataFrame(words | measures | counts).iloc[:, ::2]
    mixed["name"] = "Doe, number " + mixed.index.astype(str)
    mixed["measure4"] = mixed["measure4"].mask(random.random(ROWS) < 0.2)
    yield "mixed, with quoted names and blanks", mixed


def streamed(path: Path) -> int:
    with open_table(path) as source:
        return sum(map(len, source.chunks()))


def batches(path: Path) -> int:
    return sum(map(len, pq.ParquetFile(path).iter_batches(2**18)))


def run() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        csv, parquet = Path(folder, "table.csv"), Path(folder, "table.parquet")
        for case, frame in tables():
            part = frame[: ROWS // 10]
            theirs = seconds(partial(part.to_csv, csv, index=False), most=2)
            ours = seconds(partial(write_table, part, csv), most=2)
            yield Row("write 100,000 rows of CSV", case, ours, theirs, "pandas")

            write_table(frame, csv)
            peer = partial(pd.read_csv, csv, engine="pyarrow")
            assert bn.read_table(csv).equals(peer())
            ours, theirs = seconds(partial(bn.read_table, csv)), seconds(peer)
            yield Row("read a million rows of CSV", case, ours, theirs, "pandas, pyarrow", 1 / 1.5)

        codes = np.random.default_rng(0).integers(0, 3, (37, ROWS), np.int8)
        columns = [pd.Categorical.from_codes(line, ["low", "mid", "high"]) for line in codes]
        write_table(pd.DataFrame(dict(enumerate(columns))), parquet)
        assert streamed(parquet) == batches(parquet)
        ours, theirs = seconds(partial(streamed, parquet)), seconds(partial(batches, parquet))
        yield Row("stream a million rows of Parquet", "37 categoricals", ours, theirs, "pyarrow")
