"""Coded rows in one part or many, and what learning asks of them."""

import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from bayesnets.core.arrays import BLANK, Floats
from bayesnets.core.errors import TooLarge
from bayesnets.core.variable import Variable
from bayesnets.tabular.count import Coded, distinct, frequencies
from bayesnets.tabular.packing import count_packed
from bayesnets.tabular.parts import Parts, Sequential

MAX_JOINT_CELLS = 2**27  # distinct rows times variables


@dataclass(frozen=True, eq=False)
class Rows:
    """`sample` gives rows that fit in memory, and says what they are if they are not all."""

    variables: tuple[Variable, ...]
    total: float
    parts: Parts[Coded]
    has_blanks: Callable[[int], bool]
    sample: Callable[[], tuple[Coded, str | None]]
    counted: Mapping[tuple[int, ...], Floats] = field(default_factory=dict)

    @classmethod
    def of(cls, data: "Coded | Rows") -> "Rows":
        if isinstance(data, Rows):
            return data
        return cls(
            data.variables,
            data.total,
            Sequential.of([data]),
            lambda at: data.codes[at].min(initial=0) == BLANK,
            lambda: (data, None),
        )

    def count_each(self, families: Sequence[tuple[int, ...]]) -> list[Floats]:
        """A table for each list of variables, from one pass unless all are `counted` already."""
        found = dict(self.counted)
        if due := [family for family in families if family not in found]:
            tables = self.parts.map(partial(count_packed, families=due)).merged(added, "Counting")
            found.update(zip(due, tables, strict=True))
        return [found[family] for family in families]

    def distinct(self) -> Coded:
        """Each kind of row, weighted by how often it occurs. Some may be listed more than once."""
        return joined(self.parts.map(_kinds).merged(_pooled, "Counting"))


def added(first: Sequence[Floats], second: Sequence[Floats]) -> list[Floats]:
    return list(map(operator.add, first, second))


def joined(parts: Sequence[Coded]) -> Coded:
    if len(parts) == 1:
        return parts[0]
    codes = np.hstack([part.codes for part in parts])
    if all(part.weights is None for part in parts):
        return Coded(parts[0].variables, codes)
    return Coded(parts[0].variables, codes, np.hstack([frequencies(part) for part in parts]))


def check_joint_size(kinds: Coded) -> None:
    if kinds.codes.size > MAX_JOINT_CELLS:
        width = len(kinds.variables)
        raise TooLarge(
            f"The full joint would have at least {kinds.rows:,} distinct rows, and the limit for "
            f"{width} variables is {MAX_JOINT_CELLS // width:,}. Name fewer in features=, or use "
            "a sparse graph such as bn.tan."
        )


def _kinds(data: Coded) -> list[Coded]:
    kinds = distinct(data)
    check_joint_size(kinds)
    return [kinds]


def _pooled(first: list[Coded], second: list[Coded]) -> list[Coded]:
    """Repeats are removed only when the rows have doubled, so that few rows are sorted often."""
    runs = first + second
    cells = sum(run.codes.size for run in runs)
    due = cells >= min(2 * runs[0].codes.size, 1.25 * MAX_JOINT_CELLS)
    return _kinds(joined(runs)) if due else runs
