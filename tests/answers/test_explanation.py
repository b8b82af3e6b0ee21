import math
from dataclasses import replace

import pandas as pd
import pytest

from bayesnets.answers.explanation import Explanation
from bayesnets.answers.style import svg_text
from tests.answers.pictures import MARKUP, svg_texts


def explained(amounts, prior=-0.5, interaction=0.0):
    log_odds = prior + sum(amounts.values()) + interaction
    values = dict.fromkeys(amounts, "v")
    chance = 1 / (1 + math.exp(-log_odds))
    return Explanation(
        "Y", "y", "n", prior, pd.Series(amounts, dtype=float), values, log_odds, chance
    )


def bars(explanation):
    patches = explanation.plot().axes[0].patches
    return [(bar.get_x(), bar.get_x() + bar.get_width()) for bar in patches]


def test_the_waterfall_runs_from_the_prior_to_the_log_odds():
    found = explained({"a": 2.0, "b": -0.25}, interaction=0.5)
    assert found.interaction == 0.5
    assert bars(found) == [(0, -0.5), (-0.5, 1.5), (1.5, 1.25), (1.25, 1.75), (0, 1.75)]
    assert found.to_frame().to_numpy().tolist() == [["a", "v", 2, 1.5], ["b", "v", -0.25, 1.25]]


def test_an_interaction_is_shown_only_where_there_is_one():
    assert "interaction" in str(explained({"a": 2.0}, interaction=0.5))
    assert "interaction" not in str(explained({"a": 2.0}, interaction=1e-13))


def test_an_infinite_contribution_leaves_the_others_visible():
    found = explained({"a": math.inf, "b": 1.0})
    assert found.interaction == 0
    assert bars(found)[1] == (-0.5, 0.5)
    assert "+inf" in svg_texts(svg_text(found.plot()))
    assert "with probability 1\n" in str(found)


def test_opposite_infinities_are_undefined():
    found = replace(explained({"a": math.inf, "b": -math.inf}), log_odds=1.0, probability=0.73)
    assert "undefined" in str(found)
    assert "undefined" in svg_texts(svg_text(found.plot()))


def test_finite_odds_are_never_called_certain():
    assert "with probability >0.99999" in str(explained({"a": 80.0}))


def test_many_small_contributions_are_gathered():
    found = explained({f"x{at}": 0.01 for at in range(500)})
    assert "(481 other values)" in str(found)
    assert bars(found)[-2][1] == pytest.approx(found.log_odds)
    assert len(found.to_frame()) == 500


def test_a_row_of_blanks_has_only_the_prior():
    found = explained({}, prior=0.5)
    assert bars(found) == [(0, 0.5), (0, 0.5)]
    assert found.to_frame().empty


def test_labels_stay_text():
    found = explained({MARKUP: 1.0})
    assert f"{MARKUP} = v" in svg_texts(svg_text(found.plot()))
    assert "<b>" not in found._repr_html_()
