"""What `evaluate` found: scores with intervals, verdicts, and confusion matrices."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, Protocol

import pandas as pd

from bayesnets.answers import score_plots
from bayesnets.answers.metrics import LOSSES, METRIC_NAMES, score_text, stacked
from bayesnets.answers.text import Block, Cell, Grid, Printed, Printout
from bayesnets.core.arrays import Ints
from bayesnets.core.files import PathLike
from bayesnets.core.labels import Label

if TYPE_CHECKING:
    from matplotlib.figure import Figure

NO_ANSWER = "(no answer)"


class Positions(Protocol):
    """Each split's training and test rows. They are drawn again when asked for, and not stored."""

    def __len__(self) -> int: ...

    def __iter__(self) -> Iterator[tuple[Ints, Ints]]: ...


class Overlap(NamedTuple):
    """The share of test rows that occur in training, and of training rows with a twin there."""

    repeats: float
    twins: float
    suspicious: bool

    @property
    def warning(self) -> str:
        return (
            f"The test table seems to repeat training rows: {self.repeats:.0%} of its rows occur "
            f"there, while {self.twins:.0%} of training rows have a twin. That flatters models "
            "that memorise; compare them by cross-validation instead."
        )


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation(Printed):
    """`scores`, `lower` and `upper` are models by metrics, with the two baselines last.

    `beats` is true where a model is clearly ahead of both baselines. `differences` has each model
    minus each baseline, and minus the first model. `confusion` has a matrix for each model, summed
    over the splits. `splits` has each split's training and test rows by position.
    """

    target: Label
    description: str
    scores: pd.DataFrame
    lower: pd.DataFrame
    upper: pd.DataFrame
    beats: pd.DataFrame
    differences: pd.DataFrame
    confusion: dict[Label, pd.DataFrame]
    calibration: pd.DataFrame
    splits: Positions
    level: float
    remarks: tuple[str, ...] = ()
    overlap: Overlap | None = None

    @property
    def rows(self) -> float:
        """How many predictions each model made."""
        return self.confusion[self.beats.index[0]].to_numpy().sum().item()

    @property
    def correct(self) -> dict[Label, float]:
        """How many of them each model got right; for the coin flip, how many to expect."""
        return {name: matrix.to_numpy().trace().item() for name, matrix in self.confusion.items()}

    @property
    def verdicts(self) -> dict[Label, str]:
        """A sentence for each model on whether it beats guessing."""
        return {name: self._verdict(name, won) for name, won in self.beats.iterrows()}

    @property
    def brief(self) -> Printout:
        """The scores and verdicts to print, without the confusion matrices."""
        return Printout(self.summary())

    def to_frame(self) -> pd.DataFrame:
        """A row for each model and metric."""
        beats = self.beats.astype("boolean").reindex(self.scores.index)
        parts = {"estimate": self.scores, "lower": self.lower, "upper": self.upper, "beats": beats}
        return stacked(parts)

    def plot(self, path: PathLike | None = None) -> "Figure":
        """Each score with its interval, beside the baselines."""
        return score_plots.plot_scores(self, path)

    def plot_calibration(self, path: PathLike | None = None) -> "Figure":
        """How often what was predicted came true. An honest model follows the diagonal."""
        return score_plots.plot_calibration(self, path)

    def plot_confusion(self, path: PathLike | None = None) -> "Figure":
        """Each model's confusion matrix, shaded by the share of each actual class."""
        return score_plots.plot_confusion(self, path)

    def blocks(self) -> list[Block]:
        blocks = self.summary()
        for name in self.beats.index:
            title = f"{name}: {self.correct[name]:.12g} of {self.rows:.12g} correct"
            title += ", summed over the splits" * (len(self.splits) > 1)
            blocks.append(Grid(self.confusion[name], title=title))
        return blocks

    def summary(self) -> list[Block]:
        """The print without its confusion matrices."""

        def cell(row: int, column: int) -> Cell:
            score, low, high = (x.iat[row, column] for x in (self.scores, self.lower, self.upper))
            if math.isnan(score):
                return Cell("-", muted=True)
            baseline = row >= len(self.beats)
            interval = (f"{score_text(low)}-{score_text(high)}",) if low < high else ()
            mark = "*" if not baseline and self.beats.iat[row, column] else ""
            return Cell(score_text(score), interval, mark, muted=baseline)

        frame = self.scores.rename(columns=METRIC_NAMES).rename_axis(index=None, columns=None)
        key = f"Ranges are {self.level * 100:g}% intervals. * Clearly better than both baselines."
        title = f"Predicting {self.target}: {self.description}"
        warning = [self.overlap.warning] if self.overlap and self.overlap.suspicious else []
        grid = Grid(frame, title, (key,), cell, "center")
        return [grid, *self.verdicts.values(), *self._rivals(), *warning, *self.remarks]

    def _verdict(self, name: Label, won: pd.Series) -> str:
        measured = won[self.scores.loc[name].notna()]
        if not measured.any():
            return (
                f"{name} does not beat guessing: in no score is it clearly ahead of both baselines."
            )
        if measured.all():
            return f"{name} beats both baselines in every score."
        ahead, level = (list(measured.index[measured == side]) for side in (True, False))
        return (
            f"{name} beats both baselines in {_joined(ahead)}, but not in {_joined(level, 'or')}."
        )

    def _rivals(self) -> Iterator[str]:
        """How each later model stands against the first."""
        first = self.beats.index[0]
        against = self.differences[[other == first for other in self.differences["minus"]]]
        for name, found in against.groupby("model", sort=False):
            loss, above, below = found["metric"].isin(LOSSES), found.lower > 0, found.upper < 0
            sides = {
                "better": (loss & below) | (~loss & above),
                "worse": (loss & above) | (~loss & below),
            }
            parts = [
                f"{x} in {_joined(list(found['metric'][at]))}"
                for x, at in sides.items()
                if at.any()
            ]
            yield f"Against {first}, {name} is {'; '.join(parts) or 'not clearly better or worse'}."


def _joined(metrics: list[str], word: str = "and") -> str:
    *most, last = (METRIC_NAMES[metric] for metric in metrics)
    return f"{', '.join(most)} {word} {last}" if most else last
