"""From coded rows and a recipe to a model, whether the rows are in memory or in parts."""

from collections.abc import Sequence

import numpy as np

from bayesnets.core.arrays import Floats
from bayesnets.core.errors import InvalidInput
from bayesnets.core.labels import Matcher
from bayesnets.core.model import (
    AnyModel,
    Family,
    JointModel,
    Model,
    Parents,
    check_table_sizes,
    families_of,
)
from bayesnets.core.priors import Dirichlet, Laplace, Prior
from bayesnets.core.variable import Variable
from bayesnets.learning.augmented import Augmented, in_batches
from bayesnets.learning.em import expectation_maximisation
from bayesnets.learning.recipes import Explicit, FullJoint, Naive, Recipe
from bayesnets.tabular.count import Coded, blanks_as_states, count_each, distinct, frequencies
from bayesnets.tabular.rows import Rows, check_joint_size


def estimate(data: Coded | Rows, recipe: Recipe, prior: Prior) -> tuple[AnyModel, tuple[str, ...]]:
    """The model, and notes for the user. The recipe's target, if any, is the first variable."""
    rows = Rows.of(data)
    prior = checked_prior(prior, rows.variables)
    if isinstance(recipe, FullJoint):
        kinds, target = rows.distinct(), None if recipe.target is None else len(rows.variables) - 1
        return joint_from_rows(kinds.select(recipe.order(kinds)), prior, target), ()
    parents, notes = _graph(rows, recipe)
    check_table_sizes(rows.variables, parents)
    counts = rows.count_each(families_of(parents))
    target = None if recipe.target is None else 0
    model = from_counts(rows.variables, parents, counts, prior, target)
    if not blanks_above_leaves(rows, parents):
        return model, notes
    model, more = expectation_maximisation(model, rows)
    return model, (*notes, *more)


def fixed_graph(recipe: Recipe, count: int) -> Parents:
    """The graph over so many variables, or () if it depends on the rows."""
    if not isinstance(recipe, Naive | Explicit):
        return ()
    anything = Variable(None, (None,))
    return recipe.parents(Coded((anything,) * count, np.empty((count, 0), np.int16)))


def _graph(rows: Rows, recipe: Recipe) -> tuple[Parents, tuple[str, ...]]:
    if fixed := fixed_graph(recipe, len(rows.variables)):
        return fixed, ()
    if isinstance(recipe, Augmented):
        sizes = [variable.size for variable in rows.variables]
        batches = in_batches(recipe.families(sizes), sizes)
        return recipe.parents_from(sizes, (t for x in batches for t in rows.count_each(x))), ()
    sample, name = rows.sample()
    note = f"Searched for the graph in {name}; every row was counted."
    return recipe.parents(sample), (note,) if name else ()


def checked_prior(prior: Prior, variables: Sequence[Variable]) -> Prior:
    if not isinstance(prior, Prior):
        raise InvalidInput(
            "prior= takes bn.BDeu(), bn.Laplace(), bn.Dirichlet(...), bn.Hierarchical() or "
            f"bn.NoPrior(), not {prior!r}."
        )
    if isinstance(prior, Dirichlet):
        return prior.for_variables(Matcher([v.name for v in variables], "variable", "the network"))
    return prior


def count_families(data: Coded, parents: Parents) -> list[Floats]:
    return count_each(data, families_of(parents))


def blanks_above_leaves(rows: Rows, parents: Parents) -> list[int]:
    """The variables that have children and blanks, so that counting alone would be biased."""
    return list(filter(rows.has_blanks, sorted(set().union(*parents))))


def from_counts(
    variables: tuple[Variable, ...],
    parents: Parents,
    counts: Sequence[Floats],
    prior: Prior,
    target: int | None = None,
) -> Model:
    families = tuple(
        Family(above, prior.estimate(cells, child, [variables[at] for at in above]), cells)
        for child, above, cells in zip(variables, parents, counts, strict=True)
    )
    return Model(variables, families, prior, target)


def joint_from_rows(data: Coded, prior: Prior, target: int | None) -> JointModel:
    """The full joint over the variables in this order. Blanks become a last state of their own."""
    rows = distinct(blanks_as_states(data.take(frequencies(data) > 0)))
    check_joint_size(rows)
    model = JointModel(rows.variables, rows.codes, frequencies(rows), prior, target)
    if model.mass > rows.total and isinstance(prior, Laplace):
        raise InvalidInput(
            f"Laplace would add {model.mass:.3g} imaginary rows to the full joint, and outweigh "
            f"the {rows.total:,.12g} real ones. Use BDeu, a smaller alpha or fewer features."
        )
    return model
