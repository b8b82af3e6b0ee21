from collections import Counter

import numpy as np
from hypothesis import given

from bayesnets.core.variable import Variable
from bayesnets.tabular.count import Coded, count, distinct
from tests.oracle import randoms


def coded(random, columns, rows):
    sizes = random.integers(1, 6, columns)
    codes = random.integers(-1, sizes[:, None], (columns, rows)).astype(np.int16)
    variables = tuple(Variable(at, tuple(range(size))) for at, size in enumerate(sizes))
    return Coded(variables, codes, random.random(rows) if random.random() < 0.5 else None)


def tally(data, columns):
    counts = Counter()
    for at, row in enumerate(data.codes[columns].T.tolist()):
        counts[tuple(row)] += 1 if data.weights is None else data.weights[at]
    return counts


@given(randoms)
def test_counts_match_a_counter_and_skip_blanks(random):
    data, family = coded(random, 5, random.choice([0, 3, 5000])), random.permutation(5)[:3].tolist()
    expected, found = tally(data, family), count(data, family)
    np.testing.assert_allclose(found.ravel(), [expected[cell] for cell in np.ndindex(found.shape)])


@given(randoms)
def test_distinct_rows_come_sorted_however_many_columns(random):
    columns = random.choice([2, 8, 90])
    data = coded(random, columns, 20).take(random.integers(20, size=60))
    expected, found = sorted(tally(data, list(range(columns))).items()), distinct(data)
    assert list(map(tuple, found.codes.T.tolist())) == [row for row, _ in expected]
    np.testing.assert_allclose(found.weights, [weight for _, weight in expected])
