"""`split` and `evaluate`: how well models do on rows that they never saw."""

from pathlib import Path

import bayesnets as bn
from bayesnets.app.cli.options import (
    FITTING,
    READING,
    Fitting,
    Format,
    MaybeOutput,
    Reading,
    Source,
    is_model,
    show,
    wrote,
)
from bayesnets.core.errors import InvalidInput
from bayesnets.core.files import replacing
from bayesnets.core.notes import counted


def split(
    data: Source,
    /,
    *,
    train: str,
    test: str,
    holdout: float = 0.2,
    target: str | None = None,
    weights: str | None = None,
    seed: int = 0,
    reading: Reading = READING,
) -> None:
    """Share a table's rows at random between a training file and a test file.

    Args:
        data: The rows to share out.
        train: Where the training rows go.
        test: Where the test rows go.
        holdout: The test file's share.
        target: A column whose classes each file gets its share of.
        weights: A column that says how often each row occurred.
        seed: The same seed gives the same split.
    """
    from bayesnets.analysis.heldout.splits import split_table
    from bayesnets.tabular.write import write_table

    if len({Path(path).resolve() for path in (data, train, test)}) < 3:
        raise InvalidInput("The data, --train and --test must be three different files.")
    parts = split_table(reading.table(data), holdout, target=target, weights=weights, seed=seed)
    with replacing(train) as first, replacing(test) as second:  # both, or neither
        write_table(parts[0], first)
        write_table(parts[1], second)
    wrote(
        *(f"{counted(len(x), 'row')} to {to}" for x, to in zip(parts, (train, test), strict=True))
    )


def evaluate(
    source: Source,
    /,
    *,
    test: Source | None = None,
    folds: int | None = None,
    holdout: float | None = None,
    repeats: int | None = None,
    level: float = 0.95,
    seed: int = 0,
    output: MaybeOutput = None,
    format: Format = "text",
    fitting: Fitting = FITTING,
    reading: Reading = READING,
) -> None:
    """Score models on held-out rows, beside a coin flip and the majority rule.

    Args:
        source: DATA, on which naive and joint are tried unless you choose, or a saved model.
        test: Rows to score on. A saved model needs them, and is scored as it is.
        folds: Of cross-validation, which is the default, with ten.
        holdout: A share to hold out at random, in place of folds.
        repeats: How often to repeat the folds or the hold-out.
        level: Of the intervals.
        seed: The same seed gives the same splits.
        output: A picture of the scores: .png, .svg or .pdf.
    """
    if is_model(source):
        fitting.refuse_for(source)
        if test is None:
            raise InvalidInput(f"{source} is fitted already. Give rows to score it on with --test.")
        model = reading.model(source)
        variables = model.model.variables if isinstance(model, bn.Network) else model.variables_
        models, data, rows = {Path(source).stem: model}, None, reading.table(test, variables)
    else:
        models, data = fitting.recipes(["naive", "joint"], estimators=True), reading.table(source)
        rows = None if test is None else reading.table(test)
    found = bn.evaluate(
        models,
        data,
        fitting.target,
        test=rows,
        folds=folds,
        holdout=holdout,
        repeats=repeats,
        level=level,
        seed=seed,
        **fitting.keywords(),
    )
    show(found, format, output)
