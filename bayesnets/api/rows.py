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
    say_unanswered(frame, np.isnan(answers[:, 0]), "get NaN and no label")
    return answers


def decisions(asker: Asker, engine: Engine, answers: Floats, target: int) -> Any:
    """The labels, in an array that keeps their type beside missing ones."""
    codes = decide(answers, asker.baseline(engine, target))
    labels = asker.index(target).array
    if codes.min(initial=0) == BLANK and labels.dtype.kind in "iub":
        labels = pd.array(labels.tolist())
    return labels.take(codes, allow_fill=True)


def sampled_frame(asker: Asker, states: Codes) -> pd.DataFrame:
    columns = {}
    for at, variable in enumerate(asker.model.variables):
        index, line = asker.index(at).rename(None), states[at]
        if isinstance(asker.model, JointModel) and variable.has_blank_state:
            index, line = index[:-1].infer_objects(), np.where(line == len(index) - 1, BLANK, line)
        columns[variable.name] = decode(line, pd.CategoricalDtype(index))
    return pd.DataFrame(columns, copy=False)


def say_unanswered(frame: pd.DataFrame, failed: Flags, fate: str) -> None:
    if failed.any():
        say(
            f"The network calls {counted(failed.sum(), 'row')} impossible or leaves them undefined "
            f"(the first is row {frame.index[failed.argmax()]}); they {fate}. "
            "With a prior, every row has an answer."
        )
