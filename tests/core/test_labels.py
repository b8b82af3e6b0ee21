import pandas as pd
import pytest

from bayesnets.core.labels import Matcher, in_order


@pytest.mark.parametrize(
    ("labels", "value", "position"),
    [
        (["Male", "male"], "male", 1),
        (["Male", "female"], " MALE ", 0),
        (["Male", "male"], "MALE", None),
        (["yes", "no"], "NO", 1),
        (["1st", "2nd"], "2ND", 1),
        (["aa", "Aa"], "AA", None),
        ([2, 1], "1", 1),
        (["2", "1"], 1.0, 1),
        (["007", "7"], 7, 1),
        (["a", "b"], 0, None),
        ([1, True], True, 1),
        ([False, True], "TRUE", 1),
        ([2**60, 2**60 + 1], str(2**60 + 1), 1),
        (["été"], "e\u0301te\u0301", 0),
        ([pd.Timestamp("2024-01-02")], "2024-01-02", 0),
        (["a"], ["a"], None),
    ],
)
def test_a_value_is_the_one_label_that_it_plainly_spells(labels, value, position):
    assert Matcher(labels, "state", "X").find(value) == position


def test_numbers_sort_by_value_and_before_text():
    assert in_order(["b", 10, "9", 2.5, "a"]) == [2.5, "9", 10, "a", "b"]
