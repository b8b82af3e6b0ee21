"""New rows become the codes of variables that a model already has, and codes become labels."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from bayesnets.core.arrays import BLANK, Codes, Ints
from bayesnets.core.compiled import thread_count, threaded
from bayesnets.core.errors import InvalidInput
from bayesnets.core.labels import Label, Matcher, listed
from bayesnets.core.notes import counted
from bayesnets.core.variable import Variable
from bayesnets.tabular.column import Column, column_of

Unknown: TypeAlias = Literal["blank", "error"]


@dataclass(frozen=True, eq=False)
class Recoded:
    """A line of codes for each variable in `present`, from the frame's columns at `columns`."""

    present: list[int]
    columns: list[int]
    codes: Codes
    notes: tuple[str, ...]

    def filled_out(self, variables: int) -> Codes:
        """A line for every variable, blank where the frame has no such column."""
        codes = np.full((variables, self.codes.shape[1]), BLANK, np.int16)
        codes[self.present] = self.codes
        return codes


def recode(
    frame: pd.DataFrame,
    variables: Sequence[Variable],
    names: Matcher | None = None,
    *,
    skip: Collection[int] = (),
    unknown: Unknown = "blank",
) -> Recoded:
    """Extra columns, and the variables in `skip`, are ignored. A new label counts as a blank.

    A caller that has a matcher for the variables' `names` saves making one.
    """
    if unknown not in ("blank", "error"):
        raise InvalidInput(f"unknown= must be 'blank' or 'error', not {unknown!r}.")
    names = names or Matcher([variable.name for variable in variables], "variable", "the model")
    found = _find_columns(frame, names)
    present = [at for at in found if at not in skip]
    if not present and len(variables) > len(skip):
        wanted = (variable.name for at, variable in enumerate(variables) if at not in skip)
        raise InvalidInput(
            f"The data shares no column with the model. It has {listed(frame.columns)}; "
            f"give it some of {listed(wanted)}."
        )
    headers = frame.columns
    series = [frame[headers[found[at]]] for at in present]
    codes = np.empty((len(present), len(frame)), np.int16)

    def recode_column(line: int) -> str | None:
        variable = variables[present[line]]
        column = column_of(variable.name, series[line])
        code_of_value = codes_of_values(column, variable, strict=unknown == "error")
        column.write_codes(code_of_value, codes[line])
        return _new_labels(column, code_of_value)

    new = threaded(recode_column, range(len(present)), thread_count(conversion_work(series)))
    notes = (f"Took new labels as blanks: {'; '.join(filter(None, new))}.",) if any(new) else ()
    return Recoded(present, [found[at] for at in present], codes, notes)


def codes_of_values(column: Column, variable: Variable, *, strict: bool) -> Ints:
    """The code of each distinct value. One that is no state is BLANK, or if `strict` an error."""
    if variable.edges is not None and column.values.dtype.kind in "iuf":
        return np.searchsorted(variable.edges, column.values.to_numpy(np.float64))
    found = [variable.find(label) for label in column.labels]
    if strict and None in found:
        for at in np.flatnonzero(column.frequencies(None)).tolist():  # unused levels do no harm
            variable.code(column.labels[at])
    return np.array([BLANK if code is None else code for code in found], dtype=np.int64)


def conversion_work(columns: Iterable[pd.Series]) -> float:
    """Nanoseconds, roughly, that threads could share. Python objects hold the interpreter lock."""
    cheap = (pd.CategoricalDtype, np.dtypes.ObjectDType)
    return sum(len(c) for c in columns if len(c) > 20_000 and not isinstance(c.dtype, cheap))


def state_index(variable: Variable) -> pd.Index:
    """The states as a pandas index, each keeping its type."""
    kinds = set(map(type, variable.states))
    dtype = None if len(kinds) == 1 else object
    return pd.Index(list(variable.states), dtype=dtype, name=variable.name, tupleize_cols=False)


def decode(codes: Any, dtype: pd.CategoricalDtype) -> pd.Categorical:
    """Codes as labels, with BLANK as a missing value."""
    return pd.Categorical.from_codes(codes, dtype=dtype, validate=False)


def _find_columns(frame: pd.DataFrame, names: Matcher) -> dict[int, int]:
    """The position of each variable's column. An exact name wins over another spelling."""
    headers: list[Label] = frame.columns.tolist()
    candidates: dict[int, list[int]] = {}
    for position, header in enumerate(headers):
        if (at := names.find(header)) is not None:
            candidates.setdefault(at, []).append(position)
    found = {}
    for at, positions in sorted(candidates.items()):
        best = [p for p in positions if headers[p] == names.labels[at]] or positions
        if len(best) > 1:
            raise InvalidInput(
                f"The columns {listed(headers[p] for p in best)} all name the variable "
                f"{names.labels[at]!r}. Keep one of them."
            )
        found[at] = best[0]
    return found


def _new_labels(column: Column, code_of_value: Ints) -> str | None:
    new = np.flatnonzero(code_of_value == BLANK)
    if not len(new):
        return None
    frequencies = column.frequencies(None)
    new = new[frequencies[new] > 0]
    if not len(new):
        return None
    labels = listed((column.labels[at] for at in new.tolist()), most=5)
    return f"{labels} in {column.name!r} ({counted(frequencies[new].sum(), 'row')})"
