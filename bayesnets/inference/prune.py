"""Which tables a question needs, and the part that each variable plays in it."""

from typing import NamedTuple

import numpy as np

from bayesnets.core.arrays import Codes, Ints
from bayesnets.core.compiled import inlined, internal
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


class Question(NamedTuple):
    columns: Ints
    codes: Codes
    soft: Ints  # variables whose likelihoods follow the tables in the values, in this order
    query: Ints
    purpose: int


class Part(NamedTuple):
    roles: Ints
    lines: Ints  # each variable's line in the codes, or -1
    needed: Ints  # whether its table takes part


@internal
def prune(graph: Graph, question: Question) -> Part:
    """Only ancestors of the query and the evidence matter: every other table sums to one."""
    count = len(graph.sizes)
    roles, lines, needed, patchy, inner = np.zeros((5, count), np.int64)
    for variable in range(count):
        lines[variable] = -1
        needed[variable] = inner[variable] = question.purpose == EVERYTHING
    for line, variable in enumerate(question.columns):
        blanks = 0
        for row in range(question.codes.shape[1]):
            blanks += question.codes[line, row] < 0
        if blanks < question.codes.shape[1]:
            lines[variable], needed[variable], patchy[variable] = line, 1, blanks > 0
    for variable in question.soft:
        needed[variable] = inner[variable] = 1
    for variable in question.query:
        needed[variable] = inner[variable] = patchy[variable] = 1
    for at in range(count - 1, -1, -1):
        variable = graph.order[at]
        if needed[variable]:
            for arc in range(graph.bounds[variable], graph.bounds[variable + 1]):
                needed[graph.parents[arc]] = inner[graph.parents[arc]] = 1
            if graph.sizes[variable] == 1:
                roles[variable] = CONSTANT
            elif lines[variable] < 0 or (patchy[variable] and inner[variable]):
                roles[variable] = FREE
            else:
                roles[variable] = OPTIONAL if patchy[variable] else FIXED
    part = Part(roles, lines, needed)
    if question.purpose == POSTERIOR:
        _drop_constant_factors(graph, question, part)
    return part


@inlined
def _drop_constant_factors(graph: Graph, question: Question, part: Part) -> None:
    """Evidence cuts the graph into pieces. One with no query and no zero only scales the answer."""
    count = len(graph.sizes)
    leaders, matters = np.zeros((2, count), np.int64)
    for variable in range(count):
        leaders[variable] = variable
    # A table belongs to its variable's piece, which it joins with those of its free parents.
    for variable in range(count):
        for arc in range(graph.bounds[variable], graph.bounds[variable + 1]):
            if part.needed[variable] and part.roles[graph.parents[arc]] == FREE:
                leaders[_leader(leaders, variable)] = _leader(leaders, graph.parents[arc])
    for variable in range(count):
        matters[_leader(leaders, variable)] |= part.needed[variable] & graph.has_zero[variable]
    for variable in question.query:
        matters[_leader(leaders, variable)] = 1
    for variable in question.soft:
        matters[_leader(leaders, variable)] = 1
    for variable in range(count):
        if not matters[_leader(leaders, variable)]:
            part.needed[variable] = 0
            if part.roles[variable] == FREE:
                part.roles[variable] = CONSTANT


@internal
def _leader(leaders: Ints, member: int) -> int:
    while leaders[member] != member:
        leaders[member] = leaders[leaders[member]]
        member = leaders[member]
    return member
