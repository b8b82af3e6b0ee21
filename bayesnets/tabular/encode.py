"""A training table becomes variables and codes: which columns, which states, which bins."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from bayesnets.core.arrays import BLANK, Codes, Floats
from bayesnets.core.compiled import thread_count, threaded
from bayesnets.core.errors import InvalidInput
from bayesnets.core.labels import Label, Matcher, as_list, in_order, listed
from bayesnets.core.notes import counted
from bayesnets.core.variable import Variable, check_state_count
from bayesnets.tabular import binning, screening
from bayesnets.tabular.column import Column, column_of
from bayesnets.tabular.count import Coded
from bayesnets.tabular.frames import Data, as_frame, column_names, weights_of
from bayesnets.tabular.recode import codes_of_values, conversion_work


@dataclass(frozen=True, eq=False)
class Encoded:
    """Coded rows, the target's position among their variables, and the choices made on the way."""

    data: Coded
    target: int | None
    notes: tuple[str, ...]


def encode(
    data: Data,
    target: Label | None = None,
    features: Sequence[Label] | None = None,
    *,
    weights: Any = None,
    states: Mapping[Label, Sequence[Label]] | None = None,
    bins: Mapping[Label, Any] | None = None,
    default_bins: int = binning.DEFAULT_BINS,
) -> Encoded:
    """The target, if any, and then the features. Rows with a blank target are left out.

    Without `features`, every other column is one, but for those that `screening` rules out.
    """
    frame = as_frame(data)
    if frame.empty:
        raise InvalidInput(f"The data has no {'columns' if len(frame) else 'rows'} to learn from.")
    names = column_names(frame)
    frequencies, weights_name = weights_of(frame, weights)
    states, bins = _by_column(states, names, "states"), _by_column(bins, names, "bins")
    named = _named_columns(names, target, features, weights_name)
    target = None if target is None else named[0]
    if weights is None:
        screening.check_not_frequencies(frame, named)
    frame, frequencies, notes = _labelled_rows(frame, target, frequencies)

    taken = {*named, weights_name}
    wanted = named + [x for x in names.labels if features is None and x not in taken]
    series = [(name, frame[name]) for name in wanted]
    threads = thread_count(conversion_work(column for _, column in series))
    columns = threaded(lambda pair: column_of(*pair), series, threads)
    columns, left_out = _screened(columns, {*named, *states, *bins}, frequencies)

    codes = np.empty((len(columns), len(frame)), np.int16)

    def encode_column(at: int) -> Variable:
        column = columns[at]
        rule = bins.get(column.name)
        if column.name in states:
            variable = _declared(column, states[column.name], rule)
        elif rule is not None or (column.name != target and _needs_bins(column)):
            classes = codes[0] if target is not None and at > 0 else None
            variable = _binned(column, default_bins if rule is None else rule, frequencies, classes)
        else:
            variable = _labelled(column)
        column.write_codes(codes_of_values(column, variable, strict=True), codes[at])
        return variable

    # The first column goes alone, since bins by description length need the target's codes.
    variables = (encode_column(0), *threaded(encode_column, range(1, len(columns)), threads))
    binned = [v.name for v in variables if v.edges is not None and v.name not in bins]
    if binned:
        left_out.append(f"Cut {listed(binned)} into quantile bins; bins= sets others.")
    coded = Coded(variables, codes, frequencies)
    return Encoded(coded, None if target is None else 0, (*notes, *left_out))


def _by_column(options: Mapping[Label, Any] | None, names: Matcher, what: str) -> dict[Label, Any]:
    if options is not None and not isinstance(options, Mapping):
        raise InvalidInput(f"{what}= takes a mapping by column name, such as {{'Age': ...}}.")
    return {names.labels[names.index(name)]: value for name, value in (options or {}).items()}


def _named_columns(
    names: Matcher, target: Label | None, features: Sequence[Label] | None, weights: Label | None
) -> list[Label]:
    asked = [*([] if target is None else [target]), *(features or ())]
    named = [names.labels[names.index(name)] for name in asked]
    if len(set(named)) < len(named):
        twice = next(name for name in named if named.count(name) > 1)
        raise InvalidInput(f"{twice!r} is named twice among the variables. Name it once.")
    if weights is not None and weights in named:
        raise InvalidInput(f"{weights!r} holds the weights, so it cannot be a variable too.")
    return named


def _labelled_rows(
    frame: pd.DataFrame, target: Label | None, weights: Floats | None
) -> tuple[pd.DataFrame, Floats | None, list[str]]:
    notes = []
    if target is not None and (blank := frame[target].isna().to_numpy()).any():
        if blank.all():
            raise InvalidInput(f"The target {target!r} is blank in every row. Choose another.")
        rows = blank.sum() if weights is None else weights[blank].sum()
        notes.append(f"Left out {counted(rows, 'row')} in which the target {target!r} is blank.")
        frame, weights = frame[~blank], None if weights is None else weights[~blank]
    if weights is not None and not weights.any():
        raise InvalidInput("Every weight is zero, so there are no rows to learn from.")
    return frame, weights, notes


def _screened(
    columns: list[Column], keep: set[Label], weights: Floats | None
) -> tuple[list[Column], list[str]]:
    kept, reasons = [], []
    for column in columns:
        reason = None if column.name in keep else screening.reason_to_leave_out(column, weights)
        if reason is None:
            kept.append(column)
        else:
            reasons.append(f"{column.name!r} ({reason})")
    note = f"Left out {', '.join(reasons)}. To keep a column, name it in features=."
    if not kept:
        raise InvalidInput(f"No column is a variable. {note if reasons else 'Name at least one.'}")
    return kept, [note] if reasons else []


def _needs_bins(column: Column) -> bool:
    return column.numeric and len(column.values) > binning.MOST_LABELS


def _labelled(column: Column) -> Variable:
    if not len(column.values):
        raise InvalidInput(
            f"{column.name!r} is blank in every row. Leave it out, or give its states in states=."
        )
    check_state_count(column.name, len(column.values))
    labels = column.labels if column.declared else in_order(column.labels)
    return Variable(column.name, tuple(labels))


def _declared(column: Column, states: Sequence[Label], rule: Any) -> Variable:
    if rule is not None:
        raise InvalidInput(f"{column.name!r} is in both states= and bins=. Keep one of them.")
    return Variable(column.name, tuple(as_list(states)))


def _binned(column: Column, rule: Any, weights: Floats | None, classes: Codes | None) -> Variable:
    name = column.name
    if not column.numeric:
        raise InvalidInput(f"{name!r} is not a column of numbers, so it cannot be in bins=.")
    numbers = column.values.to_numpy(np.float64)
    order = np.argsort(numbers)
    if isinstance(rule, str) and rule == "mdl":
        if classes is None:
            raise InvalidInput(f"The 'mdl' bins of {name!r} need a recipe with another target.")
        counts = np.zeros((len(numbers), classes.max() + 1))
        seen = column.positions != BLANK
        amounts = 1.0 if weights is None else weights[seen]
        np.add.at(counts, (column.positions[seen], classes[seen]), amounts)
        return Variable.binned(name, binning.mdl_edges(numbers[order], counts[order]))
    if isinstance(rule, Integral) and (bins := int(rule)) > 0:
        counts = column.frequencies(weights)[order]
        return Variable.binned(name, binning.quantile_edges(numbers[order], counts, bins))
    given = np.asarray(rule)
    if given.ndim != 1 or given.dtype.kind not in "iuf":
        raise InvalidInput(
            f"The bins of {name!r} must be a count above 0, a list of edges or 'mdl', not {rule!r}."
        )
    return Variable.binned(name, given[~np.isinf(given)].tolist())  # the outer bins are open anyway
