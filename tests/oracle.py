"""Small networks whose answers are known, and the whole joint table as the oracle for any."""

import itertools

import numpy as np
from hypothesis import strategies as st

import bayesnets as bn

NY = ["n", "y"]


def ab(a_states=NY):
    return bn.Network.from_tables(
        {"A": a_states, "B": NY}, {"B": ["A"]}, {"A": [0.7, 0.3], "B": [[0.9, 0.1], [0.2, 0.8]]}
    )


def random_network(random, count, *, zeros=True, fewest_states=1):
    """Variables come in no special order, and so do each one's parents."""
    names = [f"v{at}" for at in random.permutation(count)]
    states = {x: [f"s{at}" for at in range(random.integers(fewest_states, 4))] for x in names}
    parents, tables = {}, {}
    for at, name in enumerate(names):
        parents[name] = random.permutation(names[:at])[: random.integers(0, 4)].tolist()
        table = random.dirichlet(
            np.ones(len(states[name])), [len(states[p]) for p in parents[name]]
        )
        if zeros and random.random() < 0.3:
            table = np.where(table < 0.2, 0, table)
        tables[name] = table / table.sum(axis=-1, keepdims=True)
    return bn.Network.from_tables(dict(sorted(states.items())), parents, tables)


def random_evidence(random, net):
    """Some states, some lists of states, and some likelihoods."""
    given = {}
    for name, states in net.states.items():
        kind = random.random()
        if kind < 0.3:
            given[name] = str(random.choice(states))
        elif kind < 0.4:
            given[name] = random.choice(states, 2).tolist()
        elif kind < 0.5:
            given[name] = dict(zip(states, random.random(len(states)), strict=True))
    return given


randoms = st.integers(0, 2**32).map(np.random.default_rng)


class Enumeration:
    """Every joint state's probability, multiplied out from the tables that `cpt` shows."""

    def __init__(self, net):
        self.states, self.names = net.states, list(net.states)
        operands = []
        for name in self.names:
            members = [*net.graph.predecessors(name), name]
            table = net.cpt(name).to_numpy().reshape([len(self.states[x]) for x in members])
            operands += [table, [self.names.index(x) for x in members]]
        self.joint = np.einsum(*operands, range(len(self.names)))

    def given(self, given):
        """The joint, times the evidence's likelihood."""
        joint = self.joint
        for name, value in given.items():
            if not isinstance(value, dict):
                value = {x: x in np.atleast_1d(value) for x in self.states[name]}
            shape = [-1 if other == name else 1 for other in self.names]
            joint = joint * np.reshape([value[x] for x in self.states[name]], shape)
        return joint

    def query(self, asked, given):
        joint = self.given(given)
        wanted = np.einsum(joint, range(len(self.names)), [self.names.index(x) for x in asked])
        with np.errstate(invalid="ignore"):
            return wanted.ravel() / joint.sum()


def complete_graph(names):
    return list(itertools.combinations(names, 2))


def with_blanks(frame, random, chance=0.3):
    return frame.mask(random.random(frame.shape) < chance)


def known(row):
    return row.dropna().to_dict()
