import operator
import threading

import pytest

from bayesnets.tabular.parts import Sequential, Workers, given


def test_results_merge_in_the_order_of_the_parts_whichever_finishes_first():
    second_done = threading.Event()

    def work(letter, times):
        if letter == "a":
            assert second_done.wait(10)
        second_done.set()
        return letter * times

    assert Sequential.of("abc", Workers(2)).map(work, [1, 2, 3]).merged(operator.add) == "abbccc"


def test_parts_are_read_only_a_little_ahead_and_no_further_after_an_error():
    read = []

    def calls():
        for at in range(1000):
            read.append(at)
            yield given(at), 0.001

    with pytest.raises(ZeroDivisionError):
        Sequential(calls, Workers(2)).map(lambda at: 1 / (at - 5)).merged(operator.add)
    assert len(read) <= 8


def test_kept_parts_are_worked_out_once():
    seen = []
    parts = Sequential.of([1, 2]).map(lambda x: seen.append(x) or x).kept(lambda x: 1)
    assert (parts.merged(max), parts.merged(min), seen) == (2, 1, [1, 2])
