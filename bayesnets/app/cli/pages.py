"""`report` and `explore`: a page to share, and a page to click."""

from pathlib import Path
from typing import Any

import bayesnets as bn
from bayesnets.app.cli import words
from bayesnets.app.cli.options import (
    FITTING,
    READING,
    Fitting,
    Output,
    Reading,
    Source,
    is_model,
    wrote,
)
from bayesnets.core.errors import InvalidInput
from bayesnets.core.limits import MAX_MEMORY


def report(
    data: Source,
    /,
    *,
    output: Output = "report.html",
    state: str | None = None,
    protected: str | None = None,
    min_rows: int = 5,
    title: str | None = None,
    seed: int = 0,
    fitting: Fitting = FITTING,
    reading: Reading = READING,
) -> None:
    """Write one HTML file on how well the --target can be predicted, and with which model.

    Args:
        data: The rows to learn from.
        output: Where the report goes.
        state: The target's state whose probability the tables show.
        protected: A column to audit: how well do the others reveal it?
        min_rows: Hide labels and table cells with fewer rows than this; 1 shows them all.
        title: The report's heading.
        seed: The same seed gives the same report.
    """
    if fitting.target is None or is_model(data):
        raise InvalidInput("A report needs a table, and --target, the column to predict.")
    if fitting.structure or fitting.arcs:
        raise InvalidInput("A report compares three structures of its own. Drop yours.")
    made = bn.report(
        reading.table(data),
        fitting.target,
        output,
        features=words.names(fitting.features) or None,
        state=state,
        protected=protected,
        min_rows=min_rows,
        title=title,
        seed=seed,
        **fitting.keywords(),
    )
    print(made.verdict)
    wrote(output)


def explore(
    source: Source,
    /,
    *others: str,
    port: int = 0,
    no_browser: bool = False,
    max_memory: float = MAX_MEMORY,
    fitting: Fitting = FITTING,
    reading: Reading = READING,
) -> None:
    """Open a local page on which a click sets evidence, and every belief moves.

    Args:
        source: A saved network, or DATA: with --target, naive and joint stand side by side.
        others: More saved networks, to stand beside the first.
        port: On 127.0.0.1; 0 takes any that is free.
        no_browser: Only print the address.
        max_memory: Bytes of working space for an answer.
    """
    sources, shown = [source, *others], None
    options: dict[str, Any] = {"port": port, "max_memory": max_memory}
    if all(map(is_model, sources)):
        fitting.refuse_for(source)
        names = [Path(path.removesuffix(".gz")).stem for path in sources]
        names = names if len(set(names)) == len(names) else sources
        shown = {name: reading.network(path) for name, path in zip(names, sources, strict=True)}
    elif others:
        raise InvalidInput("Give one table, or any number of saved networks.")
    elif recipes := fitting.recipes([]):
        data = reading.table(source)
        shown = {name: fitting.fitted(recipe, data) for name, recipe in recipes.items()}
    else:
        shown = reading.table(source)
        options |= {"features": words.names(fitting.features) or None, **fitting.keywords()}
    bn.explore(shown, fitting.target, open_browser=not no_browser, wait=True, **options)
