"""What our scikit-learn estimators share: tables in, labels out, and a JSON file.

A subclass has the parameters `features` and `bins`, and supplies four methods that see codes only:
`_fit`, `_probabilities`, `_to_body` and `_from_body`. The target is always variable 0.
"""

import os
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Mapping
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d

from bayesnets.core.arrays import BLANK, Codes, Floats
from bayesnets.core.errors import InvalidInput
from bayesnets.core.files import PathLike
from bayesnets.core.labels import Label, Matcher
from bayesnets.core.notes import counted, say
from bayesnets.core.variable import Variable
from bayesnets.formats.json_labels import label_from_json, label_to_json
from bayesnets.formats.json_model import variables_from_json, variables_to_json, write_document
from bayesnets.inference.decision import decide
from bayesnets.learning.recipes import feature_list
from bayesnets.tabular.binning import DEFAULT_BINS
from bayesnets.tabular.cluster import is_lazy
from bayesnets.tabular.count import Coded
from bayesnets.tabular.encode import encode
from bayesnets.tabular.frames import as_frame, column_names, weights_column, weights_of
from bayesnets.tabular.recode import recode, state_index


class Estimator(ClassifierMixin, BaseEstimator, ABC):
    """Fitted or loaded, it has `target_`, `variables_` (the target first) and `classes_`."""

    kind: ClassVar[str]  # what its JSON file says that it holds
    variables_: tuple[Variable, ...]
    features: Iterable[Label] | None
    bins: Mapping[Label, Any] | None

    @abstractmethod
    def _fit(self, data: Coded) -> Iterable[str]:
        """Learn from rows whose target is never blank, and return notes for the user.

        A model that learns from blanks gives those of `variables_` a last state for them.
        """

    @abstractmethod
    def _probabilities(self, codes: Codes) -> Floats:
        """Rows by the target's states, from a line of codes for each of `variables_`.

        The target's line is blank. A row that the model calls impossible is NaN.
        """

    @abstractmethod
    def _to_body(self) -> dict[str, Any]:
        """What `_fit` learned, as plain JSON values."""

    @abstractmethod
    def _from_body(self, body: Mapping[str, Any]) -> None:
        """Undo `_to_body`, given `variables_`. Raise ValueError at whatever does not fit them."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn `y`, which is a label for each row or the name of one of the columns of `X`.

        `sample_weight` is how often each row occurred, or the name of a column that says so.
        """
        self.__dict__.pop("classes_", None)  # a fit that fails must not leave half of two models
        if y is None:
            raise InvalidInput(
                f"{type(self).__name__} requires y to be passed, but the target y is None. "
                "Give a label for each row, or the name of the target's column."
            )
        frame, named = self._as_frame(X)
        columns, frame = frame.columns.tolist(), frame.copy(deep=False)
        if _names_a_column(y, frame):
            target = columns.pop(column_names(frame).index(y))
        else:
            labels = _as_labels(y, frame.index)
            target = _name_for(labels, frame)
            if target not in columns:  # assigning a new column would warn of a wide frame
                frame = pd.concat([frame, labels.to_frame(target)], axis=1)
        usual = named and self.features is None
        frame, weights = _weighted_rows(frame, target, sample_weight, usual)
        frame[target] = _as_classes(frame[target])
        features = feature_list(self.features)
        bins = self._default_bins(len(frame) if weights is None else weights.sum())
        coded = encode(frame, target, features, weights=weights, bins=self.bins, default_bins=bins)
        self.variables_ = coded.data.variables
        self.notes_ = (*coded.notes, *self._fit(coded.data))
        self._describe([name for name in columns if name in frame.columns], named)
        say(*self.notes_)
        return self

    def predict_proba(self, X: Any) -> Floats:
        """An array with a column for each of `classes_`. Blanks and absent columns are unknown."""
        return self._answer(X)[:, self._order]

    def predict(self, X: Any) -> NDArray[Any]:
        """The most probable class. Ties go to the more probable without evidence."""
        probabilities = self._answer(X)
        nothing = np.full((len(self.variables_), 1), BLANK, np.int16)
        chosen = decide(probabilities, self._probabilities(nothing)[0])
        labels = self.classes_[np.argsort(self._order)[chosen]]
        return np.where(chosen == BLANK, np.array(None), labels) if BLANK in chosen else labels

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The accuracy on the rows that have a label. The arguments are as for `fit`."""
        frame, named = self._as_frame(X)
        if _names_a_column(y, frame):
            y = frame.iloc[:, column_names(frame).index(y)]
        truth = _as_labels(y, frame.index)
        weights = weights_of(frame, _by_position(sample_weight))
        given, said = (
            recode(pd.DataFrame({self.target_: labels}), self.variables_[:1]).codes[0]
            for labels in (truth.array, self.predict(frame if named else X))
        )
        counts = truth.notna().to_numpy() * (1.0 if weights is None else weights)
        if not counts.any():
            raise InvalidInput("No row has a label, so none can be scored.")
        return float(np.average((given == said) & (given != BLANK), weights=counts))

    def save(self, path: PathLike) -> None:
        """Write a JSON file that `bn.load` opens."""
        check_is_fitted(self)
        settings = self.get_params(deep=False)
        features, bins = feature_list(settings.pop("features")), settings.pop("bins")
        shared = {
            "variables": variables_to_json(self.variables_),
            "columns": list(map(label_to_json, self._columns)),
            "named": self._named,
            "features": None if features is None else list(map(label_to_json, features)),
            "bins": None if bins is None else [_rule_to_json(*pair) for pair in bins.items()],
            "settings": {name: x for name, x in settings.items() if x is None or np.isscalar(x)},
        }
        write_document(self.kind, {**shared, "fitted": self._to_body()}, path)

    @classmethod
    def from_document(cls, body: Mapping[str, Any]) -> Self:
        """The fitted estimator that `save` wrote."""
        features, bins = body["features"], body["bins"]
        estimator = cls().set_params(
            features=None if features is None else list(map(label_from_json, features)),
            bins=None if bins is None else {label_from_json(name): rule for name, rule in bins},
            **body["settings"],
        )
        estimator.variables_, estimator.notes_ = variables_from_json(body["variables"]), ()
        Matcher([v.name for v in estimator.variables_], "variable", "the model")  # refuses repeats
        estimator._describe(list(map(label_from_json, body["columns"])), body["named"])
        estimator._from_body(body["fitted"])
        return estimator

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "classes_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _default_bins(self, rows: float) -> int:
        return DEFAULT_BINS

    def _describe(self, columns: list[Label], named: bool) -> None:
        """Set what is known of the training table. `named`: it had a header of its own."""
        self.target_ = self.variables_[0].name
        self._columns, self._named, self.n_features_in_ = columns, named, len(columns)
        if named and all(isinstance(name, str) for name in columns):
            self.feature_names_in_ = np.array(columns, dtype=object)
        else:
            self.__dict__.pop("feature_names_in_", None)
        states = state_index(self.variables_[0]).to_numpy()
        try:
            self._order = np.argsort(states)  # scikit-learn's metrics assume sorted classes
        except TypeError:
            self._order = np.arange(len(states))
        self.classes_ = states[self._order]

    def _with_header(self, X: Any) -> pd.DataFrame:
        """Columns go by name if both this table and the training one have names, else in order."""
        check_is_fitted(self)
        frame, named = self._as_frame(X)
        if not (named and self._named):
            if frame.shape[1] != self.n_features_in_:
                raise InvalidInput(
                    f"X has {frame.shape[1]} features, but {type(self).__name__} is expecting "
                    f"{self.n_features_in_} features as input. To match columns by name, "
                    "fit and predict with DataFrames."
                )
            frame = frame.set_axis(self._columns, axis=1)
        return frame

    def _codes(self, X: Any) -> Codes:
        """A line for each variable. Where a blank is a state of its own, it gets that code."""
        frame = self._with_header(X)
        recoded = recode(frame, self.variables_, skip=(0,))
        say(*recoded.notes)
        codes = recoded.filled_out(len(self.variables_))
        for at, position in zip(recoded.present, recoded.columns, strict=True):
            if self.variables_[at].has_blank_state:
                codes[at, frame.iloc[:, position].isna().to_numpy()] = self.variables_[at].size - 1
        return codes

    def _answer(self, X: Any) -> Floats:
        probabilities = self._probabilities(self._codes(X))
        if impossible := int(np.isnan(probabilities[:, 0]).sum()):
            say(
                f"The model has no answer for {counted(impossible, 'row')}, which it calls "
                "impossible. Fit it with a prior to get one."
            )
        return probabilities

    def _as_frame(self, X: Any) -> tuple[pd.DataFrame, bool]:
        """The table, and whether it came with names for its columns."""
        if (
            isinstance(X, pd.DataFrame | str | os.PathLike | pd.Series)
            or type(X) is dict
            or is_lazy(X)
        ):
            return as_frame(X), True  # which refuses the last three, with a remedy
        if isinstance(X, list | tuple):
            X = np.array(X, dtype=object)  # or numbers beside text would become text
        try:
            array = check_array(X, dtype=None, ensure_all_finite=False, estimator=self)
        except (TypeError, ValueError) as error:
            raise InvalidInput(str(error)) from None
        return pd.DataFrame(array, copy=False).add_prefix("x"), False


def _rule_to_json(name: Label, rule: Any) -> list[Any]:
    edges = rule if np.isscalar(rule) else [float(edge) for edge in rule if np.isfinite(edge)]
    return [label_to_json(name), edges]


def _names_a_column(y: Any, frame: pd.DataFrame) -> bool:
    return np.isscalar(y) or (isinstance(y, Hashable) and y in frame.columns.tolist())


def _as_labels(y: Any, index: pd.Index) -> pd.Series:
    """`y` beside the rows of `X`, by position."""
    if isinstance(y, pd.DataFrame) and y.shape[1] == 1:
        y = y.iloc[:, 0]
    if isinstance(y, list | tuple):
        y = np.array(y, dtype=object)
    if not isinstance(y, pd.Series | pd.Categorical):
        try:
            y = column_or_1d(y, warn=True)
        except ValueError as error:
            raise InvalidInput(f"{error} Give one label for each row.") from None
    if len(y) != len(index):
        raise InvalidInput(f"There are {len(y)} labels for {len(index)} rows. Give one each.")
    return pd.Series(y).set_axis(index)


def _name_for(labels: pd.Series, frame: pd.DataFrame) -> Label:
    """The labels' own name, unless a column that holds something else has it."""
    name = "target" if labels.name is None else labels.name
    names = column_names(frame)
    while (at := names.find(name)) is not None:
        if frame.iloc[:, at].astype(object).equals(labels.astype(object)):
            return names.labels[at]
        name = f"{name}_"
    return name


def _by_position(sample_weight: Any) -> Any:
    """Weights go with the rows as `y` does, whatever their index."""
    by_name = sample_weight is None or np.isscalar(sample_weight)
    return sample_weight if by_name else np.asarray(sample_weight)


def _weighted_rows(
    frame: pd.DataFrame, target: Label, sample_weight: Any, usual: bool
) -> tuple[pd.DataFrame, Floats | None]:
    """Without rows that never occurred, and of the `usual` features without the weights' own."""
    sample_weight = _by_position(sample_weight)
    weights, name = weights_of(frame, sample_weight), weights_column(frame, sample_weight)
    if name == target and np.isscalar(sample_weight):
        raise InvalidInput(f"{name!r} is the target, so it cannot hold the weights too.")
    if name not in (None, target) and (usual or np.isscalar(sample_weight)):
        frame = frame.drop(columns=[name])
    if weights is None or not weights.any():
        return frame, weights
    return frame.take(np.flatnonzero(weights)), weights[weights > 0]


def _as_classes(labels: pd.Series) -> pd.Series:
    """As scikit-learn has it, the classes are the labels that occur, and never measurements."""
    if isinstance(labels.dtype, pd.CategoricalDtype):
        return labels.cat.remove_unused_categories()
    labels = labels.infer_objects()
    if labels.dtype.kind == "f":
        numbers = labels.dropna().to_numpy(np.float64)
        if not np.isfinite(numbers).all() or (numbers % 1).any():
            raise InvalidInput(
                "Unknown label type: continuous. Classes are text or whole numbers; "
                "cut the target into ranges with pd.cut, or make it a Categorical."
            )
    return labels
