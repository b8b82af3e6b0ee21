"""Recipes: graphs described by a rule, which become arcs once the data is known."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any

from bayesnets.core.errors import InvalidInput
from bayesnets.core.labels import Label, as_list, listed, plain
from bayesnets.core.model import Parents, parents_first
from bayesnets.tabular.count import Coded


@dataclass(frozen=True, repr=False)
class Recipe(ABC):
    """`features=None` means all the other columns, but for identifiers."""

    target: Label | None = None
    features: tuple[Label, ...] | None = None

    @property
    def name(self) -> str:
        """What prints call it, unless the user names it."""
        return type(self).__name__.lower()

    def __repr__(self) -> str:
        target = "" if self.target is None else f" for {self.target!r}"
        features = "" if self.features is None else f" on {listed(self.features, most=8)}"
        return f"<Recipe: {self.name}{target}{features}>"

    @abstractmethod
    def parents(self, data: Coded) -> Parents:
        """The graph over the data's variables: the target, if any, and then the features."""


class Naive(Recipe):
    def parents(self, data: Coded) -> Parents:
        return ((), *[(0,)] * (len(data.variables) - 1))


class FullJoint(Recipe):
    name = "full joint"

    def order(self, data: Coded) -> list[int]:
        """The variables with the target last."""
        every = list(range(len(data.variables)))
        return every if self.target is None else [*every[1:], 0]

    def parents(self, data: Coded) -> Parents:
        order = self.order(data)
        return tuple(tuple(order[: order.index(child)]) for child in range(len(order)))


@dataclass(frozen=True, repr=False)
class Explicit(Recipe):
    """The user's own graph, over `features`."""

    name = "graph"
    graph: Parents = ()

    def parents(self, data: Coded) -> Parents:
        return self.graph


def naive(target: Label, features: Iterable[Label] | None = None) -> Recipe:
    """The star: the target is each feature's only parent.

    >>> list(bn.fit(bn.datasets.titanic(), bn.naive("Outcome", ["Age", "Class"])).graph.edges)
    [('Outcome', 'Age'), ('Outcome', 'Class')]
    """
    return Naive(required(target), feature_list(features))


def full_joint(target: Label | None = None, features: Iterable[Label] | None = None) -> Recipe:
    """The complete graph with the target last: the full joint table, kept sparse.

    >>> list(bn.fit(bn.datasets.titanic(), bn.full_joint("Outcome", ["Age", "Class"])).graph.edges)
    [('Age', 'Class'), ('Age', 'Outcome'), ('Class', 'Outcome')]
    """
    return FullJoint(None if target is None else required(target), feature_list(features))


def required(target: Label) -> Label:
    if target is None or not isinstance(target, Hashable):
        raise InvalidInput(
            f"The target must be the name of one of the table's columns, not a "
            f"{type(target).__name__}. If the labels are apart, add them with assign()."
        )
    return target


def feature_list(features: Iterable[Label] | None) -> tuple[Label, ...] | None:
    if isinstance(features, set | frozenset):  # whose order would depend on the hash seed
        features = sorted(features, key=str)
    return None if features is None else tuple(as_list(features))


def as_recipe(structure: Any) -> Recipe:
    """A recipe, a networkx.DiGraph or a list of arcs, as a recipe."""
    if isinstance(structure, Recipe):
        return structure
    if hasattr(structure, "predecessors"):
        above = {node: list(structure.predecessors(node)) for node in structure.nodes}
    else:
        above = {}
        for parent, child in _arcs(structure):
            above.setdefault(parent, [])
            above.setdefault(child, []).append(parent)
    position = {name: at for at, name in enumerate(above)}
    graph = tuple(tuple(position[p] for p in dict.fromkeys(ps)) for ps in above.values())
    parents_first(list(above), graph)
    return Explicit(None, tuple(map(plain, above)), graph)


def _arcs(structure: Any) -> list[tuple[Label, Label]]:
    if isinstance(structure, set | frozenset):
        structure = sorted(structure, key=str)
    if isinstance(structure, Iterable) and not isinstance(structure, str):
        arcs = list(structure)
        if arcs and all(isinstance(arc, tuple | list) and len(arc) == 2 for arc in arcs):
            return [(parent, child) for parent, child in arcs]
    raise InvalidInput(
        "The structure must be a recipe such as bn.naive('Outcome'), a networkx.DiGraph, "
        f"or a list of (parent, child) arcs, not {structure!r:.80}."
    )
