import numpy as np
import pytest
from scipy import stats

from bayesnets.analysis.heldout.scoring import HeldOut, RowScores, is_better


def scores(values):
    return RowScores(*[np.asarray(values, dtype=float)] * 3)


def one_table(classes, weights=None):
    return HeldOut.of([np.array(classes, np.int16)], [weights], None)


@pytest.mark.parametrize(("right", "rows"), [(0, 5), (7, 10), (40, 40), (812, 1000)])
def test_accuracy_on_a_test_table_has_wilsons_interval(right, rows):
    found = one_table([0] * rows).interval(scores(np.arange(rows) < right), "accuracy")
    expected = stats.binomtest(right, rows).proportion_ci(method="wilson")
    assert found == pytest.approx((right / rows, *expected), abs=1e-12)


def test_splits_that_disagree_get_the_corrected_resampled_interval():
    means = np.array([0.2, 0.5, 0.3, 0.9, 0.6])
    values = means.repeat(2000) + np.tile([-0.01, 0.01], 5000)
    held_out = HeldOut.of([np.zeros(2000, np.int16)] * 5, [None] * 5, trained=5 * 8000)
    half = stats.norm.ppf(0.975) * np.sqrt((1 / 5 + 2000 / 8000) * means.var(ddof=1))
    found = held_out.interval(scores(values), "log_loss")
    assert (found.estimate, found.upper) == pytest.approx((0.5, 0.5 + half), rel=1e-3)


def test_more_splits_of_the_same_rows_never_make_a_score_certain():
    def width(splits):
        held_out = HeldOut.of([np.zeros(10, np.int16)] * splits, [None] * splits, 90 * splits)
        _, lower, upper = held_out.interval(scores([0, 1] * 5 * splits), "accuracy")
        return upper - lower

    assert width(10) > width(10_000) > 0.95 * 2 * 1.96 * np.sqrt(0.25 / 90)


@pytest.mark.parametrize("metric", ["accuracy", "balanced_accuracy", "log_loss"])
def test_weights_give_the_intervals_of_repeated_rows(metric):
    classes, values, weights = np.array([0, 0, 1, 1]), np.array([1, 0, 1, 0]), [30, 5, 8, 4]
    weighted = one_table(classes, np.array(weights, float)).interval(scores(values), metric)
    repeated = one_table(classes.repeat(weights)).interval(scores(values.repeat(weights)), metric)
    assert weighted == pytest.approx(repeated)


def test_a_small_class_keeps_balanced_accuracy_uncertain():
    found = one_table([0] * 1000 + [1] * 2).interval(scores([1] * 1002), "balanced_accuracy")
    assert found.estimate == 1 and found.lower < 0.7


@pytest.mark.parametrize(("rows", "clear"), [(1, False), (5, False), (7, True)])
def test_a_few_lucky_guesses_do_not_beat_a_coin(rows, clear):
    gap = one_table([0] * rows).difference(scores([1] * rows), scores([0.5] * rows), "accuracy")
    assert is_better(gap, "accuracy") is clear
