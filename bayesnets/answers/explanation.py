"""Why a row got its answer: what each observed value adds to the log odds."""

import itertools
import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from bayesnets.answers import style
from bayesnets.answers.text import ALMOST_ONE, Block, Grid, Printed, probability_text, shortened
from bayesnets.core.files import PathLike
from bayesnets.core.labels import Label, printable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_STEPS = 20  # a print or a plot gathers the smaller contributions into one


@dataclass(frozen=True, eq=False, repr=False)
class Explanation(Printed):
    """The natural log odds of `answer` against `rival`, the runner-up, taken apart.

    They start at `prior`, and each observed value adds its contribution. For a star that gives
    `log_odds` exactly; in other graphs the values also act together, which is the `interaction`.
    """

    target: Label
    answer: Label
    rival: Label
    prior: float
    contributions: pd.Series
    values: dict[Label, Any]
    log_odds: float
    probability: float

    @property
    def interaction(self) -> float:
        """What the prior and the contributions leave unexplained.

        It is zero where they already reach the same infinite log odds.
        """
        total = self.prior + sum(self.contributions.tolist())
        return 0.0 if total == self.log_odds else self.log_odds - total

    def to_frame(self) -> pd.DataFrame:
        """A row for each observed variable: its value, its contribution, and the running total."""
        amounts = self.contributions.to_numpy(float)
        with np.errstate(invalid="ignore"):
            totals = self.prior + amounts.cumsum()
        names = self.contributions.index
        values = pd.Series([self.values[name] for name in names], dtype=object)
        return pd.DataFrame(
            {"variable": names, "value": values, "contribution": amounts, "log_odds": totals}
        )

    def blocks(self) -> list[Block]:
        steps = self._steps()
        reach = max((abs(amount) for _, amount, _ in steps if math.isfinite(amount)), default=0)
        rows = [
            (_signed(amount), _signed(total), _bar(amount, reach)) for _, amount, total in steps
        ]
        frame = pd.DataFrame(rows, [label for label, _, _ in steps], ["adds", "total", ""])
        notes = [f"Natural log odds: + favours {self.answer}, - favours {self.rival}."]
        if self._interacts():
            notes.append("(interaction): what the values say together, beyond what each adds.")
        return [Grid(frame, self._title(), tuple(notes))]

    def plot(self, path: PathLike | None = None) -> "Figure":
        """A waterfall from the prior to the answer, also saved if there is a path."""
        steps = self._steps()
        totals = [total for _, _, total in steps]
        bars = [*zip([0, *totals], totals, strict=False), (0, self.log_odds)]
        labels = [*(shortened(label, 48) for label, _, _ in steps), "(total)"]
        amounts = [*(amount for _, amount, _ in steps), self.log_odds]
        finite = [0, *filter(math.isfinite, totals)]
        span = max(finite) - min(finite) or 1
        # A bar of infinite length runs to the edge of the picture.
        low, high = min(finite) - 0.18 * span, max(finite) + 0.18 * span
        figure = style.new_figure(6.4 + max(map(len, labels)) / 16, 1.3 + 0.36 * len(bars))
        axes = figure.subplots()
        for at, (ends, amount) in enumerate(zip(bars, amounts, strict=True)):
            start, end = np.clip(np.nan_to_num(ends), low, high)
            color = style.BLUE if amount > 0 else style.ORANGE
            color = style.MUTED if at in (0, len(steps)) else color
            axes.barh(at, end - start, 0.62, start, color=color)
            if at < len(steps):
                axes.plot([end, end], [at, at + 1], color=style.RULE, linewidth=1, zorder=0)
            side = 1 if amount >= 0 else -1
            look: Any = {"ha": "left" if side > 0 else "right", "va": "center", "size": 9}
            look |= {"textcoords": "offset points", "annotation_clip": False, "color": style.INK}
            axes.annotate(_signed(amount), (end, at), (4 * side, 0), **look)
        axes.axvline(0, color=style.INK, linewidth=0.8)
        axes.set_yticks(range(len(bars)), labels)
        axes.tick_params(axis="y", length=0)
        axes.spines["left"].set_visible(False)
        axes.set(xlim=(low, high), ylim=(len(bars) - 0.4, -0.6))
        rival, answer = shortened(self.rival, 20), shortened(self.answer, 20)
        axes.set_xlabel(f"← favours {rival}        log odds        favours {answer} →")
        figure.suptitle(shortened(self._title(), 64), size=12, weight="bold", color=style.INK)
        return style.finished(figure, path)

    def _title(self) -> str:
        chance = (
            self.probability if math.isinf(self.log_odds) else min(self.probability, ALMOST_ONE)
        )
        return f"{self.target} = {self.answer}, with probability {probability_text(chance)}"

    def _interacts(self) -> bool:
        return not abs(self.interaction) < 1e-6

    def _steps(self) -> list[tuple[str, float, float]]:
        """Each step's label, what it adds, and the total after it."""
        adds = [
            (f"{printable(name)} = {printable(self.values[name])}", amount)
            for name, amount in self.contributions.items()
        ]
        if len(adds) > MOST_STEPS:
            rest = [amount for _, amount in adds[MOST_STEPS - 1 :]]
            adds[MOST_STEPS - 1 :] = [(f"({len(rest):,} other values)", sum(rest))]
        # After an infinite step the total cannot move, so those come last.
        adds = [("(prior)", self.prior), *sorted(adds, key=lambda step: math.isinf(step[1]))]
        totals = itertools.accumulate(amount for _, amount in adds)
        steps = [(*step, total) for step, total in zip(adds, totals, strict=True)]
        return steps + [("(interaction)", self.interaction, self.log_odds)] * self._interacts()


def _signed(amount: float) -> str:
    return "undefined" if math.isnan(amount) else f"{amount:+.3f}"


def _bar(amount: float, reach: float) -> str:
    share = abs(amount) / reach if reach and math.isfinite(amount) else math.isinf(amount)
    return ("+" if amount > 0 else "-") * round(16 * share)
