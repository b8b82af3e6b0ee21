"""How many rows stand behind an answer, and whether it is the prior's alone."""

from collections.abc import Iterable, Sequence

import numpy as np

from bayesnets.core.arrays import Flags, Floats
from bayesnets.core.model import AnyModel, Family, JointModel, Model
from bayesnets.inference.engine import engine_for
from bayesnets.inference.evidence import Evidence
from bayesnets.inference.joint import JointEngine
from bayesnets.inference.matching import matching_weight
from bayesnets.tabular.count import Coded


def rows_behind(stored: Coded, evidence: Evidence) -> Floats:
    """For each row of evidence, how many of the stored rows it does not rule out."""
    allowed = {at: np.sign(likelihoods) for at, likelihoods in evidence.soft.items()}
    return matching_weight(stored, (), evidence._replace(soft=allowed))[0]


def support(model: AnyModel, evidence: Evidence) -> Floats | None:
    """From the model's own counts, if some table spans all of the evidence."""
    if isinstance(model, JointModel):
        return rows_behind(JointEngine(model).stored, evidence)
    spanning = _counted_with(model, {*evidence.columns, *evidence.soft})
    return (
        np.max([_in_family(model, at, evidence) for at in spanning], axis=0) if spanning else None
    )


def prior_alone(model: AnyModel, event: Sequence[int], evidence: Evidence) -> Flags:
    """Rows for which a table of the event has no data, and the answer is what no data gives."""
    if isinstance(model, JointModel):
        return rows_behind(JointEngine(model).stored, evidence) == 0
    counted, (first, *others) = _counted_with(model, set(event)), event
    if model.by_em and not others and first in counted and is_entry(model, first, evidence):
        return _in_family(model, first, evidence) == 0  # EM's guesses at blanks are not data
    empty = np.zeros(evidence.rows, np.bool_)
    for child in counted:
        empty |= _in_family(model, child, evidence) == 0
    if empty.any():
        some = evidence.take(np.flatnonzero(empty))
        now, before = (engine_for(m).posterior(event, some) for m in (model, _before_data(model)))
        empty[empty] = np.isclose(now, before, rtol=1e-9, atol=0).all(axis=1)
    return empty


def is_entry(model: Model, child: int, evidence: Evidence) -> bool:
    """Whether the child's distribution under this evidence is one row of its own table."""
    below = model.ancestors([*evidence.columns, *evidence.soft])[child]
    return not below and set(model.parents[child]) <= set(evidence.columns)


def _counted_with(model: Model, members: Iterable[int]) -> list[int]:
    """The variables whose tables have counts, and an axis for each of the members."""
    return [
        child
        for child, family in enumerate(model.families)
        if family.counts is not None and {child, *family.parents}.issuperset(members)
    ]


def _in_family(model: Model, child: int, evidence: Evidence) -> Floats:
    """The family's counts that agree with as much of the evidence as concerns it."""
    counts, members = model.families[child].counts, [*model.parents[child], child]
    assert counts is not None
    cells = counts.nonzero()
    stored = Coded(
        tuple(model.variables[at] for at in members), np.array(cells, np.int16), counts[cells]
    )
    lines = [line for line, at in enumerate(evidence.columns) if at in members]
    columns = [members.index(evidence.columns[line]) for line in lines]
    soft = {members.index(at): each for at, each in evidence.soft.items() if at in members}
    return rows_behind(stored, Evidence(columns, evidence.codes[lines], soft))


def _before_data(model: Model) -> Model:
    families = list(model.families)
    for at, family in enumerate(families):
        if family.counts is not None and model.prior is not None:
            parents = [model.variables[parent] for parent in family.parents]
            table = model.prior.estimate(0 * family.counts, model.variables[at], parents)
            families[at] = Family(family.parents, table)
    return Model(model.variables, tuple(families))
