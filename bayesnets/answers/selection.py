"""What `select_features` found: a subset, and how well the search does on rows it never saw."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

from bayesnets.answers.evaluation import Evaluation
from bayesnets.answers.metrics import METRIC_NAMES, score_text
from bayesnets.answers.text import Block, Grid, Printed
from bayesnets.core.files import PathLike
from bayesnets.core.labels import Label

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False, repr=False)
class Selection(Printed):
    """`features` is the subset that the search finds in all the rows.

    `evaluation` scores "selected", which repeats the whole search inside each training fold,
    beside "all features". `stability` is the share of those searches that chose each feature.
    `search` has the best subset of each size, with the flattering score that won it its place.
    """

    features: list[Label]
    metric: str
    evaluation: Evaluation
    stability: pd.Series
    search: pd.DataFrame

    @property
    def score(self) -> float:
        """The metric on rows that the search never saw."""
        return float(self.evaluation.scores.loc["selected", self.metric])

    def to_frame(self) -> pd.DataFrame:
        """A row for each feature: whether it is selected, and how often the folds chose it."""
        selected = [name in self.features for name in self.stability.index]
        return pd.DataFrame({"selected": selected, "stability": self.stability}).reset_index()

    def plot(self, path: PathLike | None = None) -> "Figure":
        """The held-out scores of the selected features and of all, beside the baselines."""
        return self.evaluation.plot(path)

    def blocks(self) -> list[Block]:
        chosen = ", ".join(f"{name} ({self.stability[name]:.0%})" for name in self.features)
        search = pd.DataFrame(
            {
                "best subset": [", ".join(map(str, names)) for names in self.search["features"]],
                METRIC_NAMES[self.metric]: self.search["score"].map(score_text),
            }
        )
        note = "These scores chose the subsets, so they flatter them. The ones below do not."
        return [
            f"Selected, with the share of folds that agree: {chosen}.",
            Grid(search, notes=(note,)),
            *self.evaluation.summary(),
        ]
