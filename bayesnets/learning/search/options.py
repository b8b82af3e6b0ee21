"""The settings of a search, as the user gave them, checked as far as they can be without data."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Any

from bayesnets.core.checks import positive, share, whole_number
from bayesnets.core.errors import InvalidInput
from bayesnets.core.labels import Label, as_list, listed
from bayesnets.core.priors import BDeu
from bayesnets.learning.search.scores import as_score

METHODS = ("orderings", "hill-climbing", "chow-liu", "pc", "ges")
UNSUPPORTED = {
    "pc": ("max_parents", "time_limit"),
    "ges": ("required", "forbidden", "tiers", "max_parents", "time_limit"),
}


@dataclass(frozen=True)
class Options:
    """See `bn.learn_structure`."""

    method: str = METHODS[0]
    score: str | BDeu = "bic"
    required: tuple[tuple[Label, Label], ...] = ()
    forbidden: tuple[tuple[Label, Label], ...] = ()
    tiers: tuple[tuple[Label, ...], ...] = ()
    max_parents: int | None = None
    significance: float = 0.01
    time_limit: float | None = None
    seed: int | None = 0


def checked_options(**given: Any) -> Options:
    known = [field.name for field in fields(Options)]
    if unknown := [name for name in given if name not in known]:
        raise InvalidInput(f"A search has no option {unknown[0]!r}. It takes {listed(known)}.")
    for name in ("required", "forbidden"):
        given[name] = _arcs(given.get(name), name)
    given["tiers"] = _tiers(given.get("tiers"))
    options = Options(**given)
    method, k2 = options.method, as_score(options.score, 1).k2
    if method not in METHODS:
        raise InvalidInput(f"method= takes one of {listed(METHODS)}, not {method!r:.80}.")
    for name in ("max_parents", "seed"):
        if getattr(options, name) is not None:
            whole_number(name, getattr(options, name), 0)
    share("significance", options.significance)
    if options.time_limit is not None:
        positive("time_limit", options.time_limit, "It is in seconds.")
    for name in UNSUPPORTED.get(method, ()):
        if getattr(options, name) not in (None, ()):
            raise InvalidInput(
                f"The method {method!r} cannot honour {name}=. Drop it, or use the default method."
            )
    if k2 and method == "ges":
        raise InvalidInput(
            "The method 'ges' needs equivalent graphs to score the same, and under 'k2' they do "
            "not. Use 'bic', 'aic' or 'bdeu'."
        )
    return options


def _arcs(arcs: Any, what: str) -> tuple[tuple[Label, Label], ...]:
    given: list[Any] = as_list(() if arcs is None else getattr(arcs, "edges", arcs))
    if not all(isinstance(arc, tuple | list) and len(arc) == 2 for arc in given):
        raise InvalidInput(f"{what}= takes a list of (parent, child) arcs, not {arcs!r:.80}.")
    return tuple((parent, child) for parent, child in given)


def _tiers(tiers: Any) -> tuple[tuple[Label, ...], ...]:
    if tiers is None:
        return ()
    if not isinstance(tiers, Iterable) or isinstance(tiers, str | set | frozenset | dict):
        raise InvalidInput(f"tiers= takes lists of columns, earliest first, not {tiers!r:.80}.")
    return tuple(tuple(as_list(tier)) for tier in tiers)
