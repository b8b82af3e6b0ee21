"""The recipe whose graph comes from a search."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from bayesnets.core.labels import Label
from bayesnets.core.model import Parents
from bayesnets.core.notes import say
from bayesnets.learning.recipes import Recipe, feature_list, required
from bayesnets.learning.search.options import Options, checked_options
from bayesnets.learning.search.run import find_graph
from bayesnets.tabular.count import Coded


@dataclass(frozen=True, repr=False)
class Learned(Recipe):
    options: Options = field(default_factory=Options)

    def parents(self, data: Coded) -> Parents:
        found = find_graph(data, self.options)
        say(*found.notes)
        return found.parents


def learned(
    target: Label | None = None, features: Iterable[Label] | None = None, **options: Any
) -> Recipe:
    """Whatever `bn.learn_structure` finds with these options.

    The target is what `predict` answers for. It has no special place in the graph.

    >>> recipe = bn.learned("Outcome", tiers=[["Class", "Gender", "Age"], ["Outcome"]])
    >>> list(bn.fit(bn.datasets.titanic(), recipe).graph.predecessors("Outcome"))
    ['Class', 'Gender', 'Age']
    """
    name = None if target is None else required(target)
    return Learned(name, feature_list(features), checked_options(**options))
