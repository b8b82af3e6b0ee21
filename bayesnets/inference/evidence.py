"""What is known, for one row or many."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from bayesnets.core.arrays import BLANK, Codes, Floats


class Evidence(NamedTuple):
    """A line of `codes` for each variable in `columns`; BLANK where a row does not know it.

    `soft` gives some variables a likelihood for each state, at most 1 and the same in every row.
    """

    columns: Sequence[int]
    codes: Codes
    soft: Mapping[int, Floats] = {}

    @property
    def rows(self) -> int:
        return self.codes.shape[1]

    def take(self, rows: Any) -> "Evidence":
        return Evidence(self.columns, self.codes.take(rows, axis=1), self.soft)

    def across(self, columns: Sequence[int], codes: Codes) -> "Evidence":
        """This one row, beside each of some rows about other variables."""
        known = np.repeat(self.codes, codes.shape[1], axis=1)
        return Evidence([*self.columns, *columns], np.vstack([known, codes]), self.soft)

    def and_also(self, event: Mapping[int, Floats]) -> "Evidence":
        """The same rows, in which each variable of the event is in a state marked 1."""
        soft, hard = dict(self.soft), {}
        for at, marks in event.items():
            if marks.sum() == 1 and at not in self.columns:
                hard[at] = marks.argmax()
            else:
                soft[at] = soft.get(at, 1.0) * marks
        lines = np.repeat(np.array(list(hard.values()), np.int16)[:, None], self.rows, axis=1)
        return Evidence([*self.columns, *hard], np.vstack([self.codes, lines]), soft)

    def likelihoods(self, sizes: Sequence[int]) -> dict[int, Floats]:
        """The first row's evidence, all of it as soft evidence."""
        found = dict(self.soft)
        for at, code in zip(self.columns, self.codes[:, 0].tolist(), strict=True):
            if code != BLANK:
                found[at] = found.get(at, 1.0) * np.eye(1, sizes[at], code)[0]
        return found


def nothing_known() -> Evidence:
    return Evidence((), np.empty((0, 1), np.int16))


def every_combination(sizes: Sequence[int]) -> Codes:
    """A row for each joint state, the last variable changing fastest."""
    return np.indices(sizes, np.int16).reshape(len(sizes), -1 if sizes else 1)
