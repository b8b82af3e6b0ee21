"""What `learning_curve` found: held-out scores by training size, and where the lead changes."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import pandas as pd

from bayesnets.answers import score_plots
from bayesnets.answers.metrics import BASELINES, axis_title, score_text, stacked
from bayesnets.answers.text import Block, Cell, Grid, Printed
from bayesnets.core.files import PathLike
from bayesnets.core.labels import Label
from bayesnets.core.notes import counted

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Crossover(NamedTuple):
    """Near this many training rows, the lead passes from one model to another."""

    size: int
    before: Label
    after: Label


@dataclass(frozen=True, eq=False, repr=False)
class LearningCurve(Printed):
    """`scores`, `lower` and `upper` are sizes by models, with the two baselines last.

    The intervals say how well the draws pin down each mean for this table, not for another one.
    `leader` is the model ahead at the end, or None if no model ever draws clear of the rest.
    """

    target: Label
    metric: str
    repeats: int
    scores: pd.DataFrame
    lower: pd.DataFrame
    upper: pd.DataFrame
    crossovers: tuple[Crossover, ...]
    leader: Label | None

    @property
    def verdict(self) -> str:
        """Who leads when, in words."""
        if self.crossovers:
            later = (f"{x.after} from about {x.size:,} rows" for x in self.crossovers)
            return (
                f"The lead changes: {self.crossovers[0].before} at first, {', then '.join(later)}."
            )
        if self.leader is None:
            return "No model is clearly ahead of the others at any size."
        return f"The lead does not change: no model is clearly ahead of {self.leader} at any size."

    def to_frame(self) -> pd.DataFrame:
        """A row for each size and model."""
        return stacked({"estimate": self.scores, "lower": self.lower, "upper": self.upper})

    def plot(self, path: PathLike | None = None) -> "Figure":
        """The curves, with each change of lead marked."""
        return score_plots.plot_curve(self, path)

    def blocks(self) -> list[Block]:
        def cell(row: int, column: int) -> Cell:
            baseline = self.scores.columns[column] in BASELINES
            return Cell(score_text(self.scores.iat[row, column]), muted=baseline)

        title = f"Predicting {self.target}: {axis_title(self.metric)} on held-out rows"
        note = f"Each is the mean of {counted(self.repeats, 'random training set')}."
        frame = self.scores.rename_axis(index="training rows", columns=None)
        several = len(frame.columns) > len(BASELINES) + 1
        return [Grid(frame, title, (note,), cell), *([self.verdict] if several else [])]
