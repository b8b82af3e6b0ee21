"""Evidence and events as users write them, turned into codes."""

import math
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from bayesnets.core.arrays import Floats
from bayesnets.core.errors import InvalidInput
from bayesnets.core.labels import Label, listed, printable
from bayesnets.core.model import AnyModel
from bayesnets.core.variable import Variable
from bayesnets.inference.evidence import Evidence, nothing_known

Given: TypeAlias = Mapping[Any, Any] | pd.Series | None
Event: TypeAlias = Mapping[Any, Any]


def evidence_of(model: AnyModel, given: Given) -> Evidence:
    """A value is a state, a list of states, a mapping from state to likelihood, or a blank."""
    if given is None:
        return nothing_known()
    columns, codes = [], []
    soft: dict[int, Floats] = {}
    for name, value in _pairs(given, "given="):
        try:  # the usual case, at the speed of two look-ups
            at, code = model.codes_by_text[name][value]
        except (KeyError, TypeError):
            at = model.names.index(name)
            found = _read(model.variables[at], value)
            if found is None:
                continue
            if not isinstance(found, int):
                _check_once(model, [*soft, at])
                soft[at] = found
                continue
            code = found
        columns.append(at)
        codes.append(code)
    _check_once(model, [*columns, *soft])
    return Evidence(columns, np.array(codes, np.int16).reshape(-1, 1), soft)


def event_of(model: AnyModel, event: Event) -> dict[int, Floats]:
    """For each of the event's variables, 1 for the states in which it holds and 0 for the rest."""
    pairs = list(_pairs(event, "The event"))
    if not pairs:
        raise InvalidInput("The event is empty. Name a variable and a state.")
    positions = positions_of(model, [name for name, _ in pairs])
    return {at: _marks(model.variables[at], x) for at, (_, x) in zip(positions, pairs, strict=True)}


def positions_of(model: AnyModel, names: Iterable[Label]) -> list[int]:
    positions = [model.names.index(name) for name in names]
    _check_once(model, positions)
    return positions


def described(model: AnyModel, evidence: Evidence) -> dict[Label, str]:
    """One row of evidence in words, by variable."""
    words = {}
    for at, likelihoods in evidence.likelihoods(model.sizes).items():
        variable = model.variables[at]
        pairs = [(printable(x), p) for x, p in zip(variable.states, likelihoods, strict=True)]
        if set(likelihoods) <= {0, 1}:
            words[variable.name] = " or ".join(state for state, p in pairs if p) or "no state"
        else:
            words[variable.name] = f"({', '.join(f'{state}: {p:.3g}' for state, p in pairs)})"
    return words


def _pairs(mapping: Any, what: str) -> Iterable[tuple[Any, Any]]:
    if not hasattr(mapping, "items") or isinstance(mapping, pd.DataFrame):
        remedy = " For many rows, use predict_proba." * isinstance(mapping, pd.DataFrame)
        raise InvalidInput(
            f"{what} must map variables to states, as in {{'Outcome': 'death'}}, not be a "
            f"{type(mapping).__name__}.{remedy}"
        )
    return mapping.items()


def _check_once(model: AnyModel, positions: list[int]) -> None:
    if len(set(positions)) < len(positions):
        twice = next(at for at in positions if positions.count(at) > 1)
        raise InvalidInput(f"{model.variables[twice].name!r} is named twice. Name it once.")


def _read(variable: Variable, value: Any) -> int | Floats | None:
    if hasattr(value, "items"):
        return _likelihoods(variable, value)
    if _is_several(variable, value):
        return _marks(variable, value)
    return None if pd.isna(value) is True else variable.code(value)


def _is_several(variable: Variable, value: Any) -> bool:
    if isinstance(value, tuple):  # which may be a label itself, or be meant as a range
        ends = variable.edges is not None and len(value) == 2 and isinstance(value[0], Real)
        return not ends and value not in variable.states
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


def _marks(variable: Variable, value: Any) -> Floats:
    marks = np.zeros(variable.size)
    marks[[variable.code(x) for x in (value if _is_several(variable, value) else [value])]] = 1
    return marks


def _likelihoods(variable: Variable, by_state: Any) -> Floats:
    by_code = {variable.code(state): number for state, number in by_state.items()}
    numbers = [by_code.get(code) for code in range(variable.size)]
    if len(by_state) != variable.size or not all(
        isinstance(x, Real) and 0 <= float(x) < math.inf for x in numbers
    ):
        raise InvalidInput(
            f"Soft evidence on {variable.name!r} needs one likelihood, a number from 0 up, for "
            f"each of {listed(variable.states)}."
        )
    likelihoods = np.array(numbers, np.float64)
    return likelihoods / max(1.0, likelihoods.max())
