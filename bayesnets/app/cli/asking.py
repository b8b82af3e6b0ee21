"""`compare`, `table` and `query`: questions to a saved network, or to one fitted on the spot."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

import pandas as pd
from cyclopts import Parameter

import bayesnets as bn
from bayesnets.answers.text import probability_text
from bayesnets.app.cli import words
from bayesnets.app.cli.options import (
    FITTING,
    READING,
    Fitting,
    Format,
    Given,
    MaybeOutput,
    Reading,
    Source,
    is_model,
    show,
)
from bayesnets.core.errors import InvalidInput
from bayesnets.core.limits import MAX_MEMORY
from bayesnets.core.notes import say
from bayesnets.inference.weighting import DEFAULT_SAMPLES


@Parameter(name="*", group="Answering")
@dataclass(frozen=True)
class Answering:
    """How to work out the answer.

    Args:
        engine: Ours, pgmpy's variable elimination, or an estimate from samples.
        max_memory: The exact engine's working space, in bytes.
        samples: How many the sampling engine draws.
        seed: For the sampling engine.
    """

    engine: Literal["exact", "pgmpy", "sampling"] = "exact"
    max_memory: float = MAX_MEMORY
    samples: int = DEFAULT_SAMPLES
    seed: int = 0


ANSWERING = Answering()


def compare(
    source: Source,
    /,
    *more: str,
    event: list[str],
    rows: list[str],
    columns: list[str] | None = None,
    given: Given = None,
    level: float = 0.95,
    output: MaybeOutput = None,
    format: Format = "text",
    fitting: Fitting = FITTING,
    reading: Reading = READING,
    answering: Answering = ANSWERING,
) -> None:
    """Put the empirical and the naive table side by side, or those of other models.

    Args:
        source: DATA, or a saved network.
        more: More saved networks.
        event: What to give the probability of, as NAME=STATE.
        rows: The variables down the side.
        columns: The variables along the top.
        level: Of the intervals.
        output: A picture of the tables: .png, .svg or .pdf.
    """
    held, evidence = words.pairs(event), words.pairs(given)
    models, support, axes = _models(
        [source, *more],
        [list(held), rows, columns, list(evidence)],
        fitting,
        reading,
        ["empirical", "naive"],
    )
    found = bn.compare(
        models, held, axes[1], axes[2], given=evidence, level=level, **support, **asdict(answering)
    )
    show(found, format, output)


def table(
    source: Source,
    /,
    *,
    event: list[str],
    rows: list[str],
    columns: list[str] | None = None,
    given: Given = None,
    level: float = 0.95,
    output: MaybeOutput = None,
    format: Format = "text",
    fitting: Fitting = FITTING,
    reading: Reading = READING,
    answering: Answering = ANSWERING,
) -> None:
    """Print a conditional probability table, with intervals and row counts.

    Args:
        source: DATA, which gets the full joint unless you choose, or a saved network.
        event: What to give the probability of, as NAME=STATE.
        rows: The variables down the side.
        columns: The variables along the top.
        level: Of the intervals.
        output: A picture of the table: .png, .svg or .pdf.
    """
    held, evidence = words.pairs(event), words.pairs(given)
    models, support, axes = _models(
        [source], [list(held), rows, columns, list(evidence)], fitting, reading, ["joint"]
    )
    found = _only(models).table(
        held, axes[1], axes[2], given=evidence, level=level, **support, **asdict(answering)
    )
    show(found, format, output)


def query(
    source: Source,
    /,
    *variables: str,
    given: Given = None,
    format: Format = "text",
    fitting: Fitting = FITTING,
    reading: Reading = READING,
    answering: Answering = ANSWERING,
) -> None:
    """Print a variable's distribution, or the joint one of several.

    Args:
        source: DATA, which gets the full joint unless you choose, or a saved network.
        variables: What to ask about, if not the target.
    """
    evidence, asked = words.pairs(given), list(variables) or words.names([fitting.target or ""])
    if not asked and not is_model(source):
        raise InvalidInput(f"Name the variable to ask about, as in: query {source} Outcome.")
    models, _, axes = _models([source], [asked, list(evidence)], fitting, reading, ["joint"])
    network = _only(models)
    asked = axes[0] or ([] if network.target is None else [network.target])
    answer = network.query(asked, evidence, **asdict(answering)).to_frame()
    show(answer.map(probability_text) if format in ("text", "markdown") else answer, format)


def _models(
    sources: Sequence[str],
    typed: Sequence[Sequence[str] | None],
    fitting: Fitting,
    reading: Reading,
    default: Sequence[str],
) -> tuple[dict[str, Any], dict[str, Any], list[list[Any]]]:
    """The networks by name, where to count their rows, and the `typed` lists of variables."""
    if all(map(is_model, sources)):
        fitting.refuse_for(sources[0])
        models = {source: reading.network(source) for source in sources}
        return models, {}, [words.names(each, models[sources[0]].states) for each in typed]
    if len(sources) > 1:
        raise InvalidInput("Give one table to fit the models to, or only saved networks.")
    data = reading.table(sources[0])
    axes = [words.names(each, data.columns) for each in typed]
    fitting = replace(fitting, target=fitting.target or axes[0][0])
    if not (fitting.structure or fitting.arcs or fitting.features):
        fitting = replace(fitting, features=_others(data, fitting, axes))
        if len(default) == 1:
            say("This is the full joint of the data; --structure chooses another model.")
    models = {name: fitting.fitted(x, data) for name, x in fitting.recipes(default).items()}
    return models, {"support_from": data, "weights": fitting.weights}, axes


def _others(data: pd.DataFrame, fitting: Fitting, axes: Sequence[Sequence[str]]) -> list[Any]:
    """The question's other columns. In the star and the full joint, the rest sum out unchanged."""
    from bayesnets.tabular.frames import column_names

    names = column_names(data)
    asked = dict.fromkeys(names.index(name) for axis in axes for name in axis)
    return [names.labels[at] for at in asked if at != names.index(fitting.target)]


def _only(models: dict[str, Any]) -> "bn.Network":
    first, *others = models.values()
    if others:
        raise InvalidInput("This command takes one structure. For several, use compare.")
    return first
