"""The table as the report may see it: no identifiers, and an alias for each rare label.

An alias keeps its rows apart from the rest, so the models are those of the table itself.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from bayesnets.core.arrays import Codes, Flags, Floats
from bayesnets.core.errors import InvalidInput
from bayesnets.core.labels import Label
from bayesnets.core.notes import say
from bayesnets.tabular.binning import MOST_LABELS
from bayesnets.tabular.column import column_of
from bayesnets.tabular.count import Coded, count, frequencies
from bayesnets.tabular.encode import encode
from bayesnets.tabular.frames import Data, as_frame, column_names, weights_column, weights_of
from bayesnets.tabular.screening import reason_to_leave_out


@dataclass(frozen=True, eq=False)
class Column:
    """`states` are the variable's, with an alias for each that is `rare`."""

    name: Label
    states: list[Label]
    rare: Flags
    counts: Floats
    blanks: float
    binned: bool

    @property
    def common(self) -> list[Label]:
        return [state for state, rare in zip(self.states, self.rare, strict=True) if not rare]


@dataclass(frozen=True, eq=False)
class Material:
    """`columns` are the target and then the features. `options` go with `frame` to any fit."""

    frame: pd.DataFrame
    options: dict[str, Any]
    coded: Coded
    columns: list[Column]
    protected: Label | None
    min_rows: int
    unlabelled: float
    left_out: dict[Label, str]

    @property
    def target(self) -> Column:
        return self.columns[0]

    @property
    def features(self) -> list[Label]:
        return [column.name for column in self.columns[1:]]

    @property
    def rows(self) -> float:
        return float(self.target.counts.sum())


def prepare(
    data: Data,
    target: Label,
    features: Sequence[Label] | None,
    protected: Label | None,
    min_rows: int,
    weights: Any,
    bins: Mapping[Label, Any] | None,
) -> Material:
    frame = as_frame(data)
    found, names = encode(frame, target, features, weights=weights, bins=bins), column_names(frame)
    say(*found.notes)
    coded, used = found.data, [variable.name for variable in found.data.variables]
    if len(used) < 2:
        raise InvalidInput(f"There is no column to predict {used[0]!r} from. Add one.")
    protected = None if protected is None else names.labels[names.index(protected)]
    if protected is not None and protected not in used:
        coded = encode(frame, target, [*used[1:], protected], weights=weights, bins=bins).data

    every, weights_name = weights_of(frame, weights), weights_column(frame, weights)
    labelled = frame[used[0]].notna().to_numpy()
    frame = frame[labelled].reset_index(drop=True)
    columns = [_column(coded, at, min_rows) for at in range(len(coded.variables))]
    if columns[0].rare.all() and len(columns[0].states) > MOST_LABELS:
        raise InvalidInput(
            f"{used[0]!r} has {len(columns[0].states):,} values, none of them in {min_rows} rows. "
            "A report predicts classes: cut a number with bins=, or choose another target."
        )
    masked = frame.loc[:, [column.name for column in columns]].copy()
    for column, codes in zip(columns, coded.codes, strict=True):
        if column.rare.any():
            masked[column.name] = _aliased(column, codes, frame[column.name])
    left_out = {
        name: reason_to_leave_out(column_of(name, frame[name]), coded.weights) or "not asked for"
        for name in names.labels
        if name not in (*used, weights_name)
    }
    rules = {
        x: rule for x, rule in (bins or {}).items() if column_names(masked).find(x) is not None
    }
    unlabelled = (~labelled).sum() if every is None else every[~labelled].sum()
    options = {"weights": coded.weights, "bins": rules}
    return Material(
        masked,
        options,
        coded,
        columns[: len(used)],
        protected,
        min_rows,
        float(unlabelled),
        left_out,
    )


def _column(coded: Coded, at: int, min_rows: int) -> Column:
    variable = coded.variables[at]
    counts, binned = count(coded, [at]), variable.edges is not None
    # An unused level counts too: it may name someone whose row was filtered out.
    rare = (counts < min_rows) & (min_rows > 1) & (not binned)
    aliases = (f"(rare {number})" for number in range(1, len(rare) + 1))
    states = [next(aliases) if hide else x for x, hide in zip(variable.states, rare, strict=True)]
    blanks = frequencies(coded)[coded.codes[at] < 0].sum()
    return Column(variable.name, states, rare, counts, float(blanks), binned)


def _aliased(column: Column, codes: Codes, original: pd.Series) -> pd.Series:
    labels = np.fromiter([*column.states, None], object)  # a blank's code is -1
    declared = isinstance(original.dtype, pd.CategoricalDtype)
    kind = pd.CategoricalDtype(pd.unique(labels[:-1])) if declared else object
    return pd.Series(labels[codes], dtype=kind)
