"""`fit` and `predict`: from a table to a saved model, and from that to scored rows."""

import sys
from contextlib import AbstractContextManager, closing, nullcontext
from typing import Annotated, Any, Literal, TypeAlias

import pandas as pd
from cyclopts import Parameter

from bayesnets.app.cli.options import (
    FITTING,
    READING,
    Fitting,
    Format,
    MaybeOutput,
    Output,
    Reading,
    Source,
    is_data_set,
    show,
    wrote,
)
from bayesnets.app.cli.scoring import Scorer
from bayesnets.core.errors import InvalidInput
from bayesnets.core.notes import say
from bayesnets.tabular.cluster import connected
from bayesnets.tabular.frames import as_frame
from bayesnets.tabular.read import open_table
from bayesnets.tabular.split import opened
from bayesnets.tabular.write import write_table

Scheduler: TypeAlias = Annotated[
    str | None, Parameter(help="The address of a Dask scheduler, whose workers then do the work.")
]


def fit(
    data: Source,
    /,
    *,
    output: Output,
    scheduler: Scheduler = None,
    fitting: Fitting = FITTING,
    reading: Reading = READING,
) -> None:
    """Fit a network, a tree or a classifier, and save it. A network's rows need not fit in memory.

    Args:
        data: The training rows. The structure is naive unless you choose.
        output: The model's file: .json, or for a network also .bif, .xml, .xdsl or .net.
    """
    recipe = fitting.recipe("naive", estimators=True)
    in_memory = hasattr(recipe, "fit")
    if in_memory and scheduler is not None:
        raise InvalidInput("The structures tree and auto are fitted in memory. Drop --scheduler.")
    rows = reading.table(data) if in_memory or is_data_set(data) else data
    with (
        _client(scheduler) as client,
        opened(rows, fitting.weights, client, **reading.keywords()) as table,
    ):
        fitted = fitting.fitted(recipe, table)
    fitted.save(output)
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
    scheduler: Scheduler = None,
    reading: Reading = READING,
) -> None:
    """Write each row again, with its predicted label and each label's probability.

    Args:
        model: A saved network, tree or classifier.
        data: The rows to score. They need not fit in memory, unless printed in another format.
        target: The variable to predict, if not the model's own target.
        unknown: What a label that the model has not seen counts as.
        output: A .csv, .tsv, .csv.gz or .parquet file, in place of standard output.
    """
    scorer = Scorer.of(reading.model(model), target, unknown)
    printed, options = output in (None, "-"), reading.keywords()
    with _client(scheduler) as client:
        if is_data_set(data) or (printed and format != "csv"):
            rows = reading.table(data) if is_data_set(data) else data
            frame = as_frame(rows, scorer.variables, others=True, **options)
            scored = pd.concat(scorer.scored(iter([(frame, frame)]), len(frame), client, None))
            show(scored, format) if printed else write_table(scored, output)
        else:
            with open_table(data, variables=scorer.variables, **options) as source:
                say(*source.notes)
                doing = None if printed and sys.stdout.isatty() else "Predicting"
                chunks = scorer.scored(source.chunks_as_written(), source.rows, client, doing)
                with closing(chunks):
                    write_table(chunks, output, verbatim=True)
    if not printed:
        wrote(output)


def _client(scheduler: str | None) -> AbstractContextManager[Any]:
    return nullcontext() if scheduler is None else connected(scheduler)
