"""One network on the page, and how it reads the evidence in the page's address."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np

from bayesnets.api.asking import Asker
from bayesnets.core.arrays import Floats
from bayesnets.core.errors import TooLarge
from bayesnets.core.labels import Label, printable
from bayesnets.core.model import AnyModel
from bayesnets.inference.engine import Engine
from bayesnets.inference.evidence import Evidence, nothing_known
from bayesnets.tabular.count import Coded

Chosen: TypeAlias = Mapping[int, Sequence[int]]  # the states that each observed variable may be in


@dataclass(frozen=True, eq=False)
class Panel:
    """`rows` are those that the network was fitted to, over its own variables, if known."""

    title: str
    asker: Asker
    target: int | None
    rows: Coded | None
    max_memory: float

    @property
    def model(self) -> AnyModel:
        return self.asker.model

    @cached_property
    def engine(self) -> Engine:
        return self.asker.exact(self.max_memory)

    @cached_property
    def names(self) -> list[str]:
        return address_texts(self.model.names.labels)

    @cached_property
    def states(self) -> list[list[str]]:
        return [address_texts(variable.states) for variable in self.model.variables]

    @cached_property
    def before(self) -> list[Floats]:
        """The beliefs without evidence."""
        return self.beliefs(nothing_known())[0]

    def find(self, name: str, state: str) -> tuple[int | None, int | None]:
        """The variable and the state that these texts spell. A number finds its bin."""
        at = self.names.index(name) if name in self.names else self.model.names.find(name)
        if at is None:
            return None, None
        texts = self.states[at]
        return at, texts.index(state) if state in texts else self.model.variables[at].find(state)

    def evidence(self, chosen: Chosen) -> Evidence:
        marks = {at: np.zeros(self.model.sizes[at]) for at in chosen}
        for at, codes in chosen.items():
            marks[at][list(codes)] = 1
        return nothing_known().and_also(marks)

    def beliefs(self, evidence: Evidence) -> tuple[list[Floats], bool]:
        """Each variable's posterior, NaN where there is none, and whether memory ran short."""
        sizes = self.model.sizes
        try:
            return np.split(self.engine.marginals(evidence), np.cumsum(sizes)[:-1]), False
        except TooLarge:
            found = [np.full(size, np.nan) for size in sizes]
        # Alone, a variable needs only its ancestors. Sharing out the limit bounds the whole wait.
        frugal = self.engine.within(self.max_memory / len(sizes))
        for at in range(len(sizes)):
            try:
                engine = self.engine if at == self.target else frugal
                found[at] = engine.posterior([at], evidence)[0]
            except TooLarge:
                continue
        return found, any(np.isnan(belief[0]) for belief in found)


def address_texts(labels: Sequence[Label]) -> list[str]:
    """A text for each label that no other has, even where two print alike.

    >>> address_texts([1, "1", "a"])
    ['1', '1 (2)', 'a']
    """
    texts: dict[str, None] = {}
    for label in labels:
        text, repeat = printable(label), 1
        while text in texts:
            repeat += 1
            text = f"{printable(label)} ({repeat})"
        texts[text] = None
    return list(texts)
