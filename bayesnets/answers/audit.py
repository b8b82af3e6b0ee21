"""What `audit` found: whether a protected column leaks, through what, and how stubbornly."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import pandas as pd

from bayesnets.answers.evaluation import Evaluation
from bayesnets.answers.metrics import COIN, score_text
from bayesnets.answers.text import Block, Cell, Grid, Printed, share_text
from bayesnets.core.files import PathLike
from bayesnets.core.labels import Label
from bayesnets.core.notes import counted

if TYPE_CHECKING:
    from matplotlib.figure import Figure

NAIVE, PROXIES, METRIC = "naive", "proxies", "balanced_accuracy"
SHOWN = 10  # lines of each table in a print or a picture


class Searched(NamedTuple):
    columns: int
    values: int
    pairs: int


@dataclass(frozen=True, eq=False, repr=False)
class Audit(Printed):
    """`columns`, `values` and `pairs` are ranked by `gain`: held-out bits a row, of `entropy`.

    `leak` marks what chance cannot explain; `pairs` holds only such. A value, or a pair's most
    telling combination, `points_to` a group that has this `share` of its `rows`, and the share
    `overall` of all rows. `drops` scores the model "proxies" as each worst `column` goes in turn.
    """

    protected: Label
    entropy: float
    evaluation: Evaluation
    columns: pd.DataFrame
    values: pd.DataFrame
    pairs: pd.DataFrame
    drops: pd.DataFrame
    searched: Searched
    notes: tuple[str, ...] = ()

    @property
    def leak(self) -> bool:
        """Whether the other columns reveal more than the luck of so wide a search would."""
        return bool(self.drops["leak"].iloc[0])

    @property
    def guessing(self) -> float:
        """The balanced accuracy of any guess that ignores the row."""
        return float(self.evaluation.scores.loc[COIN, METRIC])

    @property
    def verdict(self) -> str:
        """The finding in a few sentences."""
        scores = self.evaluation.scores[METRIC]
        best, guess = (score_text(x) for x in (scores[[NAIVE, PROXIES]].max(), self.guessing))
        score = f"a balanced accuracy of {best} on held-out rows, where guessing gets {guess}"
        if not self.leak:
            return (
                f"No leak of {self.protected} was found. The other columns reach {score}. "
                "More rows, or a stronger model, could still find one."
            )
        last, gone = self.drops.iloc[-1], len(self.drops) - 1
        without = f"Without {last['column'] if gone == 1 else f'the worst {gone} columns'}"
        if not gone:
            end = ""
        elif gone == len(self.columns):
            end = " It leaks until every column is dropped."
        elif last["leak"]:
            end = f" {without} it still leaks, at {score_text(last[METRIC])}."
        else:
            end = f" {without} no leak is found."
        return f"{self.protected} leaks: the other columns reveal it with {score}.{end}"

    def to_frame(self) -> pd.DataFrame:
        """A row for each model, column, value, pair and drop; `kind` says which."""
        scores = self.evaluation.to_frame().query("metric == @METRIC")
        parts = {
            "model": scores.rename(columns={"estimate": METRIC})[
                ["model", METRIC, "lower", "upper"]
            ],
            "column": self.columns,
            "value": self.values,
            "pair": self.pairs.assign(leak=True),
            "drop": self.drops.reset_index(),
        }
        frame = pd.concat(parts, names=["kind", None]).reset_index("kind").reset_index(drop=True)
        whole = dict.fromkeys(["values", "rows", "dropped"], "Int64")
        return frame.astype(whole | dict.fromkeys(["leak", "only_together"], "boolean"))

    def plot(self, path: PathLike | None = None) -> "Figure":
        """The columns, values and pairs that reveal most, and the leak as columns are dropped."""
        from bayesnets.answers.audit_plot import plot_audit

        return plot_audit(self, path)

    def top_pairs(self, most: int) -> pd.DataFrame:
        """The best pairs, with up to half of the places kept for those that tell only together."""
        together = self.pairs.index[self.pairs["only_together"]][: most // 2]
        others = self.pairs.index.difference(together)[: most - len(together)]
        return self.pairs.loc[together.union(others)]

    def blocks(self) -> list[Block]:
        result = self.evaluation
        scores = result.summary()[0]
        models = (
            f"{NAIVE} is the star. {PROXIES} weighs the columns and pairs that stand out in its "
            "training rows, and decides as if the groups were equally common."
        )
        overlap = [result.overlap.warning] if result.overlap and result.overlap.suspicious else []
        clues = [self._columns(), self._values(), *self._pairs(), *self._drops()]
        return [self.verdict, scores, models, *overlap, *result.remarks, *clues, *self.notes]

    def _columns(self) -> Grid:
        top = self.columns.head(SHOWN)
        frame = top[["column", "values", "rows"]].assign(bits=_bits(top))
        columns, values, pairs = map(counted, self.searched, ("column", "value", "pair"))
        notes = (
            f"bits: what it tells about a held-out row, of {self.entropy:.3f} that would tell all.",
            f"* More than chance, allowing for a search of {columns}, {values} and {pairs}.",
        )
        return _grid(frame, "The columns that reveal most", *notes)

    def _values(self) -> Grid:
        top = self.values.head(SHOWN)
        frame = top[["column", "value", "rows"]].assign(
            **{"points to": _groups(top)}, bits=_bits(top)
        )
        overall = _groups(top.drop_duplicates("points_to").assign(share=top["overall"]))
        notes = [f"Of all rows: {', '.join(overall)}."] * bool(overall)
        return _grid(frame, "The values that reveal most", *notes)

    def _pairs(self) -> list[Block]:
        untried = math.comb(len(self.columns), 2) - self.searched.pairs
        left_out = [f"Too many combinations to try: {counted(untried, 'pair')}."] * bool(untried)
        if self.pairs.empty:
            none = ["No pair clearly reveals more than the better of its columns."]
            return [*none * bool(self.searched.pairs), *left_out]
        top = self.top_pairs(SHOWN // 2)
        telling = zip(top["value"], top["other_value"], top["rows"], _groups(top), strict=True)
        marks = ["!" if together else "" for together in top["only_together"]]
        frame = pd.DataFrame(
            {
                "pair": [f"{a} + {b}" for a, b in zip(top["column"], top["other"], strict=True)],
                "bits": [Cell(f"{x:.3f}", mark=m) for x, m in zip(top["gain"], marks, strict=True)],
                "alone": top["alone"],
                "most telling": [
                    Cell(str(a), (f"+ {b}", f"{counted(rows, 'row')}: {group}"))
                    if rows
                    else Cell("")
                    for a, b, rows, group in telling
                ],
            }
        )
        notes = ["alone: the bits of its better column."]
        notes += ["! Its columns tell little apart, and much more together."] * any(marks)
        return [_grid(frame, "The pairs that reveal more than either column", *notes, *left_out)]

    def _drops(self) -> list[Block]:
        drops = self.drops
        bounds = zip(drops["lower"], drops["upper"], strict=True)
        frame = pd.DataFrame(
            {
                "dropped": ["(none)", *drops["column"].iloc[1:]],
                "balanced accuracy": drops[METRIC],
                "interval": [f"{score_text(low)}-{score_text(high)}" for low, high in bounds],
                "bits": _bits(drops),
            }
        )
        title = f"What {PROXIES} recovers as the worst columns are dropped, one after another"
        return [_grid(frame, title, "* A leak remains.")] * (len(drops) > 1)


def _grid(frame: pd.DataFrame, title: str, *notes: str) -> Grid:
    """The first column heads the rows. Labels print as written, even those that are numbers."""
    labels = dict.fromkeys(frame.columns.intersection(["column", "value", "dropped"]), str)
    frame = frame.astype(labels)
    return Grid(frame.set_index(frame.columns[0]), title, notes)


def _bits(frame: pd.DataFrame) -> list[Cell]:
    found = zip(frame["gain"], frame["leak"], strict=True)
    return [Cell(f"{gain:.3f}", mark="*" if leak else "") for gain, leak in found]


def _groups(frame: pd.DataFrame) -> list[str]:
    groups = zip(frame["points_to"], frame["share"], strict=True)
    return [f"{group} ({share_text(share)})" for group, share in groups]
