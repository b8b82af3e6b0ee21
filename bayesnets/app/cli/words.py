"""What people type after a flag: lists of names, NAME=VALUE pairs, arcs, priors and bins."""

import re
from collections.abc import Callable, Collection, Sequence
from typing import Any

import bayesnets as bn
from bayesnets.core.errors import InvalidInput
from bayesnets.core.labels import NUMBER, listed
from bayesnets.core.priors import Prior

_NEXT_PAIR = re.compile(r",(?=[^,=<>]+=)")


def names(typed: Sequence[str] | None, known: Collection[Any] = ()) -> list[str]:
    """Names, repeated or with commas between. A `known` name may hold commas itself."""
    parts = ([word] if word in known else map(str.strip, word.split(",")) for word in typed or ())
    return [name for part in parts for name in part if name]


def pairs(typed: Sequence[str] | None) -> dict[str, Any]:
    """NAME=VALUE, repeated or with commas between. A name that comes twice gets a list.

    >>> pairs(["income=<=50K,age=(20, 30]", "age=>30"])
    {'income': '<=50K', 'age': ['(20, 30]', '>30']}
    """
    found: dict[str, list[str]] = {}
    for pair in (pair for word in typed or () for pair in _NEXT_PAIR.split(word)):
        name, _, value = pair.partition("=")
        if not name or not value:
            raise InvalidInput(f"Write {pair!r} as NAME=VALUE, such as Outcome=death.")
        found.setdefault(name.strip(), []).append(value)
    return {name: values if len(values) > 1 else values[0] for name, values in found.items()}


def arcs(typed: Sequence[str] | None) -> list[tuple[str, str]]:
    found = []
    for arc in names(typed):
        parent, _, child = map(str.strip, arc.partition("->"))
        if not parent or not child:
            raise InvalidInput(f"Write the arc {arc!r} as 'PARENT->CHILD', in quotes.")
        found.append((parent, child))
    return found


def prior(typed: str) -> Prior:
    """A prior's name, and its strength after a colon.

    >>> prior("Laplace:0.5")
    Laplace(alpha=0.5)
    """
    kinds: dict[str, Callable[..., Prior]] = {
        "bdeu": bn.BDeu,
        "laplace": bn.Laplace,
        "hierarchical": bn.Hierarchical,
        "none": bn.NoPrior,
    }
    name, _, strength = typed.casefold().partition(":")
    if name not in kinds or (strength and (name == "none" or not NUMBER.fullmatch(strength))):
        raise InvalidInput(f"The prior {typed!r} is not one of {listed(kinds)}, or like bdeu:10.")
    return kinds[name](*([float(strength)] if strength else []))


def bins(typed: Sequence[str] | None) -> dict[Any, Any]:
    """A count, edges or mdl by column. One edge needs a comma after it, or a decimal point.

    >>> bins(["Age=18,65", "Fare=4", "Height=mdl", "Weight=80,"])
    {'Age': [18.0, 65.0], 'Fare': 4, 'Height': 'mdl', 'Weight': [80.0]}
    """

    def rule(text: Any) -> Any:
        if isinstance(text, str) and text.isdecimal():
            return int(text)
        edges = names([text] if isinstance(text, str) else text)
        return [float(edge) for edge in edges] if all(map(NUMBER.fullmatch, edges)) else text

    return {name: rule(text) for name, text in pairs(typed).items()}
