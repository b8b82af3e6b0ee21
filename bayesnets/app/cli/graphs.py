"""`learn`, `draw` and `convert`: finding a graph, seeing it, and taking it elsewhere."""

from typing import Any

import pandas as pd

import bayesnets as bn
from bayesnets.app.cli import words
from bayesnets.app.cli.options import (
    FITTING,
    READING,
    Fitting,
    Format,
    Given,
    MaybeOutput,
    Output,
    Reading,
    Source,
    is_model,
    show,
    wrote,
)
from bayesnets.core.errors import InvalidInput


def learn(
    data: Source,
    /,
    *,
    method: str = "orderings",
    score: str = "bic",
    required: list[str] | None = None,
    forbidden: list[str] | None = None,
    tier: list[str] | None = None,
    max_parents: int | None = None,
    time_limit: float | None = None,
    seed: int = 0,
    resamples: int | None = None,
    features: list[str] | None = None,
    weights: str | None = None,
    bins: list[str] | None = None,
    output: MaybeOutput = None,
    format: Format = "text",
    reading: Reading = READING,
) -> None:
    """Print the arcs of the graph that the data supports.

    Args:
        data: The rows to learn from.
        method: orderings, hill-climbing, chow-liu, pc or ges.
        score: bic, aic, bdeu or k2.
        required: Arcs that the graph must have, as 'A->B'.
        forbidden: Arcs that it must not have.
        tier: Columns, once for each tier from the earliest. No arc points to an earlier tier.
        max_parents: The most that a variable may have.
        time_limit: Seconds, after which the best graph so far is the answer.
        seed: The same seed gives the same graph.
        resamples: Print instead how often each arc is found in so many resamples of the rows.
        features: The columns to use, if not all.
        weights: A column that says how often each row occurred.
        bins: For a numeric column, a count or edges: Age=4 or Age=18,65.
        output: A picture (.svg, .png, .pdf, .dot), or the fitted network (.json, .bif, ...).
    """
    frame, arcs = reading.table(data), {"required": required, "forbidden": forbidden}
    coding: dict[str, Any] = {"weights": weights, "bins": words.bins(bins)}
    options: dict[str, Any] = {
        **{name: words.arcs(typed) for name, typed in arcs.items()},
        **{"method": method, "score": score, "max_parents": max_parents, "seed": seed},
        "tiers": [words.names([each], frame.columns) for each in tier or ()],
        "features": words.names(features, frame.columns) or None,
        "time_limit": time_limit,
    }
    saves = output is not None and is_model(output)
    if resamples is None:
        found: Any = bn.learn_structure(frame, **options, **coding)
        listing = pd.DataFrame(
            found.edges(data="reversible", default=False), columns=["parent", "child", "reversible"]
        )
    elif saves:
        raise InvalidInput("--resamples gives no one network to save. Draw it, or drop either.")
    else:
        found = listing = bn.arc_confidence(frame, resamples=resamples, **options, **coding)
    show(listing.set_index(["parent", "child"]), format)
    if output is not None:
        if saves:
            bn.fit(frame, found, **coding).save(output)
        else:
            bn.draw(found, output)
        wrote(output)


def draw(
    source: Source,
    /,
    *more: str,
    output: Output,
    given: Given = None,
    differences: bool = False,
    fitting: Fitting = FITTING,
    reading: Reading = READING,
) -> None:
    """Draw a model, or several side by side.

    Args:
        source: A saved model, or DATA to fit each structure to (naive unless you choose).
        more: More saved networks.
        output: The picture: .svg, .png, .pdf or .dot.
        differences: Mark where two graphs differ.
    """
    if is_model(source):
        fitting.refuse_for(source)
        models = {each: reading.model(each) for each in (source, *more)}
    elif more:
        raise InvalidInput("Give one table to fit the models to, or only saved networks.")
    else:
        data, recipes = reading.table(source), fitting.recipes(["naive"], estimators=True)
        models = {name: fitting.fitted(recipe, data) for name, recipe in recipes.items()}
    first, *others = models.values()
    evidence = words.pairs(given) or None
    if others or evidence or differences:
        bn.draw(models if others else first, output, given=evidence, differences=differences)
    else:
        first.draw(output)
    wrote(output)


def convert(source: str, destination: str, /, *, encoding: str | None = None) -> None:
    """Save a network in another format: .json, .bif, .xml, .xdsl or .net, each also .gz.

    Args:
        source: The network's file.
        destination: The new file, whose extension names the format.
        encoding: Of a file that is not UTF-8.
    """
    Reading(encoding=encoding).network(source).save(destination)
    wrote(destination)
