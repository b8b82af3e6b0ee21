"""Filling each row's blanks with their most probable joint state."""

from typing import Any

import numpy as np
import pandas as pd

from bayesnets.api.asking import Asker
from bayesnets.api.rows import coded, say_unanswered
from bayesnets.core.arrays import BLANK, Codes, Flags, Floats
from bayesnets.core.model import AnyModel, JointModel
from bayesnets.core.notes import counted, say
from bayesnets.inference.engine import Engine
from bayesnets.inference.evidence import Evidence
from bayesnets.tabular.count import members, row_groups
from bayesnets.tabular.recode import Recoded, Unknown

MOST_CELLS = 2**12  # in the joint of one row's blanks, for which the rest is summed out
BATCH = 2**22  # cells of such joints held at once


def impute(asker: Asker, engine: Engine, frame: pd.DataFrame, unknown: Unknown) -> pd.DataFrame:
    model = asker.model
    found = coded(model, frame, unknown)
    blanks = frame.iloc[:, found.columns].isna().to_numpy().T
    rows = np.flatnonzero(blanks.any(axis=0))
    evidence = Evidence(found.present, found.codes, _real_states(model, found)).take(rows)
    if len(found.present) == len(model.variables) and not found.notes:
        states = _best_of_all(engine, evidence)
    else:
        states = _best_with_others_summed_out(asker, engine, evidence, blanks[:, rows])
    failed = np.zeros(len(frame), np.bool_)
    failed[rows] = ((states == BLANK) & blanks[:, rows]).any(axis=0)
    say_unanswered(frame, failed, "keep their blanks")
    filled = frame.copy()
    for line, (at, position) in enumerate(zip(found.present, found.columns, strict=True)):
        due = blanks[line, rows] & ~failed[rows]
        if due.any():
            labels = asker.index(at)[states[line, due]].infer_objects()
            filled.isetitem(position, _filled(frame.iloc[:, position], rows[due], labels))
    return filled


def _real_states(model: AnyModel, found: Recoded) -> dict[int, Floats]:
    """Soft evidence that keeps a full joint from filling a blank with its "(blank)" state."""
    sparse = isinstance(model, JointModel)
    ruled_out = [at for at in found.present if sparse and model.variables[at].has_blank_state]
    return {at: np.append(np.ones(model.sizes[at] - 1), 0.0) for at in ruled_out}


def _best_of_all(engine: Engine, evidence: Evidence) -> Codes:
    """The evidence's variables in the most probable joint state of the whole network."""
    states, logs = engine.most_probable(evidence)
    return np.where(logs > -np.inf, states[list(evidence.columns)], np.int16(BLANK))


def _best_with_others_summed_out(
    asker: Asker, engine: Engine, evidence: Evidence, blanks: Flags
) -> Codes:
    """Absent columns and new labels are not to be guessed, so take the top of the blanks' joint.

    That joint multiplies with each blank, and in general there is no shorter way to its top.
    """
    states, sizes = evidence.codes.copy(), np.take(asker.model.sizes, evidence.columns)
    many = (np.log2(sizes) @ blanks > np.log2(MOST_CELLS) + 1e-9) & (blanks.sum(axis=0) > 1)
    if many.any():
        states[:, many] = _best_of_all(engine, evidence.take(np.flatnonzero(many)))
        say(
            f"In {counted(many.sum(), 'row')} with many blanks, absent columns and new labels were "
            "guessed along with the blanks, and not summed out."
        )
    few = np.flatnonzero(~many)
    examples, patterns = row_groups(blanks[:, few].astype(np.int16), np.full(len(blanks), 2))
    for example, group in zip(few[examples], members(patterns), strict=True):
        lines = np.flatnonzero(blanks[:, example])
        query = [evidence.columns[line] for line in lines.tolist()]
        for rows in np.array_split(few[group], len(group) * sizes[lines].prod() // BATCH + 1):
            joint = engine.posterior(query, evidence.take(rows))
            best = np.unravel_index(joint.argmax(axis=1), sizes[lines])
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
