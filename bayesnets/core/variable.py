"""A variable: a name, its states in order, and its bin edges if it stands for a number."""

import bisect
import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from numbers import Real
from typing import Any

from bayesnets.core.errors import InvalidInput, TooLarge, UnknownLabel
from bayesnets.core.labels import NUMBER, Label, Matcher, listed, plain
from bayesnets.core.limits import MAX_STATES

BLANK_STATE = "(blank)"  # the last state of a full joint's feature that has blanks


@dataclass(frozen=True)
class Variable:
    """With `edges`, state i holds the numbers above edge i - 1, up to and including edge i."""

    name: Label
    states: tuple[Label, ...]
    edges: tuple[float, ...] | None = None

    def __post_init__(self) -> None:
        if not self.states:
            raise InvalidInput(f"{self.name!r} has no states. Give it at least one.")
        check_state_count(self.name, len(self.states))
        _ = self._matcher  # refuses a state that occurs twice

    @classmethod
    def binned(cls, name: Label, edges: Sequence[float]) -> "Variable":
        """A numeric variable cut at the edges.

        >>> Variable.binned("Age", [18, 64.5]).states
        ('<=18', '(18, 64.5]', '>64.5')
        """
        cuts = tuple(float(edge) for edge in edges)
        if not all(map(math.isfinite, cuts)) or any(a >= b for a, b in itertools.pairwise(cuts)):
            raise InvalidInput(f"The bin edges of {name!r} must be finite and rising, not {cuts}.")
        if not cuts:
            return cls(name, ("any",), cuts)
        texts = [repr(cut).removesuffix(".0") for cut in cuts]
        middle = (f"({low}, {high}]" for low, high in itertools.pairwise(texts))
        return cls(name, (f"<={texts[0]}", *middle, f">{texts[-1]}"), cuts)

    @property
    def size(self) -> int:
        return len(self.states)

    @property
    def has_blank_state(self) -> bool:
        return self.states[-1] == BLANK_STATE

    @cached_property
    def _matcher(self) -> Matcher:
        return Matcher(self.states, "state", repr(self.name))

    @cached_property
    def _ranges(self) -> list[tuple[int, Any]]:
        """The states that are pandas intervals of numbers, as from `pd.cut`, with their codes."""
        return [x for x in enumerate(self.states) if isinstance(getattr(x[1], "left", None), Real)]

    def find(self, value: Any) -> int | None:
        """The code of the state that the value spells or falls in, or None."""
        if self.edges is not None or self._ranges:
            number = plain(value)
            if isinstance(number, str) and NUMBER.fullmatch(number.strip()):
                number = float(number)
            if isinstance(number, Real | Decimal) and not math.isnan(number := float(number)):
                if self.edges is not None:
                    return bisect.bisect_left(self.edges, number)
                if len(inside := [code for code, x in self._ranges if number in x]) == 1:
                    return inside[0]
        return self._matcher.find(value)

    def code(self, value: Any) -> int:
        """As `find`, but an unknown value is an error."""
        found = self.find(value)
        if found is None and self.edges is not None:
            raise UnknownLabel(
                f"{value!r} is neither a number nor a bin of {self.name!r}. For a range, list its "
                f"bins among {listed(self.states)}, or fit again with its ends in bins=."
            )
        return self._matcher.index(value) if found is None else found


def check_state_count(name: Label, count: int) -> None:
    if count > MAX_STATES:
        raise TooLarge(
            f"{name!r} has {count:,} states, and the limit is {MAX_STATES:,}. "
            "Group its values, bin it with bins=, or leave it out."
        )
