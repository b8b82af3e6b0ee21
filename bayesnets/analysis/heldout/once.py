"""A hundred folds need not say the same thing a hundred times."""

import functools
import re
from collections.abc import Callable
from typing import ParamSpec, TypeVar

from bayesnets.core.notes import held, say

P = ParamSpec("P")
R = TypeVar("R")


def says_once(function: Callable[P, R]) -> Callable[P, R]:
    """Of the notes that differ only in their numbers, the call issues the first."""

    @functools.wraps(function)
    def once(*args: P.args, **kwargs: P.kwargs) -> R:
        with held() as notes:
            result = function(*args, **kwargs)
        kinds: dict[str, str] = {}
        for note in notes:
            kinds.setdefault(re.sub(r"\b\d[\d,.]*", "", note), note)
        say(*kinds.values())
        return result

    return once
