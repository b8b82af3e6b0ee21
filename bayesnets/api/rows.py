"""Answers for every row of a frame, and frames of sampled rows."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from bayesnets.api.asking import Asker
from bayesnets.core.arrays import BLANK, Codes, Flags, Floats
from bayesnets.core.errors import InvalidInput
from bayesnets.core.labels import Label, listed
from bayesnets.core.model import AnyModel, JointModel
from bayesnets.core.notes import counted, say
from bayesnets.inference.decision import decide
from bayesnets.inference.engine import Engine
from bayesnets.inference.evidence import Evidence
from bayesnets.tabular.count import row_groups
from bayesnets.tabular.recode import Recoded, Unknown, decode, recode


def target_of(model: AnyModel, target: Label | None) -> int:
    if target is not None:
        return model.names.index(target)
    if model.target is None:
        raise InvalidInput(
            f"This network has no target of its own. Pass target=, one of "
            f"{listed(model.names.labels)}."
        )
    return model.target


def coded(
    model: AnyModel, frame: pd.DataFrame, unknown: Unknown, skip: Collection[int] = ()
) -> Recoded:
    found = recode(frame, model.variables, model.names, skip=skip, unknown=unknown)
    say(*found.notes)
    return found


def posteriors(
    model: AnyModel, engine: Engine, frame: pd.DataFrame, target: int, unknown: Unknown
) -> Floats:
    found = coded(model, frame, unknown, [target])
    answers = engine.posterior([target], Evidence(found.present, found.codes))
    _say_unanswered(frame, np.isnan(answers[:, 0]), "get NaN and no label")
    return answers


def decisions(asker: Asker, engine: Engine, answers: Floats, target: int) -> Any:
    """The labels, in an array that keeps their type beside missing ones."""
    codes = decide(answers, asker.baseline(engine, target))
    labels = asker.index(target).array
    if codes.min(initial=0) == BLANK and labels.dtype.kind in "iub":
        labels = pd.array(labels.tolist())
    return labels.take(codes, allow_fill=True)


def impute(asker: Asker, engine: Engine, frame: pd.DataFrame, unknown: Unknown) -> pd.DataFrame:
    model = asker.model
    found = coded(model, frame, unknown)
    blanks = frame.iloc[:, found.columns].isna().to_numpy().T
    rows = np.flatnonzero(blanks.any(axis=0))
    evidence = Evidence(found.present, found.codes, _real_states(model, found)).take(rows)
    if len(found.present) == len(model.variables) and not found.notes:
        states, logs = engine.most_probable(evidence)
        states[:, ~(logs > -np.inf)] = BLANK
    else:
        states = _best_with_others_summed_out(asker, engine, evidence, blanks[:, rows])
    failed = np.zeros(len(frame), np.bool_)
    failed[rows] = ((states == BLANK) & blanks[:, rows]).any(axis=0)
    _say_unanswered(frame, failed, "keep their blanks")
    filled = frame.copy()
    for line, (at, position) in enumerate(zip(found.present, found.columns, strict=True)):
        due = blanks[line, rows] & ~failed[rows]
        if due.any():
            labels = asker.index(at)[states[line, due]].infer_objects()
            filled.isetitem(position, _filled(frame.iloc[:, position], rows[due], labels))
    return filled


def sampled_frame(asker: Asker, states: Codes) -> pd.DataFrame:
    columns = {}
    for at, variable in enumerate(asker.model.variables):
        index, line = asker.index(at).rename(None), states[at]
        if isinstance(asker.model, JointModel) and variable.has_blank_state:
            index, line = index[:-1].infer_objects(), np.where(line == len(index) - 1, BLANK, line)
        columns[variable.name] = decode(line, pd.CategoricalDtype(index))
    return pd.DataFrame(columns, copy=False)


def _say_unanswered(frame: pd.DataFrame, failed: Flags, fate: str) -> None:
    if failed.any():
        say(
            f"The network calls {counted(failed.sum(), 'row')} impossible or leaves them undefined "
            f"(the first is row {frame.index[failed.argmax()]}); they {fate}. "
            "With a prior, every row has an answer."
        )


def _real_states(model: AnyModel, found: Recoded) -> dict[int, Floats]:
    """Soft evidence that keeps a full joint from filling a blank with its "(blank)" state."""
    sparse = isinstance(model, JointModel)
    ruled_out = [at for at in found.present if sparse and model.variables[at].has_blank_state]
    return {at: np.append(np.ones(model.sizes[at] - 1), 0.0) for at in ruled_out}


def _best_with_others_summed_out(
    asker: Asker, engine: Engine, evidence: Evidence, blanks: Flags
) -> Codes:
    """Absent columns and new labels are not to be guessed, so take the top of the blanks' joint."""
    states = evidence.codes.copy()
    examples, patterns = row_groups(blanks.astype(np.int16), np.full(len(blanks), 2))
    for pattern, example in enumerate(examples):
        rows, lines = np.flatnonzero(patterns == pattern), np.flatnonzero(blanks[:, example])
        query = [evidence.columns[line] for line in lines.tolist()]
        joint = asker.posterior(engine, query, evidence.take(rows))
        best = np.unravel_index(joint.argmax(axis=1), [asker.model.sizes[at] for at in query])
        states[np.ix_(lines, rows)] = np.where(np.isnan(joint[:, 0]), BLANK, best)
    return states


def _filled(column: pd.Series, rows: Any, labels: pd.Index) -> pd.Series:
    """Keeps the column's type if that can hold the labels; a bin's label needs an object column."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        column = column.cat.add_categories(labels.unique().difference(column.cat.categories))
    elif {column.dtype.kind, labels.dtype.kind} <= set("iuf"):
        if column.dtype.kind == "f":
            labels = labels.astype(column.dtype)
        elif (labels.to_numpy().astype(column.dtype.numpy_dtype) != labels).any():
            column = column.astype("Float64" if labels.dtype.kind == "f" else "Int64")
    elif column.dtype != labels.dtype:
        column = column.astype(object)
    column = column.copy()
    column.iloc[rows] = labels.to_numpy()
    return column
