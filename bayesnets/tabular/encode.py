"""A training table becomes variables and codes: which columns, which states, which bins.

A `Request` holds the rules. `encode` applies them to a frame, and `stream` to a table in parts.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any, NamedTuple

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
from bayesnets.tabular.frames import Data, as_frame, column_names, weights_column, weights_of
from bayesnets.tabular.recode import codes_of_values, conversion_work

MOST_WHOLE_CLASSES = 30  # a target with more whole numbers is likelier a measurement than codes


@dataclass(frozen=True, eq=False)
class Encoded:
    """Coded rows, the target's position among their variables, and the choices made on the way."""

    data: Coded
    target: int | None
    notes: tuple[str, ...]


class Totals(NamedTuple):
    """The rows that are kept and those whose target is blank, by number and by weight."""

    kept: int
    kept_weight: float
    blank: int
    blank_weight: float


class Part(NamedTuple):
    """The wanted columns, in the rows that are kept, and how many threads they deserve."""

    columns: list[Column]
    weights: Floats | None
    totals: Totals
    threads: int


@dataclass(frozen=True, eq=False)
class Request:
    """What the user asked for, in the table's own spelling. `wanted` starts with `named`."""

    target: Label | None
    named: list[Label]
    wanted: list[Label]
    weights: Any
    states: dict[Label, Any]
    bins: dict[Label, Any]
    default_bins: int
    coded: Collection[Label] = ()  # Categoricals that stand for plain text

    @classmethod
    def of(
        cls,
        names: Matcher,
        target: Label | None,
        features: Sequence[Label] | None,
        weights: Any = None,
        states: Mapping[Label, Sequence[Label]] | None = None,
        bins: Mapping[Label, Any] | None = None,
        default_bins: int = binning.DEFAULT_BINS,
    ) -> "Request":
        if not names.labels:
            raise InvalidInput("The data has no columns to learn from.")
        held_in = None
        if weights is not None and np.ndim(weights) == 0:
            weights = held_in = names.labels[names.index(weights)]
        states, bins = _by_column(states, names, "states"), _by_column(bins, names, "bins")
        named = _named_columns(names, target, features, held_in)
        taken = {*named, held_in}
        wanted = named + [x for x in names.labels if features is None and x not in taken]
        target = None if target is None else named[0]
        return cls(target, named, wanted, weights, states, bins, default_bins)

    def read(self, frame: pd.DataFrame) -> Part:
        weights = weights_of(frame, self.weights)
        blanks, blank_weight = 0, 0.0
        if self.target is not None and (blank := frame[self.target].isna().to_numpy()).any():
            blanks = int(blank.sum())
            blank_weight = blanks if weights is None else weights[blank].sum()
            frame, weights = frame[~blank], None if weights is None else weights[~blank]
        series = [(name, frame[name]) for name in self.wanted]
        threads = thread_count(conversion_work(column for _, column in series))
        columns = threaded(lambda pair: self._column(*pair), series, threads)
        weight = float(len(frame) if weights is None else weights.sum())
        return Part(columns, weights, Totals(len(frame), weight, blanks, blank_weight), threads)

    def _column(self, name: Label, series: pd.Series) -> Column:
        column = column_of(name, series)
        if not (column.declared and name in self.coded):
            return column
        used = column.frequencies(None) > 0
        if used.all():
            return replace(column, declared=False)
        ranks = np.append(np.cumsum(used) - 1, BLANK)
        return Column(name, column.values[used], ranks[column.positions])

    def notes_on_rows(self, totals: Totals) -> list[str]:
        """Refuses a table that leaves nothing to count."""
        if not totals.kept:
            raise InvalidInput(
                f"The target {self.target!r} is blank in every row. Choose another."
                if totals.blank
                else "The data has no rows to learn from."
            )
        if not totals.kept_weight:
            raise InvalidInput("Every weight is zero, so there are no rows to learn from.")
        return self.notes_on_blanks(totals)

    def notes_on_blanks(self, totals: Totals) -> list[str]:
        if not totals.blank:
            return []
        rows = counted(totals.blank_weight, "row")
        return [f"Left out {rows} in which the target {self.target!r} is blank."]

    def screened(self, reason_for: Callable[[int], str | None]) -> tuple[list[int], list[str]]:
        """The positions among `wanted` that become variables, and a note on the others."""
        keep, kept, reasons = {*self.named, *self.states, *self.bins}, [], []
        for at, name in enumerate(self.wanted):
            reason = None if name in keep else reason_for(at)
            if reason is None:
                kept.append(at)
            else:
                reasons.append(f"{name!r} ({reason})")
        note = f"Left out {', '.join(reasons)}. To keep a column, name it in features=."
        if not kept:
            remedy = note if reasons else "Name at least one."
            raise InvalidInput(f"No column is a variable. {remedy}")
        return kept, [note] if reasons else []

    def rule_for(self, column: Column) -> Any:
        """How the column is to be binned, or None if its values are labels."""
        rule = self.bins.get(column.name)
        if rule is not None or column.name == self.target or column.name in self.states:
            return rule
        many = column.numeric and len(column.values) > binning.MOST_LABELS
        return self.default_bins if many else None

    def variable(
        self, column: Column, rule: Any, weights: Floats | None, classes: Codes | None
    ) -> Variable:
        """`classes` are the target's codes in the column's rows, which only "mdl" needs."""
        if column.name in self.states:
            return _declared(column, self.states[column.name], rule)
        return _labelled(column) if rule is None else _binned(column, rule, weights, classes)

    def notes_on_bins(self, variables: Sequence[Variable]) -> list[str]:
        binned = [v.name for v in variables if v.edges is not None and v.name not in self.bins]
        notes = [f"Cut {listed(binned)} into quantile bins; bins= sets others."] if binned else []
        first = variables[0]
        kinds = set(map(type, first.states)) if first.name == self.target else {str}
        most = binning.MOST_LABELS if float in kinds else MOST_WHOLE_CLASSES
        if kinds <= {int, float} and first.size > most and first.name not in self.states:
            notes.append(f"Took each number in {first.name!r} as a class; bins= makes ranges.")
        return notes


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
    request = Request.of(column_names(frame), target, features, weights, states, bins, default_bins)
    held = weights_column(frame, weights) if features is None and np.ndim(weights) else None
    if held not in (None, *request.named):
        request = replace(request, wanted=[name for name in request.wanted if name != held])
    columns, frequencies, totals, threads = request.read(frame)
    notes = request.notes_on_rows(totals)
    if weights is None:
        screening.check_not_frequencies(frame, request.named)
    kept, left_out = request.screened(
        lambda at: screening.reason_to_leave_out(columns[at], frequencies)
    )
    codes = np.empty((len(kept), totals.kept), np.int16)

    def encode_column(at: int) -> Variable:
        column = columns[kept[at]]
        classes = codes[0] if target is not None and at > 0 else None
        variable = request.variable(column, request.rule_for(column), frequencies, classes)
        write_codes(column, variable, codes[at])
        return variable

    # The first column goes alone, since bins by description length need the target's codes.
    variables = (encode_column(0), *threaded(encode_column, range(1, len(kept)), threads))
    notes += left_out + request.notes_on_bins(variables)
    return Encoded(Coded(variables, codes, frequencies), None if target is None else 0, (*notes,))


def write_codes(column: Column, variable: Variable, out: Codes) -> None:
    column.write_codes(codes_of_values(column, variable, strict=True), out)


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
