"""Predictions chunk by chunk, with one note about them all at the end."""

from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

import bayesnets as bn
from bayesnets.api.rows import target_of
from bayesnets.core.arrays import BLANK
from bayesnets.core.errors import InvalidInput
from bayesnets.core.labels import Label, listed
from bayesnets.core.notes import counted, held, say
from bayesnets.core.variable import Variable
from bayesnets.tabular.recode import decode, recode, state_index
from bayesnets.tabular.split import in_turn

SHOWN = 5  # new labels in the note, for each column
CLOSE = 1e-6  # probabilities this near may count as a tie


@dataclass
class Remarks:
    """What went unused or unanswered. It stays small however many rows it covers."""

    new: dict[Label, tuple[list[Label], int]] = field(default_factory=dict)
    unanswered: int = 0
    first: Any = None

    def add(self, later: "Remarks") -> None:
        for name, (labels, rows) in later.new.items():
            known, before = self.new.get(name, ([], 0))
            self.new[name] = [*dict.fromkeys([*known, *labels])][: SHOWN + 1], before + rows
        self.first = self.first if self.unanswered else later.first
        self.unanswered += later.unanswered

    def notes(self) -> Iterator[str]:
        new = [
            f"{listed(labels[:SHOWN])}{' and more' * (len(labels) > SHOWN)} in {name!r} "
            f"({counted(rows, 'row')})"
            for name, (labels, rows) in self.new.items()
        ]
        if new:
            yield f"Took new labels as blanks: {'; '.join(new)}."
        if self.unanswered:
            yield (
                f"Left {counted(self.unanswered, 'row')} without an answer, as impossible or "
                f"undefined (the first is row {self.first + 1:,}). With a prior, every row has one."
            )


@dataclass(frozen=True)
class Scorer:
    """A network, tree or classifier, and the position of its target among its variables."""

    variables: Sequence[Variable]
    target: int
    classes: pd.Index
    predict_proba: Callable[[pd.DataFrame], Any]
    predict: Callable[[pd.DataFrame], Any]
    strict: bool

    @classmethod
    def of(cls, model: Any, target: str | None, unknown: str) -> "Scorer":
        if isinstance(model, bn.Network):
            variables, at = model.model.variables, target_of(model.model, target)
            calls = (
                partial(model.predict_proba, target=target),
                partial(model.predict, target=target),
            )
            return cls(variables, at, state_index(variables[at]), *calls, unknown == "error")
        if target is not None and Variable("", (model.target_,)).find(target) is None:
            raise InvalidInput(f"This model predicts only {model.target_!r}. Drop --target.")
        classes, calls = pd.Index(model.classes_), (model.predict_proba, model.predict)
        return cls(model.variables_, 0, classes, *calls, unknown == "error")

    def scored(
        self,
        chunks: Iterator[tuple[pd.DataFrame, pd.DataFrame]],
        rows: int,
        client: Any,
        doing: str | None,
    ) -> Generator[pd.DataFrame, None, None]:
        """Of each pair of frames, the first with the answers to the second as more columns."""

        def frames() -> Iterator[pd.DataFrame]:
            for written, frame in chunks:
                waiting.append(written)
                yield frame

        waiting: deque[pd.DataFrame] = deque()
        remarks, names = Remarks(), None
        for answers, more in in_turn(frames, rows, client).map(self._answers).results(doing):
            written = waiting.popleft()
            names = names or _unused(answers.columns, written.columns)
            remarks.add(more)
            yield pd.concat([written, answers.set_axis(names, axis=1)], axis=1)
        say(*remarks.notes())

    def _answers(self, frame: pd.DataFrame) -> tuple[pd.DataFrame, Remarks]:
        with held() as notes:
            chances = np.asarray(self.predict_proba(frame))
            remarks = Remarks(self._new_labels(frame) if notes else {})
            best = chances.max(axis=1, keepdims=True)
            failed = np.isnan(best[:, 0])
            codes = np.where(failed, BLANK, chances.argmax(axis=1))
            tied = (chances > best - CLOSE).sum(axis=1) > 1
            if tied.any():  # only these need the model's own rule, and a second evaluation
                codes[tied] = self.classes.get_indexer(self.predict(frame[tied]))
        if failed.any():
            remarks.unanswered, remarks.first = int(failed.sum()), frame.index[failed.argmax()]
        name = self.variables[self.target].name
        answers = pd.DataFrame(chances, frame.index, [f"P({name}={x})" for x in self.classes])
        answers.insert(0, f"predicted {name}", decode(codes, pd.CategoricalDtype(self.classes)))
        return answers, remarks

    def _new_labels(self, frame: pd.DataFrame) -> dict[Label, tuple[list[Label], int]]:
        unknown: Any = "error" if self.strict else "blank"
        found, new = recode(frame, self.variables, skip=[self.target], unknown=unknown), {}
        for at, position, codes in zip(found.present, found.columns, found.codes, strict=True):
            cells = frame.iloc[codes == BLANK, position].dropna()
            if len(cells):
                labels = cells.drop_duplicates().iloc[: SHOWN + 1].tolist()
                new[self.variables[at].name] = labels, len(cells)
        return new


def _unused(names: Sequence[str], taken: Sequence[Label]) -> list[str]:
    """The names, numbered if need be, so that a file can be scored twice and lose nothing."""
    fresh, number = list(names), 1
    while not set(map(str, taken)).isdisjoint(fresh):
        number += 1
        fresh = [f"{name} ({number})" for name in names]
    if number > 1:
        say(f"The table has predictions already, so the new columns' names end in ({number}).")
    return fresh
