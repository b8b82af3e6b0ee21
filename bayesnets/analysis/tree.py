"""A decision tree, as a rival to the networks that is just as easy to read."""

import math
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from bayesnets.analysis.estimator import Estimator
from bayesnets.answers.tree import TreeView
from bayesnets.core.arrays import Codes, Floats
from bayesnets.core.checks import whole_number
from bayesnets.core.errors import InvalidInput
from bayesnets.core.files import PathLike
from bayesnets.core.labels import Label
from bayesnets.learning.tree import LEAF, Tree, class_probabilities, grow, pruned
from bayesnets.tabular.count import Coded

if TYPE_CHECKING:
    from bayesnets.answers.drawing import Drawing


class DecisionTree(Estimator):
    """ID3: each node splits on the feature that gains most, with a branch for each of its states.

    A node stays a leaf at `max_depth`, with fewer than `min_rows` rows, or if it would gain less
    than `min_gain` bits. `prune` then cuts the branches that are unlikely to hold up. `smoothing`
    adds so many imaginary rows to each node, shared out as in its parent, so that no leaf is sure.

    >>> print(bn.DecisionTree().fit(bn.datasets.play_tennis(), "PlayTennis"))
    PlayTennis (14 rows)
    |-- Outlook = Sunny
    |   |-- Humidity = High: No (3 of 3)
    |   `-- Humidity = Normal: Yes (2 of 2)
    |-- Outlook = Overcast: Yes (4 of 4)
    `-- Outlook = Rain
        |-- Wind = Strong: No (2 of 2)
        `-- Wind = Weak: Yes (3 of 3)
    """

    kind = "tree"

    def __init__(
        self,
        max_depth: int | None = None,
        *,
        min_rows: int = 2,
        min_gain: float = 0.0,
        prune: bool = False,
        smoothing: float = 0.0,
        features: Iterable[Label] | None = None,
        bins: Mapping[Label, Any] | None = None,
    ) -> None:
        self.max_depth, self.min_rows, self.min_gain = max_depth, min_rows, min_gain
        self.prune, self.smoothing, self.features, self.bins = prune, smoothing, features, bins

    @property
    def nodes_(self) -> pd.DataFrame:
        """A row for each node, root first: its path, rows, entropy, decision, split and gain."""
        return self._view().nodes()

    @property
    def gains_(self) -> pd.DataFrame:
        """For each node that splits, by path, each feature's gain; NaN if it was no candidate."""
        return self._view().gains()

    def to_text(self, max_depth: int | None = None, *, gains: bool = False) -> str:
        """The whole tree, or its top. With `gains`, each split's entropy and its candidates."""
        return "\n".join(self._view().lines(_depth(max_depth), gains))

    def draw(self, path: PathLike | None = None, max_depth: int | None = None) -> "Drawing":
        """The tree as SVG, PNG, PDF or DOT. By default, as many levels as stay legible."""
        return self._view().drawing(_depth(max_depth)).save(path)

    def __str__(self) -> str:
        return self._view().outline() if self.__sklearn_is_fitted__() else repr(self)

    def _view(self) -> TreeView:
        check_is_fitted(self)
        return TreeView(self.tree_, self.variables_, self._shares)

    def _fit(self, data: Coded) -> Iterable[str]:
        limits = _depth(self.max_depth), whole_number("min_rows", self.min_rows, 1)
        tree = grow(data, *limits, _amount("min_gain", self.min_gain))
        self._keep(pruned(tree) if self.prune else tree)
        return ()

    def _keep(self, tree: Tree) -> None:
        self.tree_, self._shares = tree, tree.shares(_amount("smoothing", self.smoothing))

    def _probabilities(self, codes: Codes) -> Floats:
        return class_probabilities(self.tree_, self._shares, codes)

    def _to_body(self) -> dict[str, Any]:
        tree = self.tree_
        body = {
            key: getattr(tree, key).tolist() for key in ("parent", "branch", "feature", "counts")
        }
        return {
            **body,
            "gains": np.where(np.isnan(tree.gains), np.array(None), tree.gains).tolist(),
        }

    def _from_body(self, body: Mapping[str, Any]) -> None:
        parent, branch, feature = (
            np.array(body[key]).astype(np.int64, casting="safe")
            for key in ("parent", "branch", "feature")
        )
        sizes = np.array([variable.size for variable in self.variables_])
        counts = np.array(body["counts"], dtype=np.float64)
        gains = np.array(body["gains"], dtype=np.float64)
        gains = gains.reshape(np.count_nonzero(feature != LEAF), len(sizes) - 1)
        tree = Tree(parent, branch, feature, counts, gains)
        tree.check(sizes)
        self._keep(tree)


def _depth(max_depth: int | None) -> int | None:
    return None if max_depth is None else whole_number("max_depth", max_depth, 0)


def _amount(name: str, value: Any) -> float:
    if not isinstance(value, Real) or not 0 <= float(value) < math.inf:
        raise InvalidInput(f"{name}= must be a number, 0 or more, not {value!r}.")
    return float(value)
