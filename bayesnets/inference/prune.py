"""Which tables a question needs, and the part that each variable plays in it."""

from typing import NamedTuple

import numpy as np

from bayesnets.core.arrays import Codes, Ints, Records
from bayesnets.core.compiled import internal
from bayesnets.inference.layout import Graph

# What a plan is for.
POSTERIOR = 0  # the query's distribution; the evidence's own probability matters only if zero
LIKELIHOOD = 1  # the evidence's probability
ANCESTORS = 2  # a pass back over the evidence and its ancestors
EVERYTHING = 3  # a pass back over every variable

# A variable's role.
CONSTANT = 0  # it has one state, or is not needed, so it is no table's axis
FREE = 1  # it is summed over, or asked about
FIXED = 2  # every row knows it, so it is an offset into the tables
OPTIONAL = 3  # a leaf that some rows know: an offset too, since blanks land on ones

PART = np.dtype(
    [
        ("role", np.int64),
        ("line", np.int64),  # in the codes, or -1
        ("rank", np.int64),  # the summed variables in order, then the query, then the observed
        ("leader", np.int64),  # towards the variable that stands for its piece of the graph
        ("needed", np.bool_),  # whether its table takes part
        ("asked", np.bool_),
        ("patchy", np.bool_),  # some rows know it and some do not
        ("inner", np.bool_),  # something besides its own table depends on it
        ("matters", np.bool_),  # its piece bears on the answer
    ],
    align=True,
)


class Question(NamedTuple):
    columns: Ints
    codes: Codes
    soft: Ints  # variables whose likelihoods follow the tables in the values, in this order
    query: Ints
    purpose: int


@internal
def prune(graph: Graph, question: Question, parts: Records) -> None:
    """Only ancestors of the query and the evidence matter: every other table sums to one."""
    rows = question.codes.shape[1]
    for variable in range(len(parts)):
        part = parts[variable]
        part.role, part.line, part.leader = CONSTANT, -1, variable
        part.needed = part.inner = question.purpose == EVERYTHING
        part.asked = part.patchy = part.matters = False
    for line in range(len(question.columns)):
        part, blanks = parts[question.columns[line]], 0
        for row in range(rows):
            blanks += question.codes[line, row] < 0
        if blanks < rows:
            part.line, part.needed, part.patchy = line, True, blanks > 0
    for variable in question.soft:
        parts[variable].needed = parts[variable].inner = parts[variable].matters = True
    for variable in question.query:
        parts[variable].needed = parts[variable].asked = parts[variable].matters = True
    for at in range(len(parts) - 1, -1, -1):
        variable = graph.order[at]
        part = parts[variable]
        if part.needed:
            for arc in range(graph.bounds[variable], graph.bounds[variable + 1]):
                parts[graph.parents[arc]].needed = parts[graph.parents[arc]].inner = True
            free = (part.line < 0) | part.asked | (part.patchy & part.inner)
            if graph.sizes[variable] > 1:
                part.role = FREE if free else OPTIONAL if part.patchy else FIXED


@internal
def drop_constant_factors(graph: Graph, parts: Records) -> None:
    """Evidence cuts the graph into pieces. One with no query and no zero only scales the answer.

    A table belongs to its variable's piece, which it joins with those of its free parents.
    """
    for variable in range(len(parts)):
        for arc in range(graph.bounds[variable], graph.bounds[variable + 1]):
            if parts[variable].needed and parts[graph.parents[arc]].role == FREE:
                parts[_leader(parts, variable)].leader = _leader(parts, graph.parents[arc])
    for variable in range(len(parts)):
        if parts[variable].matters | (parts[variable].needed & (graph.has_zero[variable] > 0)):
            parts[_leader(parts, variable)].matters = True
    for variable in range(len(parts)):
        if not parts[_leader(parts, variable)].matters:
            parts[variable].needed = False
            if parts[variable].role == FREE:
                parts[variable].role = CONSTANT


@internal
def _leader(parts: Records, member: int) -> int:
    while parts[member].leader != member:
        parts[member].leader = parts[parts[member].leader].leader
        member = parts[member].leader
    return member
