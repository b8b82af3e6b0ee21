"""Any scikit-learn classifier as a learner: cloned, seeded, and given a table that it can read.

Most classifiers read only numbers. They get each text column as indicators of the labels in the
training fold, and each blank number as that fold's median unless they accept blanks. A model that
brings its own encoder gets the table as it is.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone, is_classifier
from sklearn.compose import ColumnTransformer
from sklearn.exceptions import NotFittedError
from sklearn.impute import SimpleImputer
from sklearn.naive_bayes import CategoricalNB
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, OrdinalEncoder, TargetEncoder
from sklearn.utils import get_tags
from sklearn.utils.validation import check_is_fitted

from bayesnets.analysis.estimator import Estimator
from bayesnets.analysis.heldout.learners import Fitted, Learner, asked
from bayesnets.analysis.heldout.problem import Fold
from bayesnets.analysis.heldout.scoring import Prediction
from bayesnets.core.arrays import BLANK
from bayesnets.core.errors import InvalidInput, TooLarge
from bayesnets.core.labels import Label
from bayesnets.tabular.recode import decode, state_index

MAX_INPUT_CELLS = 2**28  # rows times columns, once text is indicators and weights are repeats
_ENCODERS = (ColumnTransformer, FunctionTransformer, OneHotEncoder, OrdinalEncoder, TargetEncoder)


def from_scikit(model: Any, bins: Any, seed: int | None) -> Learner:
    if isinstance(model, type):
        raise InvalidInput(f"{model.__name__} is a class. Give an instance: {model.__name__}().")
    if not hasattr(model, "__sklearn_tags__") or not is_classifier(model):
        raise InvalidInput(
            f"{type(model).__name__} is not a scikit-learn classifier. "
            "Give one that derives from ClassifierMixin and BaseEstimator."
        )
    try:
        check_is_fitted(model)
    except NotFittedError:
        model = clone(model)
    else:
        return Fitted(model)
    settings = model.get_params()
    unseeded = [k for k, v in settings.items() if k.endswith("random_state") and v is None]
    model.set_params(**dict.fromkeys(unseeded, seed))
    if isinstance(model, Estimator) and model.bins is None:
        model.set_params(bins=bins)
    return FromScikit(model, any(map(_reads_tables, (model, *settings.values()))))


def _reads_tables(part: Any) -> bool:
    if isinstance(part, (Estimator, *_ENCODERS)):
        return True
    if type(part).__module__.startswith("sklearn.") or isinstance(part, type):
        return False
    tagged = hasattr(part, "__sklearn_tags__")
    return get_tags(part).input_tags.string if tagged and is_classifier(part) else tagged


@dataclass(frozen=True, eq=False)
class FromScikit(Learner):
    model: Any
    reads_tables: bool

    @property
    def features(self) -> Sequence[Label] | None:
        return () if self.reads_tables else None

    def predict(self, fold: Fold) -> Prediction:
        problem, (rows, weights) = fold.problem, fold.split.train
        if np.count_nonzero(fold.trained) == 1:  # which many classifiers refuse to fit
            certain = np.tile(fold.trained > 0, (len(fold.actual), 1)).astype(np.float64)
            return Prediction(certain, certain.argmax(axis=1).astype(np.int16))
        model, classes = clone(self.model), state_index(problem.classes)
        if self.reads_tables:
            seen = problem.train.frame.take(rows)
            unseen = problem.test.frame.take(fold.split.test.rows).reindex(columns=seen.columns)
        elif isinstance(model, CategoricalNB):
            seen, unseen = _as_codes(fold, model)
        else:
            seen, unseen = _as_numbers(fold, get_tags(model).input_tags.allow_nan)
        if seen.empty:
            raise InvalidInput("The classifier has no feature. Give a column beside the target.")
        codes = problem.train.coded.codes[0, rows]
        if isinstance(model, Estimator):
            labels = pd.Series(decode(codes, pd.CategoricalDtype(classes)), name=classes.name)
            model.set_params(bins=_without(model.bins, classes.name))
            model.fit(seen, labels, sample_weight=weights)
        elif weights is None:
            model.fit(seen, _as_labels(classes)[codes])
        else:  # repeats mean frequencies to every classifier; `sample_weight` does not
            at = _repeated(weights, seen.shape[1])
            model.fit(seen.take(at), _as_labels(classes)[codes[at]])
        return asked(model, unseen, fold)


def _as_labels(classes: pd.Index) -> Any:
    """scikit-learn's classes are whole numbers or text, so any others go by their spelling."""
    whole = classes.dtype.kind in "biuf" and not (classes.to_numpy() % 1).any()
    return classes.to_numpy() if whole else np.array([str(x) for x in classes], dtype=object)


def _without(bins: Any, target: Label) -> Any:
    """The target arrives as classes, cut already."""
    return bins and {name: rule for name, rule in bins.items() if name != target}


def _as_codes(fold: Fold, model: CategoricalNB) -> list[pd.DataFrame]:
    """Codes, with one more category in a column that has blanks on either side."""
    parts = [part.select(fold.problem.usual) for part in fold.coded]
    sizes = parts[0].sizes
    blanks = np.any([(part.codes == BLANK).any(axis=1) for part in parts], axis=0)
    model.set_params(min_categories=sizes + blanks)
    return [pd.DataFrame(np.where(part.codes.T == BLANK, sizes, part.codes.T)) for part in parts]


def _as_numbers(fold: Fold, allow_blanks: bool) -> list[pd.DataFrame]:
    problem, variables = fold.problem, fold.coded[0].variables
    numeric = [at for at in problem.usual if _is_number(problem.train.frame[variables[at].name])]
    text = [at for at in problem.usual if at not in numeric]
    names = [variables[at].name for at in numeric]
    header = [*map(str, names)]
    header += [f"{variables[at].name}_{code}" for at in text for code in range(variables[at].size)]
    _check_size(sum(len(part.rows) for part in fold.split), len(header))
    sides = (problem.train, problem.test)
    frames = [side.frame.take(part.rows) for side, part in zip(sides, fold.split, strict=True)]
    numbers = [
        frame.reindex(columns=names).to_numpy(np.float64, na_value=np.nan) for frame in frames
    ]
    if not allow_blanks and any(np.isnan(part).any() for part in numbers):
        imputer = SimpleImputer(strategy="median", keep_empty_features=True).fit(numbers[0])
        numbers = [imputer.transform(part) for part in numbers]
    tables = []
    for frame, values, coded in zip(frames, numbers, fold.coded, strict=True):
        flags = (coded.codes[at, :, None] == np.arange(variables[at].size) for at in text)
        tables.append(pd.DataFrame(np.hstack([values, *flags]), frame.index, header, copy=False))
    return tables


def _is_number(column: pd.Series) -> bool:
    return column.dtype.kind in "iuf"


def _repeated(weights: Any, columns: int) -> Any:
    if (weights % 1).any():
        raise InvalidInput(
            "A scikit-learn classifier gets each row as often as its weight says, so the weights "
            "must be whole numbers. Fit it yourself with sample_weight, and pass the fitted model."
        )
    _check_size(weights.sum(), columns)
    return np.repeat(np.arange(len(weights)), weights.astype(np.int64))


def _check_size(rows: float, columns: int) -> None:
    if rows * columns > MAX_INPUT_CELLS:
        raise TooLarge(
            f"The classifier would get {rows:,.0f} rows by {columns:,} columns, and the limit is "
            f"{MAX_INPUT_CELLS:,} cells. Use fewer rows, or a pipeline with a sparse encoder."
        )
