"""Models and comparisons that the tests of all formats share."""

import itertools

import numpy as np
from hypothesis import strategies as st

import bayesnets as bn
from bayesnets.core.model import Family, Model
from bayesnets.core.notes import held
from bayesnets.core.variable import Variable

FOREIGN = [".bif", ".xml", ".xdsl", ".net"]
AWKWARD = (
    *("(0, 5]", "$0 - $24,999", "<=50K", "> 60", "été", "冬", "1", "True", "", " a", "a", "A"),
    *(
        "a b",
        "a_b",
        "a\nb",
        'a"b',
        "a\\",
        "a;b}",
        "//",
        "/*",
        "%",
        "&amp;",
        "]]>",
        "\x00",
        "\ud800",
    ),
    *("table", "default", "defaulted", "property", "node", "my node x", "data", "007", "x"),
)


def load_model(path):
    return bn.load(path).model


def model_of(variables, parents, seed=0):
    random = np.random.default_rng(seed)
    families = [
        Family(above, random.dirichlet(np.ones(child.size), [variables[at].size for at in above]))
        for child, above in zip(variables, parents, strict=True)
    ]
    return Model(tuple(variables), tuple(families))


def unlike_parents():
    """A child that comes first, with three parents of different sizes, out of order."""
    sizes = {"child": 3, "a": 2, "b": 4, "c": 5}
    variables = [Variable(x, tuple(f"{x}{i}" for i in range(n))) for x, n in sizes.items()]
    return model_of(variables, [(3, 1, 2), (), (1,), ()])


@st.composite
def models(draw, labels, key=str):
    def distinct(most):
        return draw(st.lists(labels, min_size=1, max_size=most, unique_by=key))

    variables = [Variable(name, tuple(distinct(3))) for name in distinct(4)]
    order = draw(st.permutations(range(len(variables))))
    parents = [
        tuple(at for at in order[: order.index(child)] if draw(st.booleans()))
        for child in range(len(variables))
    ]
    return model_of(variables, parents, draw(st.integers(0, 99)))


def assert_same(found, expected):
    assert repr(found.variables) == repr(expected.variables)  # repr tells True from 1 from 1.0
    assert found.parents == expected.parents
    for one, other in zip(found.families, expected.families, strict=True):
        np.testing.assert_array_equal(one.table, other.table, strict=True)
        assert one.table.flags.c_contiguous


def cells(model):
    """Each cell's variable, the states of its family by name, and its probability."""
    for child, family in zip(model.variables, model.families, strict=True):
        members = [*(model.variables[at] for at in family.parents), child]
        combinations = itertools.product(*(member.states for member in members))
        for states, value in zip(combinations, family.table.flat, strict=True):
            yield child.name, {m.name: s for m, s in zip(members, states, strict=True)}, value


def entry(model, child, /, **states):
    (value,) = [value for name, found, value in cells(model) if (name, found) == (child, states)]
    return value


def read_text(folder, name, text):
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    with held():
        net = bn.load(folder / name)
    return net.model, net.notes
