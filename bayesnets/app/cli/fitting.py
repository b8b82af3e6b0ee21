"""`fit` and `predict`: from a table to a saved model, and from that to scored rows."""

from typing import Any, Literal

import pandas as pd

import bayesnets as bn
from bayesnets.app.cli.options import (
    FITTING,
    READING,
    Fitting,
    Format,
    MaybeOutput,
    Output,
    Reading,
    Source,
    show,
    wrote,
)
from bayesnets.tabular.write import write_table


def fit(
    data: Source, /, *, output: Output, fitting: Fitting = FITTING, reading: Reading = READING
) -> None:
    """Fit a network, a tree or a classifier, and save it.

    Args:
        data: The training rows. The structure is naive unless you choose.
        output: The model's file: .json, or for a network also .bif, .xml, .xdsl or .net.
    """
    recipe = fitting.recipe("naive", estimators=True)
    fitting.fitted(recipe, reading.table(data)).save(output)
    wrote(output)


def predict(
    model: str,
    data: Source,
    /,
    *,
    target: str | None = None,
    unknown: Literal["blank", "error"] = "blank",
    output: MaybeOutput = None,
    format: Format = "csv",
    reading: Reading = READING,
) -> None:
    """Write each row again, with its predicted label and each label's probability.

    Args:
        model: A saved network, tree or classifier.
        data: The rows to score.
        target: The variable to predict, if not the model's own target.
        unknown: What a label that the model has not seen counts as.
        output: A .csv, .tsv, .csv.gz or .parquet file, in place of standard output.
    """
    fitted, rows = reading.model(model), reading.table(data)
    scored = pd.concat([rows, _answers(fitted, rows, target, unknown)], axis=1)
    if output is None:
        show(scored, format)
    else:
        write_table(scored, output)
        wrote(output)


def _answers(model: Any, rows: pd.DataFrame, target: str | None, unknown: Any) -> pd.DataFrame:
    if isinstance(model, bn.Network):
        labels = model.predict(rows, target, unknown=unknown)
        chances = model.predict_proba(rows, target, unknown=unknown)
    else:
        labels = pd.Series(model.predict(rows), rows.index, name=model.target_)
        chances = pd.DataFrame(model.predict_proba(rows), rows.index, model.classes_)
    chances.columns = [f"P({labels.name}={state})" for state in chances.columns]
    return pd.concat([labels.rename(f"predicted {labels.name}"), chances], axis=1)
