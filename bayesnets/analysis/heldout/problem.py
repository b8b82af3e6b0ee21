"""A table and its target, converted to codes once, and the view of it that one split gives."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from bayesnets.analysis.heldout.splits import Part, Split
from bayesnets.core.arrays import BLANK, Codes, Floats, Ints
from bayesnets.core.errors import InvalidInput, TooLarge
from bayesnets.core.labels import Label, Matcher, in_order, listed
from bayesnets.core.notes import counted
from bayesnets.core.variable import Variable
from bayesnets.tabular.column import column_of
from bayesnets.tabular.count import Coded, count, count_each
from bayesnets.tabular.encode import encode
from bayesnets.tabular.frames import Data, as_frame, column_names, weights_column, weights_of
from bayesnets.tabular.recode import recode
from bayesnets.tabular.screening import check_not_frequencies

MAX_CLASSES = 1000


@dataclass(frozen=True, eq=False)
class Rows:
    """The rows that have a class: their other columns, their codes, and where they were."""

    frame: pd.DataFrame
    coded: Coded  # the target first
    positions: Ints
    given: int  # rows, before those without a class were left out

    @property
    def whole(self) -> Part:
        weights = self.coded.weights
        if weights is None:
            return Part(np.arange(self.coded.rows))
        return Part(np.flatnonzero(weights), weights[weights > 0])


@dataclass(frozen=True, eq=False)
class Problem:
    """Without a test table, `test` is `train`. Variables are known by their position."""

    train: Rows
    test: Rows
    usual: tuple[int, ...]  # the features that a recipe takes when it names none
    open_states: tuple[int, ...]  # features whose states are whatever the rows show
    open_bins: dict[int, Any]  # features whose edges depend on the rows, and their rules
    notes: tuple[str, ...]

    @property
    def classes(self) -> Variable:
        return self.train.coded.variables[0]

    @cached_property
    def names(self) -> Matcher:
        return Matcher([v.name for v in self.train.coded.variables], "column", "the data")

    @cached_property
    def open_counts(self) -> dict[int, Floats]:
        """How many rows hold each state of the features that a fold must settle for itself."""
        return _each_counted(self.train.coded, [*self.open_states, *self.open_bins])

    def features(self, names: Iterable[Label] | None) -> list[int]:
        return list(self.usual) if names is None else [self.names.index(name) for name in names]


def pose(
    data: Data,
    target: Label,
    features: Sequence[Iterable[Label] | None] = (None,),
    *,
    test: Data | None = None,
    known: Iterable[Label] = (),
    weights: Any = None,
    states: Mapping[Label, Sequence[Label]] | None = None,
    bins: Mapping[Label, Any] | None = None,
) -> Problem:
    """Encode the columns in each list of `features`, where None stands for the usual ones.

    The classes are those that occur in either table, and any that are `known` besides.
    """
    frame = as_frame(data)
    names = column_names(frame)

    def spelled(name: Label) -> Label:
        return names.labels[names.index(name)]

    target = spelled(target)
    named = dict.fromkeys(spelled(name) for each in features for name in each or ())
    named.pop(target, None)
    options = {"weights": weights, "states": states, "bins": bins}
    encoded = encode(frame, target, None if None in features else list(named), **options)
    coded = encoded.data
    usual = [variable.name for variable in coded.variables[1:]]
    if more := [name for name in named if name not in usual]:
        coded = encode(frame, target, usual + more, **options).data

    held = weights_column(frame, weights)
    held = None if held in (target, *usual, *named) else held
    positions = np.flatnonzero(frame[target].notna())
    scored = (
        None
        if test is None
        else _TestTable.of(as_frame(test, coded.variables, others=True), target, held)
    )
    coded, new = _with_classes(coded, scored.labels if scored else (), known)
    train = Rows(_others(frame, positions, [target, held]), coded, positions, len(frame))
    test_rows, notes = scored.rows(coded.variables) if scored else (train, ())

    declared = {spelled(name) for name in states or ()}
    rules = {spelled(name): rule for name, rule in (bins or {}).items()}
    open_states, open_bins = [], {}
    for at, variable in enumerate(coded.variables[1:], 1):
        name = variable.name
        if variable.edges is not None:
            if np.ndim(rules.get(name, 0)) == 0:
                open_bins[at] = rules.get(name)
        elif name not in declared and not isinstance(frame[name].dtype, pd.CategoricalDtype):
            open_states.append(at)
    every = tuple(range(1, len(usual) + 1))
    return Problem(
        train, test_rows, every, tuple(open_states), open_bins, (*encoded.notes, *new, *notes)
    )


@dataclass(frozen=True, eq=False)
class _TestTable:
    frame: pd.DataFrame
    target: Label
    weights: Floats | None
    held: Label | None

    @classmethod
    def of(cls, frame: pd.DataFrame, target: Label, held: Label | None) -> "_TestTable":
        """It is weighted if it has the column that `held` the training table's weights."""
        names = Matcher(frame.columns.tolist(), "column", "the test table")
        target = names.labels[names.index(target)]
        held = None if names.find(held) is None else weights_column(frame, held)
        weights = weights_of(frame, held)
        if weights is None:
            check_not_frequencies(frame, [target])
        if not (frame[target].notna() & (weights is None or weights > 0)).any():
            raise InvalidInput(f"No test row has a value of {target!r}, so none can be scored.")
        return cls(frame, target, weights, held)

    @property
    def labels(self) -> list[Label]:
        column = column_of(self.target, self.frame[self.target])
        return [column.labels[at] for at in np.flatnonzero(column.frequencies(None))]

    def rows(self, variables: tuple[Variable, ...]) -> tuple[Rows, tuple[str, ...]]:
        every = np.ones(len(self.frame)) if self.weights is None else self.weights
        labelled = self.frame[self.target].notna().to_numpy()
        positions = np.flatnonzero(labelled)
        recoded = recode(self.frame.take(positions), variables)
        notes = list(recoded.notes)
        if blank := every[~labelled].sum():
            notes.append(f"Left out {counted(blank, 'test row')} in which the target is blank.")
        absent = [v.name for at, v in enumerate(variables) if at not in recoded.present]
        if absent and len(recoded.present) == 1:
            raise InvalidInput(
                f"The test table shares no feature with the data. Give it some of {listed(absent)}."
            )
        if absent:
            notes.append(f"The test table lacks {listed(absent)}, which count as blank.")
        weights = None if self.weights is None else self.weights[positions]
        coded = Coded(variables, recoded.filled_out(len(variables)), weights)
        frame = _others(self.frame, positions, [self.target, self.held])
        return Rows(frame, coded, positions, len(self.frame)), tuple(notes)


def _others(frame: pd.DataFrame, rows: Ints, dropped: list[Label | None]) -> pd.DataFrame:
    frame = frame.drop(columns=[name for name in dropped if name is not None])
    return frame if len(rows) == len(frame) else frame.take(rows)


def _with_classes(
    coded: Coded, tested: Sequence[Label], known: Iterable[Label]
) -> tuple[Coded, list[str]]:
    """The rows with the target's states narrowed to the classes at stake, or widened to them."""
    target, notes = coded.variables[0], []
    known = list(known)
    for labels, whose in ((tested, "the test table"), (known, "the fitted model")):
        if labels and all(target.find(label) is None for label in labels):
            raise InvalidInput(
                f"{target.name!r} is {listed(target.states)} in the data, but {listed(labels)} in "
                f"{whose}. Spell the classes alike."
            )
    new = in_order({x for x in (*tested, *known) if target.find(x) is None})
    if unseen := [label for label in new if label in tested]:
        notes.append(f"The test table has classes that the data lacks: {listed(unseen)}.")
    kept = (count(coded, [0]) > 0) | (target.edges is not None)
    kept[[code for x in (*tested, *known) if (code := target.find(x)) is not None]] = True
    narrowed, (line,) = _narrowed(target, kept, coded.codes[0])
    target = replace(narrowed, states=(*narrowed.states, *new))
    if target.size < 2:
        raise InvalidInput(
            f"{target.name!r} is {target.states[0]!r} in every row, so there is nothing to "
            "predict. Give rows of at least two classes."
        )
    if target.size > MAX_CLASSES:
        raise TooLarge(
            f"{target.name!r} has {target.size:,} classes, and the limit for scoring is "
            f"{MAX_CLASSES:,}. Merge some, or cut a numeric target into ranges with bins=."
        )
    coded.codes[0] = np.maximum(line, 0)  # only a row of weight zero can have lost its class
    return replace(coded, variables=(target, *coded.variables[1:])), notes


def _each_counted(data: Coded, columns: Collection[int]) -> dict[int, Floats]:
    tables = count_each(data, [[at] for at in columns]) if columns else []
    return dict(zip(columns, tables, strict=True))


def _narrowed(variable: Variable, kept: Any, *lines: Codes) -> tuple[Variable, list[Codes]]:
    """The variable with only some of its states, and lines of codes in which the rest are blank."""
    if kept.all():
        return variable, list(lines)
    table = np.append(np.where(kept, np.cumsum(kept) - 1, BLANK), BLANK).astype(np.int16)
    states = tuple(variable.states[at] for at in np.flatnonzero(kept).tolist())
    return Variable(variable.name, states or variable.states[:1]), [table[line] for line in lines]


@dataclass(frozen=True, eq=False)
class Fold:
    """One split. Of the rows that it holds out, a model knows only the list of classes."""

    problem: Problem
    split: Split

    @cached_property
    def actual(self) -> Codes:
        return self.problem.test.coded.codes[0].take(self.split.test.rows)

    @cached_property
    def trained(self) -> Floats:
        """How many training rows each class has."""
        rows, weights = self.split.train
        classes = self.problem.train.coded.codes[0].take(rows)
        return np.bincount(classes, weights, self.problem.classes.size).astype(np.float64)

    @cached_property
    def coded(self) -> tuple[Coded, Coded]:
        """Training and test rows, with the states and bins that `fit` would find in the first."""
        problem = self.problem
        train = self.split.train.of(problem.train.coded)
        test = self.split.test.of(problem.test.coded)
        if problem.test is not problem.train:  # the whole of it trains, and is coded already
            return train, test
        variables, numbers = list(train.variables), []
        for at, rows in self._states_seen(train, test).items():
            if at in problem.open_bins and rows.any():
                numbers.append(at)
            elif not rows.all():
                variables[at], (train.codes[at], test.codes[at]) = _narrowed(
                    variables[at], rows > 0, train.codes[at], test.codes[at]
                )
        if numbers:
            binned, train.codes[numbers], test.codes[numbers] = self._binned(numbers, train)
            for at, variable in zip(numbers, binned, strict=True):
                variables[at] = variable
        return replace(train, variables=tuple(variables)), replace(test, variables=tuple(variables))

    def _states_seen(self, train: Coded, test: Coded) -> dict[int, Floats]:
        whole = self.problem.open_counts
        complete = train.total + test.total == self.problem.train.coded.total
        if complete and train.weights is None:  # the test side is quicker to count
            return {at: whole[at] - rows for at, rows in _each_counted(test, whole).items()}
        return _each_counted(train, whole)

    def _binned(self, numbers: list[int], train: Coded) -> tuple[Sequence[Variable], Codes, Codes]:
        target, *names = (train.variables[at].name for at in (0, *numbers))
        rules = {name: self.problem.open_bins[at] for name, at in zip(names, numbers, strict=True)}
        frame = self.problem.train.frame[names]
        seen = frame.take(self.split.train.rows)
        seen[target] = train.codes[0]
        coded = encode(seen, target, names, weights=train.weights, bins=rules).data
        unseen = recode(frame.take(self.split.test.rows), coded.variables[1:])
        return coded.variables[1:], coded.codes[1:], unseen.codes
