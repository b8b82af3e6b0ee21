import numpy as np
import pandas as pd
import pytest

import bayesnets as bn
from bayesnets.core.variable import Variable


def table(counts, prior=None):
    counts = np.asarray(counts, float)
    *parents, child = (Variable(at, tuple(range(size))) for at, size in enumerate(counts.shape))
    return (prior or bn.Hierarchical()).estimate(counts, child, parents)


def test_a_given_strength_follows_the_formula():
    # P(x) = (3 + 2 * .5) / 8, P(x | a=0) = (3 + 2 * .5) / 6, and then the rows of a=0.
    found = table([[[3, 0], [0, 1]], [[0, 2], [0, 0]]], bn.Hierarchical(2))
    assert found[0, :, 0] == pytest.approx([(3 + 4 / 3) / 5, (4 / 3) / 3])


def test_an_empty_row_drops_its_last_parent_first():
    found = table([[[90, 10], [0, 0]], [[10, 90], [10, 90]]])
    assert found[0, 1, 0] == pytest.approx(0.9, abs=0.05)


def test_the_data_sets_how_much_is_borrowed():
    rng = np.random.default_rng(0)
    alike = rng.multinomial(4, [0.8, 0.2], 300)
    assert np.abs(table(alike)[:, 0] - 0.8).max() < 0.15  # plain frequencies are off by up to .8
    settled = np.eye(2)[rng.integers(0, 2, 300)] * 4
    assert table(settled).max(axis=1).min() > 0.97


def test_thin_tables_come_closer_to_the_truth_than_under_flat_priors():
    rng = np.random.default_rng(1)
    truth = np.array([rng.dirichlet(20 * row + 0.1, 25) for row in rng.dirichlet([1] * 4, 4)])
    counts = rng.multinomial(rng.poisson(3, (4, 25)), truth)
    ours, *flat = (
        (truth * np.log(truth / table(counts, prior))).sum()
        for prior in (bn.Hierarchical(), bn.BDeu(), bn.Laplace())
    )
    assert ours < 0.5 * min(flat)


@pytest.mark.parametrize("counts", [[0, 0, 0], [[5], [0]], [[1e-9, 0.3], [1e12, 0]]])
def test_every_row_is_a_distribution_without_zeros(counts):
    found = table(counts)
    assert found.min() > 0
    assert found.sum(axis=-1) == pytest.approx(1)


def test_em_converges_under_it():
    rng = np.random.default_rng(2)
    a = rng.integers(0, 3, 400)
    frame = pd.DataFrame({"a": a, "b": (a + (rng.random(400) < 0.2)) % 3, "c": a // 2})
    frame = frame.mask(rng.random(frame.shape) < 0.3)
    net = bn.fit(frame, [("a", "b"), ("a", "c"), ("b", "c")], prior=bn.Hierarchical())
    assert not any("converge" in note for note in net.notes)
    assert net.probability({"b": 0}, {"a": 0}) == pytest.approx(0.8, abs=0.1)


def test_a_strength_must_be_above_zero():
    with pytest.raises(bn.InvalidInput, match="strength"):
        bn.Hierarchical(0)
