"""Structure learning against pyAgrum and R's bnlearn: time, BIC and distance from the true graph.

Columns are shuffled. Network files list parents first, which hands the true directions to a search
that breaks ties by column; the rows "in file order" show how much. Only the peers' searches are
timed, not their reading of the rows. They would take many minutes on pigs and munin, left out here.
"""

import shutil
import statistics
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pyagrum as gum

import bayesnets as bn
from bayesnets.learning.search.equivalence import reversible_arcs
from experiments.benchmarks.harness import NETWORKS, Row, mean_of, network_file, run_r, seconds

CASES = tuple(name for name in NETWORKS if name not in ("pigs", "munin"))
WIDEST_FOR_PYAGRUM = 110  # columns; R is the faster beyond


@dataclass(frozen=True)
class Result:
    peer: str
    arcs: list[tuple[str, str]]
    time: float | None  # for hill climbing only


def run() -> Iterator[Row]:
    yield from standard_networks()
    yield from large_tables()


def standard_networks(names: Sequence[str] = CASES, rows: int = 20_000) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        found = [list(_compare(name, rows, Path(folder), shuffled=True)) for name in names]
        hinted = [list(_compare(name, rows, Path(folder), shuffled=False))[-1] for name in names]
    climbs, defaults, scores, distances = zip(*found, strict=True)
    yield from (*climbs, mean_of(climbs, 25), *defaults, *scores)
    for each in (distances, [replace(row, work=f"{row.work}, in file order") for row in hinted]):
        ours = statistics.mean(row.ours for row in each)
        theirs = statistics.mean(row.theirs for row in each)
        yield from each
        yield Row(each[0].work, "arithmetic mean", ours, theirs, "best BIC", None, "arcs")
        if imperfect := [row for row in each if row.ours and row.theirs]:
            yield mean_of(imperfect, 1 / 0.7)


def _compare(name: str, rows: int, folder: Path, shuffled: bool) -> Iterator[Row]:
    net = bn.load(network_file(name, folder))
    frame = net.sample(rows, seed=8)
    frame = frame.sample(frac=1, axis=1, random_state=8) if shuffled else frame
    frame = _plain(frame.loc[:, frame.nunique() > 1])  # R refuses a constant column
    peers = [*_pyagrum(frame, folder), *_bnlearn(frame, folder)]
    time, fastest = min((result.time, result.peer) for result in peers if result.time is not None)
    climb = partial(bn.learn_structure, frame, method="hill-climbing")
    yield Row("hill climbing", name, seconds(climb, budget=0.2), time, fastest, 5)
    default = partial(bn.learn_structure, frame)
    yield Row(
        "default search, to hill climbing", name, seconds(default, budget=0.2), time, fastest, 1
    )

    def cost(arcs: list[tuple[str, str]]) -> float:
        graph = nx.DiGraph(arcs)
        graph.add_nodes_from(frame)
        return round(-bn.fit(frame, graph).score(frame), 3)

    ours, truth = list(default().edges), list(net.graph.subgraph(frame).edges)
    best = min(peers, key=lambda result: cost(result.arcs))
    yield Row("default search, minus BIC", name, cost(ours), cost(best.arcs), best.peer, 1, "nats")
    apart = distance(ours, truth), distance(best.arcs, truth)
    yield Row("default search, distance", name, *apart, best.peer, None, "arcs")


def large_tables() -> Iterator[Row]:
    """R gets a share of each, and its time is scaled by rows and by the square of the columns."""
    for columns, rows, states, part in (
        (1000, 10_000, 3, np.s_[:, :100]),
        (40, 5_000_000, 3, np.s_[:100_000, :]),
        (40, 100_000, 50, np.s_[:, :]),
    ):
        frame = _synthetic(columns, rows, states)
        share = frame.iloc[part]
        with tempfile.TemporaryDirectory() as folder:
            result = next(_bnlearn(share, Path(folder), ["hc"]), None)
        if result is None or result.time is None:
            continue
        scale = rows / len(share) * (columns / share.shape[1]) ** 2
        peer = (
            result.peer if scale == 1 else f"{result.peer}, scaled from 1/{scale:.0f} of the work"
        )
        case = f"{columns:,} columns, {rows:,} rows, {states} states"
        for work, method, target in (
            ("hill climbing", "hill-climbing", 5),
            ("default search, to hill climbing", "orderings", 1),
        ):
            ours = seconds(partial(bn.learn_structure, frame, method=method), budget=0.1)
            yield Row(work, case, ours, result.time * scale, peer, target)


def distance(first: list[tuple[str, str]], second: list[tuple[str, str]]) -> int:
    """Structural Hamming distance: the pairs that the two equivalence classes link differently."""

    def marks(arcs: list[tuple[str, str]]) -> dict[frozenset[str], str]:
        graph = nx.DiGraph(arcs)
        at = {name: position for position, name in enumerate(graph)}
        either = reversible_arcs(tuple(tuple(at[p] for p in graph.pred[name]) for name in graph))
        return {frozenset((a, b)): "" if (at[a], at[b]) in either else b for a, b in arcs}

    ours, theirs = marks(first), marks(second)
    return sum(ours.get(pair) != theirs.get(pair) for pair in {*ours, *theirs})


def _plain(frame: pd.DataFrame) -> pd.DataFrame:
    """Only the states that occur, under labels that every peer reads as text."""
    columns = {name: frame[name].cat.remove_unused_categories().cat for name in frame}
    return pd.DataFrame({name: _labelled(column.codes) for name, column in columns.items()})


def _labelled(codes: np.ndarray) -> pd.Categorical:
    return pd.Categorical.from_codes(codes, [f"s{code}" for code in range(codes.max() + 1)])


def _synthetic(columns: int, rows: int, states: int) -> pd.DataFrame:
    """Each cell copies one of two earlier columns, or is noise."""
    random = np.random.default_rng(0)
    codes = random.integers(states, size=(columns, rows), dtype=np.int8)
    for at in range(1, columns):
        source = random.integers(3, size=rows, dtype=np.int8)
        for which, parent in enumerate(random.integers(at, size=2)):
            codes[at] = np.where(source == which, codes[parent], codes[at])
    return pd.DataFrame({f"v{at}": _labelled(line) for at, line in enumerate(codes)})


def _pyagrum(frame: pd.DataFrame, folder: Path) -> Iterator[Result]:
    if frame.shape[1] > WIDEST_FOR_PYAGRUM and shutil.which("Rscript"):
        return
    frame.to_csv(folder / "rows.csv", index=False)
    learner = gum.BNLearner(str(folder / "rows.csv"))
    learner.useScoreBIC()
    learner.useNoPrior()
    learner.useGreedyHillClimbing()
    graphs: list[gum.DAG] = []
    for threads in (1, 2) if frame.shape[1] < 30 else (2,):  # one wins only on small jobs
        learner.setNumberOfThreads(threads)
        time = seconds(lambda: graphs.append(learner.learnDAG()), budget=0.05)
        arcs = [(learner.nameFromId(a), learner.nameFromId(b)) for a, b in graphs[-1].arcs()]
        yield Result("pyAgrum", arcs, time)
    learner.useLocalSearchWithTabuList()
    arcs = [(learner.nameFromId(a), learner.nameFromId(b)) for a, b in learner.learnDAG().arcs()]
    yield Result("pyAgrum tabu", arcs, None)


def _bnlearn(
    frame: pd.DataFrame, folder: Path, searches: Sequence[str] = ("hc", "tabu")
) -> Iterator[Result]:
    frame.to_csv(path := folder / "rows.csv", index=False)
    printed = run_r(f"""
        rows <- read.csv("{path.as_posix()}", colClasses = "factor", check.names = F)
        invisible(hc(rows[1:2]))
        for (search in c({", ".join(searches)})) {{
            time <- system.time(graph <- search(rows))[["elapsed"]]
            cat(time, t(arcs(graph)), "\\n")
        }}""")
    for search, line in zip(searches, (printed or "").splitlines(), strict=False):
        time, *ends = line.split()
        arcs = list(zip(ends[::2], ends[1::2], strict=True))
        yield Result(f"R {search}", arcs, float(time) if search == "hc" else None)
