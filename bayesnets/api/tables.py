"""Filling in a `Table`: every cell is one row of evidence, and all are answered as a batch."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from bayesnets.answers.table import Table
from bayesnets.api.asking import Asker, product_index, report_sampling, share_of
from bayesnets.api.given import described, positions_of
from bayesnets.core.arrays import BLANK, Floats
from bayesnets.core.errors import InvalidInput, TooLarge
from bayesnets.core.labels import as_list, listed, printable
from bayesnets.core.model import JointModel
from bayesnets.core.notes import say
from bayesnets.inference.decision import decide
from bayesnets.inference.engine import Answers
from bayesnets.inference.evidence import Evidence, every_combination, nothing_known
from bayesnets.inference.support import prior_alone, rows_behind, support
from bayesnets.inference.weighting import SamplingEngine
from bayesnets.tabular.count import Coded
from bayesnets.tabular.frames import Data, as_frame, weights_of
from bayesnets.tabular.recode import recode
from bayesnets.tabular.screening import check_not_frequencies

MAX_TABLE_CELLS = 100_000


def make_table(
    asker: Asker,
    engine: Answers,
    event: Mapping[int, Floats],
    axes: tuple[Any, Any],
    given: Evidence,
    counted: Coded | None,
    level: float,
    max_memory: float,
) -> Table:
    model = asker.model
    rows, columns = (positions_of(model, as_list(() if x is None else x)) for x in axes)
    _check_apart(asker, [*event, *rows, *columns], [*rows, *columns, *given.columns, *given.soft])
    indexes = [_axis(asker, at) for at in (*rows, *columns)]
    if (count := math.prod(map(len, indexes))) > MAX_TABLE_CELLS:
        raise TooLarge(
            f"The table would have {count:,} cells, and the limit is {MAX_TABLE_CELLS:,}. "
            "Use fewer variables as rows and columns, or predict_proba on the rows that you need."
        )
    cells = given.across([*rows, *columns], every_combination([len(x) for x in indexes]))
    chance, decision = _answers(asker, engine, event, cells)
    if np.isnan(chance).all():
        asker.account_for_nan(engine, given)
    report_sampling(engine)

    accepted = {
        model.variables[at].name: tuple(asker.index(at)[marks > 0].tolist())
        for at, marks in event.items()
    }
    title = ", ".join(" or ".join(map(printable, states)) for states in accepted.values())
    index = product_index(indexes[: len(rows)]) if rows else pd.Index([title])
    header = product_index(indexes[len(rows) :]) if columns else pd.Index([title])

    def shaped(values: Any) -> Any:
        if values is None:
            return None
        return pd.DataFrame(np.reshape(values, (len(index), len(header))), index, header)

    lower = upper = None
    if asker.uncertainty is not None and not isinstance(engine, SamplingEngine):
        lower, upper = asker.bounds(event, cells, chance, level, max_memory)
    return Table(
        event=accepted,
        given=described(model, given),
        rows=tuple(model.variables[at].name for at in rows),
        columns=tuple(model.variables[at].name for at in columns),
        probability=shaped(chance),
        decision=shaped(decision),
        fallback=shaped(np.isnan(chance) | prior_alone(model, list(event), cells)),
        lower=shaped(lower),
        upper=shaped(upper),
        support=shaped(_support(asker, cells, counted)),
        level=level,
    )


def rows_to_count(asker: Asker, data: Data | None, weights: Any) -> Coded | None:
    """The frame given as `support_from`, over the model's variables, less what a fit leaves out."""
    if data is None:
        return None
    frame, variables = as_frame(data), asker.model.variables
    if weights is None:
        check_not_frequencies(frame, asker.model.names.labels)
    found = recode(frame, variables)
    say(*found.notes)
    rows = Coded(variables, found.filled_out(len(variables)), weights_of(frame, weights))
    target = asker.model.target
    return rows.take(rows.codes[target] != BLANK) if target in found.present else rows


def _check_apart(asker: Asker, *groups: Sequence[int]) -> None:
    for group in groups:
        if twice := {asker.model.variables[at].name for at in group if group.count(at) > 1}:
            raise InvalidInput(
                f"{listed(twice)} is used twice. A variable in the rows or the columns cannot also "
                "be in the other, in the event or in given=."
            )


def _axis(asker: Asker, at: int) -> pd.Index:
    variable = asker.model.variables[at]
    if isinstance(asker.model, JointModel) and variable.has_blank_state:
        return asker.index(at)[:-1].infer_objects()
    return asker.index(at)


def _answers(
    asker: Asker, engine: Answers, event: Mapping[int, Floats], cells: Evidence
) -> tuple[Floats, Any]:
    """The event's probability and the decision, which for NaN is that without evidence."""
    if len(event) == 1:
        (at,) = event
        posterior, labels = engine.posterior([at], cells), asker.index(at)
        chance, baseline = share_of(event, posterior), asker.baseline(engine, at)
    else:
        chance, before = (asker.chance(engine, event, x) for x in (cells, nothing_known()))
        posterior, labels = np.stack([1 - chance, chance], axis=1), pd.Index([False, True])
        baseline = np.nan_to_num(np.append(1 - before, before))
    posterior = np.where(np.isnan(posterior), baseline, posterior)
    return chance, labels.to_numpy()[decide(posterior, baseline)]


def _support(asker: Asker, cells: Evidence, counted: Coded | None) -> Any:
    rows = support(asker.model, cells)
    if rows is None and counted is not None:
        members = [*cells.columns, *cells.soft]
        if absent := [
            counted.variables[at].name for at in members if not (counted.codes[at] >= 0).any()
        ]:
            raise InvalidInput(f"support_from= has no values for {listed(absent)}. Add them.")
        rows = rows_behind(counted, cells)
    return rows if rows is None or (rows % 1).any() else rows.astype(np.int64)
