import numpy as np
import pytest

from bayesnets.core.variable import Variable
from bayesnets.tabular.count import Coded, count_each
from bayesnets.tabular.packing import FEWEST_ROWS, count_packed


@pytest.mark.parametrize("seed", range(6))
def test_packed_tables_equal_tables_counted_alone(seed):
    random = np.random.default_rng(seed)
    sizes = random.choice([1, 2, 3, 5, 40], 20)
    lowest = -(random.random(20) < 0.2).astype(int)  # some variables have blanks
    codes = random.integers(lowest, sizes, (FEWEST_ROWS, 20)).T.astype(np.int16, order="C")
    variables = tuple(Variable(at, tuple(range(size))) for at, size in enumerate(sizes))
    data = Coded(variables, codes, random.integers(4, size=FEWEST_ROWS) / 2 if seed % 2 else None)
    families = [random.permutation(20)[: random.integers(1, 5)].tolist() for _ in range(40)]
    for ours, alone in zip(count_packed(data, families), count_each(data, families), strict=True):
        np.testing.assert_array_equal(ours, alone, strict=True)


def test_variables_with_one_state_do_not_pile_up_in_one_table():
    variables = tuple(Variable(at, ("only",)) for at in range(200))
    data = Coded(variables, np.zeros((200, FEWEST_ROWS), np.int16))
    tables = count_packed(data, [[at] for at in range(200)])
    assert [table.tolist() for table in tables] == [[FEWEST_ROWS]] * 200
