"""The networks and questions that the benchmarks ask, for bayesnets and for pyAgrum."""

import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyagrum as gum

import bayesnets as bn
from experiments.benchmarks.harness import network_file, seconds

# Made-up networks that no tuning saw: variables, most parents, most states, and the share observed.
RANDOM = {
    "random-30": (30, 3, 5, 0.5),
    "random-100": (100, 3, 3, 0.05),
    "random-400": (400, 2, 6, 0.8),
}


@dataclass(frozen=True)
class Case:
    name: str
    net: bn.Network
    peer: Any  # the same network in pyAgrum
    share: float = 0.2

    def question(self, random: np.random.Generator) -> tuple[Any, list[Any]]:
        """A target, and the variables to observe."""
        names = list(self.net.states)
        order = [names[at] for at in random.permutation(len(names))]
        return order[0], order[1 : 1 + max(1, round(self.share * len(names)))]

    def questions(self, count: int) -> Iterator[tuple[Any, dict[Any, Any]]]:
        """Each with other variables observed, as a sampled row has them."""
        random = np.random.default_rng(0)
        for row in self.net.sample(count, seed=0).to_dict("records"):
            target, observed = self.question(random)
            yield target, {name: row[name] for name in observed}


def case(name: str) -> Case:
    with tempfile.TemporaryDirectory() as folder:
        if name not in RANDOM:
            path = network_file(name, Path(folder))
            return Case(name, bn.load(path), gum.loadBN(str(path)))
        net, path = _random_network(*RANDOM[name][:3]), Path(folder, "random.bif")
        net.save(path)
        return Case(name, net, gum.loadBN(str(path)), RANDOM[name][3])


def _random_network(count: int, most_parents: int, most_states: int) -> bn.Network:
    random = np.random.default_rng(count)
    states = {
        f"v{at}": [f"s{x}" for x in range(random.integers(2, most_states + 1))]
        for at in range(count)
    }
    parents, tables, names = {}, {}, list(states)
    for at, name in enumerate(names):
        nearby = random.permutation(names[max(0, at - 12) : at]).tolist()
        parents[name] = nearby[: random.integers(1, most_parents + 1)]
        shape = [len(states[parent]) for parent in parents[name]]
        tables[name] = random.dirichlet(np.ones(len(states[name])), shape)
    return bn.Network.from_tables(states, parents, tables)


def blanked(frame: pd.DataFrame, chance: float = 0.2) -> pd.DataFrame:
    return frame.mask(np.random.default_rng(1).random(frame.shape) < chance)


def agrum_seconds(peer: Any, job: Callable[[Any], object], *, every_target: bool = False) -> float:
    """The best time of a job that takes an engine, over pyAgrum's engines and thread counts."""
    times = []
    for kind in (gum.LazyPropagation, *(() if every_target else (gum.VariableElimination,))):
        for threads in (1, 2):
            gum.setNumberOfThreads(threads)
            engine = kind(peer)
            engine.setNumberOfThreads(threads)
            times.append(seconds(lambda engine=engine: job(engine), budget=0.1, most=3))  # type: ignore[misc]
    return min(times)
