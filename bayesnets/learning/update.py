"""More rows for a fitted model: its counts, lined up with any new labels, plus theirs."""

from collections.abc import Sequence
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from bayesnets.core.arrays import Ints
from bayesnets.core.errors import InvalidInput
from bayesnets.core.labels import Label, in_order, listed
from bayesnets.core.model import AnyModel, JointModel, Model, check_table_sizes, families_of
from bayesnets.core.priors import Dirichlet
from bayesnets.core.variable import BLANK_STATE, Variable
from bayesnets.learning.estimate import (
    blanks_above_leaves,
    from_counts,
    joint_from_rows,
)
from bayesnets.tabular.count import Coded
from bayesnets.tabular.encode import Request
from bayesnets.tabular.profile import Profile
from bayesnets.tabular.rows import Rows, added, joined
from bayesnets.tabular.split import Split, from_frame, opened
from bayesnets.tabular.stream import Surveyed, check_few_enough
from bayesnets.tabular.summary import regrouped

REFIT = "Fit all the rows together with bn.fit."


def updated(model: AnyModel, data: Any, weights: Any) -> tuple[AnyModel, tuple[str, ...]]:
    """The model that one fit to the old rows and these would give, and notes for the user."""
    _check_can_update(model)
    with opened(data, weights, variables=model.variables, others=True) as table:
        parts = table if isinstance(table, Split) else from_frame(table)
        column = model.weighted_by
        if weights is None and column is not None and parts.names.find(column) is not None:
            weights = column
        more, notes = _with_rows(model, parts, weights)
    return replace(more, weighted_by=column), notes


def _check_can_update(model: AnyModel) -> None:
    if isinstance(model, JointModel):
        return
    if model.by_em:
        raise InvalidInput(
            "This network was fitted by EM, so its tables do not follow from counts that more "
            f"rows could add to. {REFIT}"
        )
    pairs = zip(model.variables, model.families, strict=True)
    bare = [variable.name for variable, family in pairs if family.counts is None]
    if model.prior is None or len(bare) == len(model.variables):
        raise InvalidInput(
            "This network has no counts to add to: it was written by hand, or saved in a format "
            f"other than JSON. {REFIT}"
        )
    if bare:
        raise InvalidInput(
            f"The table of {listed(bare)} was set by with_table or do, so it has no counts to add "
            "to. Update the fitted network first, and then change it."
        )


def _with_rows(model: AnyModel, table: Split, weights: Any) -> tuple[AnyModel, tuple[str, ...]]:
    names, every = model.names.labels, range(len(model.variables))
    order = sorted(every, key=lambda at: at != model.target)  # a request's target comes first
    columns = [order.index(at) for at in every]
    target = None if model.target is None else names[model.target]
    features = [names[at] for at in every if at != model.target]
    request = Request.of(table.names, target, features, weights)
    families = families_of(() if isinstance(model, JointModel) else model.parents)
    found = Surveyed.of(table, request, [tuple(columns[at] for at in x) for x in families])

    profiles = [found.summary.profiles[at] for at in columns]
    variables = tuple(map(_widened, model.variables, profiles))
    pairs = list(zip(model.variables, variables, strict=True))
    places = [_places(old, new) for old, new in pairs]
    notes = request.notes_on_blanks(found.summary.totals)
    if grown := [_gains(old, new) for old, new in pairs if new is not old]:
        notes.append(f"Added new states: {'; '.join(grown)}.")
    add = _add_to_joint if isinstance(model, JointModel) else _add_to_tables
    return add(model, found.rows(columns, variables), places), tuple(notes)


def _add_to_joint(model: Any, rows: Rows, places: Sequence[Ints]) -> JointModel:
    codes = np.array([to[line] for to, line in zip(places, model.rows, strict=True)], np.int16)
    both = joined([Coded(rows.variables, codes, model.counts), rows.distinct()])
    return joint_from_rows(both, model.prior, model.target)


def _add_to_tables(model: Any, rows: Rows, places: Sequence[Ints]) -> Model:
    variables, families = rows.variables, families_of(model.parents)
    if blank := blanks_above_leaves(rows, model.parents):
        raise InvalidInput(
            f"The new rows have blanks in {listed(variables[at].name for at in blank)}, which "
            f"other variables depend on. That takes EM, which needs the old rows too. {REFIT}"
        )
    check_table_sizes(variables, model.parents)
    old = []
    for child, members, family in zip(variables, families, model.families, strict=True):
        shape = tuple(variables[at].size for at in members)
        written = model.prior.tables.get(child.name, 0) if isinstance(model.prior, Dirichlet) else 0
        if shape != family.counts.shape and not isinstance(written, Real):
            raise InvalidInput(
                f"The new rows bring new labels, and the Dirichlet prior's table for "
                f"{child.name!r} has no pseudo-counts for them. Fit again with every label in "
                "states=, and a table to match."
            )
        old.append(regrouped(family.counts, [places[at] for at in members], shape))
    counts = added(old, rows.count_each(families))
    return from_counts(variables, model.parents, counts, model.prior, model.target)


def _widened(variable: Variable, profile: Profile) -> Variable:
    """The variable with the column's new labels, each where one fit would have put it."""
    if variable.edges is not None:
        return variable
    check_few_enough(profile)
    last = (BLANK_STATE,) if variable.has_blank_state else ()
    old = list(variable.states[: variable.size - len(last)])
    labels = profile.column.labels
    if all(type(state) is int for state in old):  # a blank makes floats of whole numbers
        labels = [int(x) if isinstance(x, float) and x.is_integer() else x for x in labels]
    codes = [variable.find(label) for label in labels]
    new = [label for label, code in zip(labels, codes, strict=True) if code is None]
    if not new:
        return variable
    states: list[Label]
    if profile.column.declared and [x for x in codes if x is not None] == list(range(len(old))):
        states = [x if code is None else old[code] for x, code in zip(labels, codes, strict=True)]
    elif old == in_order(old):
        states = in_order([*old, *new])
    else:
        states = [*old, *(new if profile.column.declared else in_order(new))]
    return replace(variable, states=(*states, *last))


def _places(old: Variable, new: Variable) -> Ints:
    return np.arange(old.size) if new is old else np.array(list(map(new.code, old.states)))


def _gains(old: Variable, new: Variable) -> str:
    return f"{listed((x for x in new.states if old.find(x) is None), most=5)} in {old.name!r}"
