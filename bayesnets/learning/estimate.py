"""From coded rows and a recipe to a model."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bayesnets.core.arrays import BLANK, Floats
from bayesnets.core.errors import InvalidInput
from bayesnets.core.labels import Matcher
from bayesnets.core.model import AnyModel, Family, JointModel, Model, Parents, check_table_sizes
from bayesnets.core.priors import Dirichlet, Laplace, Prior
from bayesnets.core.variable import BLANK_STATE, Variable
from bayesnets.learning.recipes import FullJoint, Recipe
from bayesnets.tabular.count import Coded, count_each, distinct, frequencies


def estimate(data: Coded, recipe: Recipe, prior: Prior) -> tuple[AnyModel, tuple[str, ...]]:
    """The model, and notes for the user. The recipe's target, if any, is the first variable."""
    prior = checked_prior(prior, data.variables)
    if isinstance(recipe, FullJoint):
        target = None if recipe.target is None else len(data.variables) - 1
        return joint_from_rows(data.select(recipe.order(data)), prior, target), ()
    parents = recipe.parents(data)
    check_table_sizes(data.variables, parents)
    counts = count_families(data, parents)
    target = None if recipe.target is None else 0
    model = from_counts(data.variables, parents, counts, prior, target)
    if not blanks_above_leaves(data, parents):
        return model, ()
    from bayesnets.learning.em import expectation_maximisation  # it builds on this module

    return expectation_maximisation(model, data)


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
    return count_each(data, [(*above, child) for child, above in enumerate(parents)])


def blanks_above_leaves(data: Coded, parents: Parents) -> bool:
    """Whether a variable with children has blanks, so that counting alone would be biased."""
    return any(data.codes[at].min(initial=0) == BLANK for at in set().union(*parents))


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
    rows = distinct(data)
    rows = rows.take(frequencies(rows) > 0)
    variables = list(rows.variables)
    for at in np.flatnonzero(rows.codes.min(axis=1) == BLANK).tolist():
        if not variables[at].has_blank_state:
            variables[at] = replace(variables[at], states=(*variables[at].states, BLANK_STATE))
        rows.codes[at, rows.codes[at] == BLANK] = variables[at].size - 1
    rows = distinct(Coded(tuple(variables), rows.codes, rows.weights))
    model = JointModel(rows.variables, rows.codes, frequencies(rows), prior, target)
    if model.mass > rows.total and isinstance(prior, Laplace):
        raise InvalidInput(
            f"Laplace would add {model.mass:.3g} imaginary rows to the full joint, and outweigh "
            f"the {rows.total:,.12g} real ones. Use BDeu, a smaller alpha or fewer features."
        )
    return model
