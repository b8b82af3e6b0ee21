"""`audit`: whether dropping a protected column hides it."""

import bayesnets as bn
from bayesnets.app.cli import words
from bayesnets.app.cli.options import READING, Format, MaybeOutput, Reading, Source, is_model, show
from bayesnets.core.errors import InvalidInput


def audit(
    data: Source,
    /,
    *,
    protected: str,
    test: Source | None = None,
    folds: int | None = None,
    drops: int = 10,
    min_rows: int = 1,
    features: list[str] | None = None,
    weights: str | None = None,
    bins: list[str] | None = None,
    level: float = 0.95,
    seed: int = 0,
    output: MaybeOutput = None,
    format: Format = "text",
    reading: Reading = READING,
) -> None:
    """Say how well, and through what, the other columns reveal a protected one.

    Args:
        data: The rows to audit.
        protected: The column that should stay hidden.
        test: Rows to score on, in place of cross-validation.
        folds: Of cross-validation, which is the default, with five.
        drops: How many of the worst columns to drop, one after another.
        min_rows: Name no value with fewer rows than this.
        features: The columns to search, if not all.
        weights: A column that says how often each row occurred.
        bins: For a numeric column, a count, edges or mdl: Age=4 or Age=18,65.
        level: Of the intervals, and of a claim that there is a leak.
        seed: The same seed gives the same folds.
        output: A picture of the findings: .png, .svg or .pdf.
    """
    if is_model(data):
        raise InvalidInput(f"An audit needs a table, and {data} is a model. Give its rows.")
    found = bn.audit(
        reading.table(data),
        protected,
        words.names(features) or None,
        test=None if test is None else reading.table(test),
        folds=folds,
        drops=drops,
        min_rows=min_rows,
        weights=weights,
        bins=words.bins(bins),
        level=level,
        seed=seed,
    )
    show(found, format, output)
