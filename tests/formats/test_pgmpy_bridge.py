import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bayesnets as bn
from bayesnets.core.arrays import BLANK
from bayesnets.core.model import Family, Model
from bayesnets.core.variable import Variable
from bayesnets.formats.pgmpy_bridge import PgmpyEngine, from_pgmpy, to_pgmpy
from bayesnets.inference.evidence import Evidence
from tests.formats.models import assert_same, cells, model_of, models, unlike_parents


def binary(*families):
    variables = tuple(Variable(at, ("n", "y")) for at in range(len(families)))
    return Model(variables, tuple(Family(above, np.array(x, float)) for above, x in families))


def ask(model, query, seen):
    codes = np.array(list(seen.values()), np.int16).reshape(-1, 1)
    return PgmpyEngine(model).posterior(query, Evidence(list(seen), codes))[0]


def test_pgmpy_gets_the_same_cells():
    network = to_pgmpy(unlike_parents())
    for child, states, value in cells(unlike_parents()):
        assert network.get_cpds(child).get_value(**states) == value


@given(models(st.sampled_from(["a", "(0, 5]", "", 0, 1, 2, 2.5, ("t", 1)])))
def test_a_model_comes_back_with_its_types(model):
    assert_same(from_pgmpy(to_pgmpy(model)), model)


def test_a_child_may_list_its_parents_states_in_another_order():
    network = to_pgmpy(binary(((), [0.3, 0.7]), ((0,), [[0.9, 0.1], [0.2, 0.8]])))
    network.get_cpds(1).state_names[0] = ["y", "n"]
    assert from_pgmpy(network).families[1].table.tolist() == [[0.2, 0.8], [0.9, 0.1]]
    network.get_cpds(1).state_names[0] = ["y", "maybe"]
    with pytest.raises(bn.InvalidInput, match="same state_names"):
        from_pgmpy(network)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda network: network.add_node("new"), "'new' has no TabularCPD"),
        (lambda network: network.add_edge("a", "c"), "the graph has"),
        (lambda network: network.get_cpds("a").values.fill(0.7), "sum to 1.4"),
        (lambda network: network.clear(), "at least one variable"),
    ],
)
def test_an_unsound_pgmpy_model_is_refused(spoil, message):
    network = to_pgmpy(unlike_parents())
    spoil(network)
    with pytest.raises(bn.InvalidInput, match=message):
        from_pgmpy(network)


def test_what_pgmpy_would_get_wrong_is_not_given_to_it():
    with pytest.raises(bn.InvalidInput, match="undefined rows of 0"):
        to_pgmpy(binary(((), [np.nan, np.nan])))
    with pytest.raises(bn.InvalidInput, match="True for 1"):
        to_pgmpy(model_of([Variable("x", (1, True))], [()]))


@given(models(st.integers(0, 9)), st.randoms(use_true_random=False))
def test_the_engine_agrees_with_enumeration(model, random):
    every = list(range(len(model.sizes)))
    query, columns = (random.sample(every, random.randint(0, len(every))) for _ in range(2))
    codes = [[random.randrange(BLANK, model.sizes[at]) for _ in range(2)] for at in columns]
    soft = {0: np.linspace(1, 0.2, model.sizes[0])}
    evidence = Evidence(columns, np.array(codes, np.int16).reshape(-1, 2), soft)
    for row, answer in enumerate(PgmpyEngine(model).posterior(query, evidence)):
        operands = [soft[0], [0]]
        for child, family in enumerate(model.families):
            operands += [family.table, [*family.parents, child]]
        for at, line in zip(columns, codes, strict=True):
            operands += [(np.arange(model.sizes[at]) == line[row]) | (line[row] == BLANK), [at]]
        joint = np.einsum(*operands, query).ravel()
        np.testing.assert_allclose(answer, joint / joint.sum(), atol=1e-12)


def test_impossible_evidence_is_nan_even_where_it_has_no_bearing(capfd):
    copy = [[1, 0], [0, 1]]
    model = binary(((), [0.5, 0.5]), ((0,), copy), ((1,), copy), ((2,), copy), ((), [0.3, 0.7]))
    assert np.isnan(ask(model, [4], {0: 0, 3: 1})).all()
    assert np.isnan(ask(model, [4], {0: 0, 1: 1})).all()
    np.testing.assert_allclose(ask(model, [4], {0: 1, 3: 1}), [0.3, 0.7])
    assert capfd.readouterr() == ("", "")


def test_a_wide_star_does_not_underflow():
    rows = np.array([[1 - 1e-9, 1e-9], [1 - 2e-9, 2e-9]])
    model = binary(((), [0.3, 0.7]), *[((0,), rows), ((0,), rows[::-1])] * 2500)
    np.testing.assert_allclose(ask(model, [0], dict.fromkeys(range(1, 5001), 1)), [0.3, 0.7])


def test_an_underflow_is_not_taken_for_impossibility():
    copy, rare = [[1, 0], [0, 1]], [[1, 1e-200], [0, 1]]
    model = binary(
        *(((), [0.5, 0.5]), ((0,), copy), ((1,), copy), ((2,), copy)),
        *(((0,), rare), ((1,), rare), ((2,), rare[::-1]), ((3,), rare[::-1])),
    )
    with pytest.raises(bn.TooLarge, match="underflow"):
        ask(model, [0], dict.fromkeys(range(4, 8), 1))


def test_an_undefined_row_matters_only_where_it_is_reached():
    rows = [[0.2, 0.8], [np.nan, np.nan]]
    np.testing.assert_allclose(ask(binary(((), [1, 0]), ((0,), rows)), [1], {}), [0.2, 0.8])
    assert np.isnan(ask(binary(((), [0.5, 0.5]), ((0,), rows)), [1], {})).all()
