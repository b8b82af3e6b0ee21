import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import bayesnets as bn
from bayesnets.analysis.heldout.splits import Urn, hold_out, k_fold, split_table

TABLES = st.lists(st.tuples(st.integers(0, 3), st.integers(0, 9)), min_size=2, max_size=30)


def urn_of(table, weighted):
    classes, counts = np.array(table).T
    counts = counts if weighted else np.ones_like(counts)
    assume(counts.sum() >= 2)
    return Urn(classes, counts.astype(float) if weighted else None), classes, counts


def cases(part, rows):
    return np.bincount(part.rows, part.weights, rows)


@given(TABLES, st.booleans(), st.integers(2, 7))
def test_folds_hold_out_each_case_once_and_share_out_each_class(table, weighted, folds):
    urn, classes, counts = urn_of(table, weighted)
    splits = list(k_fold(urn, min(folds, urn.total), 1, seed=1))
    held = np.array([cases(test, len(counts)) for _, test in splits])
    assert (held.sum(axis=0) == counts).all()
    assert all((cases(a, len(counts)) + cases(b, len(counts)) == counts).all() for a, b in splits)
    assert np.ptp(held.sum(axis=1)) <= 1
    assert all(np.ptp(held[:, classes == label].sum(axis=1)) <= 1 for label in set(classes))


@given(TABLES, st.booleans(), st.floats(0.01, 0.99))
def test_a_hold_out_takes_its_share_of_each_class_and_leaves_no_side_empty(table, weighted, share):
    urn, classes, counts = urn_of(table, weighted)
    for train, test in hold_out(urn, share, 3, seed=1):
        assert train.total and test.total and abs(test.total - share * urn.total) <= 1
        due = np.bincount(classes, counts) * test.total / urn.total
        assert (np.abs(np.bincount(classes, cases(test, len(counts))) - due) < 1).all()


def test_the_seed_decides_the_split():
    people = bn.datasets.titanic()
    first, again, other = (split_table(people, seed=seed) for seed in (3, 3, 4))
    assert first[1].equals(again[1]) and not first[1].index.equals(other[1].index)
    assert pd.concat(first).sort_index().equals(people)


def test_splits_without_a_seed_are_still_the_same_for_everyone_who_reads_them():
    splits = k_fold(Urn(np.zeros(50, int), None), 5, 1, seed=None)
    assert [x.test.rows.tolist() for x in splits] == [x.test.rows.tolist() for x in splits]


def test_rows_with_a_blank_target_are_kept_by_a_split():
    frame = pd.DataFrame({"y": ["a", "b", None, "a", None, "b"]})
    assert [part["y"].isna().sum() for part in split_table(frame, 0.5, target="y")] == [1, 1]


def test_a_frequency_table_is_split_by_people():
    counts = bn.datasets.titanic().value_counts().reset_index(name="Freq")
    train, test = split_table(counts, 0.2, weights="Freq")
    assert test["Freq"].sum() == 440
    assert train["Freq"].add(test["Freq"], fill_value=0).tolist() == counts["Freq"][:24].tolist()
    with pytest.raises(bn.InvalidInput, match="weights="):
        split_table(counts)


@pytest.mark.parametrize(
    ("weights", "error"), [([0.5, 2.5], bn.InvalidInput), ([1e9, 1e9], bn.TooLarge)]
)
def test_weights_that_cannot_be_split_are_refused(weights, error):
    with pytest.raises(error, match="weights"):
        Urn(np.array([0, 1]), np.array(weights))
