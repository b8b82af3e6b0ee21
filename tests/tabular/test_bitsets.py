import math

import numba
import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from bayesnets.core.variable import Variable
from bayesnets.tabular.bitsets import bit_sets, count_with_each
from bayesnets.tabular.count import Coded


@numba.njit
def count_from_python(rows, shared, lasts, counts):
    count_with_each(rows, shared, lasts, counts)


@settings(max_examples=150)
@given(
    sizes=st.lists(st.sampled_from([1, 2, 2, 3, 5, 32, 33]), min_size=1, max_size=7),
    shared=st.integers(0, 4),
    rows=st.sampled_from([1, 63, 64, 65, 1000, 33_000, 70_001]),
    skew=st.sampled_from([0.1, 1.0]),
    weighted=st.sampled_from([False, False, True]),
    seed=st.integers(0, 99),
)
def test_every_table_equals_numpys_count(sizes, shared, rows, skew, weighted, seed):
    random = np.random.default_rng(seed)
    codes = [random.choice(k, rows, p=random.dirichlet([skew] * k)) for k in sizes]
    weights = random.random(rows) if weighted else None
    variables = tuple(Variable(at, tuple(range(k))) for at, k in enumerate(sizes))
    order = random.permutation(len(sizes))
    firsts, lasts = order[: min(shared, 3 if max(sizes) > 5 else 4)], order[shared:]
    lasts = np.append(lasts, len(sizes))  # the made-up variable
    data = Coded(variables, np.array(codes, np.int16), weights)
    codes, sizes = [*codes, np.zeros(rows, int)], [*sizes, 1]
    expected = []
    for last in lasts:
        shape = [sizes[at] for at in (*firsts, last)]
        cells = np.ravel_multi_index([codes[at] for at in (*firsts, last)], shape)
        expected.append(np.bincount(cells, weights, math.prod(shape)))
    counts = np.full(sum(map(len, expected)), np.nan)
    count_from_python(bit_sets(data), firsts, lasts, counts)
    np.testing.assert_allclose(counts, np.concatenate(expected), rtol=1e-10)
