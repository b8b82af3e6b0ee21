import numpy as np
import pandas as pd
import pytest
from scipy.stats import beta

import bayesnets as bn
from tests.answers.pictures import AWKWARD, svg_texts


def test_bars_are_the_counts_and_lines_are_jeffreys_intervals():
    survey = bn.datasets.steak()
    (axes,) = bn.plot_counts(survey, "result", "smoke").axes
    assert [x.get_text() for x in axes.get_yticklabels()] == ["no", "yes", "(blank)"]
    assert [list(x.datavalues.round(9)) for x in axes.containers] == [[215, 47, 5], [234, 37, 8]]
    line = axes.collections[0].get_segments()[2][:, 0]
    assert line == pytest.approx(84 * beta.ppf([0.025, 0.975], 47.5, 37.5))


def test_shares_weights_and_an_empty_group():
    frame = pd.DataFrame({"y": ["a", "b"], "x": pd.Categorical([1, 1], [1, 2]), "w": [3, 1]})
    (axes,) = bn.plot_counts(frame, "y", "x", weights="w", shares=True).axes
    assert [list(x.datavalues) for x in axes.containers] == [[0.75, 0], [0.25, 0]]
    assert [x.get_text() for x in axes.texts] == ["3 (75%)", "1 (25%)", "0", "0"]


def test_labels_stay_text(tmp_path):
    bn.plot_counts(pd.DataFrame({"y": AWKWARD, "x": "all"}), "y", "x", tmp_path / "bars.svg")
    assert set(AWKWARD) <= set(svg_texts((tmp_path / "bars.svg").read_text(encoding="utf-8")))


def test_too_many_bars_are_refused():
    with pytest.raises(bn.TooLarge, match="bins="):
        bn.plot_counts(pd.DataFrame({"y": np.arange(99), "x": "all"}), "y", "x")
