"""What a reader finds in another program's file, and how that becomes a model.

A reader lists `Node`s and `Definition`s as they come. `assemble` matches them up and checks the
sizes that they declare, and only then has the numbers read.
"""

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np

from bayesnets.core.arrays import Floats
from bayesnets.core.errors import BayesNetsError, InvalidInput
from bayesnets.core.labels import Label, listed
from bayesnets.core.model import Family, Model, check_table_sizes
from bayesnets.core.variable import Variable
from bayesnets.core.written import TOLERANCE, as_array, as_probabilities
from bayesnets.formats.aliases import restored

Loaded: TypeAlias = tuple[Model, tuple[str, ...]]  # with notes for the user

ROUNDING = 0.01  # as in a row of 0.33 0.33 0.33, which pgmpy and bnlearn take too
_PIECE = re.compile(r".{1,1000000}\S*", re.DOTALL)
_UNDECODED = re.compile("[\udc80-\udcff]")


@dataclass(frozen=True)
class Node:
    """A variable under the file's own spellings."""

    line: int
    name: str
    states: Sequence[str]
    properties: Mapping[str, str] = field(default_factory=dict)
    kind: str | None = None  # what it is, if not a discrete chance node

    @cached_property
    def codes(self) -> dict[str, int]:
        return {state: code for code, state in enumerate(self.states)}


class Cells(NamedTuple):
    """A table, with an axis for each parent and then the child's.

    `remark` completes the sentence "The table of X ...", for a note.
    """

    table: Floats
    remark: str | None = None
    weights: bool = False  # whether the format lets its rows have any sum


@dataclass(frozen=True)
class Definition:
    """`read` takes the nodes of the parents and then the child's."""

    line: int
    child: str
    parents: Sequence[str]
    read: Callable[[Sequence[Node]], Cells]


def problem(line: int, message: str) -> InvalidInput:
    return InvalidInput(f"line {line}: {message}")


@contextmanager
def at_line(line: int) -> Iterator[None]:
    """Give a line to any error that has none."""
    try:
        yield
    except BayesNetsError as error:
        if str(error).startswith("line "):
            raise
        raise type(error)(f"line {line}: {error}") from None


def shape_of(family: Sequence[Node]) -> tuple[int, ...]:
    return tuple(len(node.states) for node in family)


def size_of(family: Sequence[Node]) -> int:
    return math.prod(shape_of(family))


def numbers(text: str, line: int, needed: int) -> Floats:
    """The numbers in a text that starts on this line, between spaces, commas or bars.

    It is read a piece at a time, since a list of words takes ten times the memory of their text,
    and no further than is `needed`. The caller checks the exact count.
    """
    text = text.replace(",", " ").replace("|", " ")
    found, count = [np.empty(0)], 0
    for piece in _PIECE.finditer(text):
        if count > needed:
            raise problem(line, f"Expected {needed:,} numbers, but found more.")
        try:
            found.append(np.array(piece.group().split(), dtype=np.float64))
        except ValueError:
            words = re.compile(r"\S+").finditer(text, piece.start())
            word = next(word for word in words if not _is_number(word.group()))
            line += text.count("\n", 0, word.start())
            raise problem(line, f"Expected a number, but found {word.group()[:40]!r}.") from None
        count += len(found[-1])
    return np.concatenate(found)


def _is_number(word: str) -> bool:
    try:
        float(word)
    except ValueError:
        return False
    return True


def check_count(count: int, family: Sequence[Node]) -> None:
    if count != (needed := size_of(family)):
        raise InvalidInput(
            f"The table of {family[-1].name!r} has {count:,} entries, but needs {needed:,}: "
            f"one for each combination of {listed(node.name for node in family)}."
        )


def laid_out(values: Floats, family: Sequence[Node], *, by_row: bool) -> Cells:
    """A flat list as a table. The child's state runs fastest if `by_row`, else slowest.

    Programs differ on this, so the other order is taken where it alone gives probabilities.
    """
    check_count(values.size, family)
    *above, own = shape_of(family)
    rows = values.reshape(*above, own)
    columns = np.moveaxis(values.reshape(own, *above), 0, -1)
    usual, other = (rows, columns) if by_row else (columns, rows)
    if above and not _sums_to_one(usual) and _sums_to_one(other):
        order = "slowest" if by_row else "fastest"
        return Cells(other, f"sums to one only with its own state running {order}, as it was read")
    return Cells(usual)


def _sums_to_one(table: Floats) -> bool:
    return bool(np.abs(table.sum(axis=-1) - 1).max() <= ROUNDING + 1e-12)


def assemble(nodes: Sequence[Node], definitions: Sequence[Definition], last_line: int) -> Loaded:
    _check_kinds(nodes, last_line)
    variables = tuple(map(_variable, nodes))
    positions: dict[str, int] = {}
    for at, node in enumerate(nodes):
        if positions.setdefault(node.name, at) != at:
            raise problem(node.line, f"{node.name!r} is declared twice. Rename or remove one.")
    ordered = _one_for_each(nodes, positions, definitions)
    parents = tuple(tuple(positions[name] for name in found.parents) for found in ordered)
    check_table_sizes(variables, parents)
    families = []
    remarks: dict[str, list[Label]] = {}
    with np.errstate(all="ignore"):  # a sum that overflows is refused for not being one
        for child, (found, above) in enumerate(zip(ordered, parents, strict=True)):
            with at_line(found.line):
                cells = found.read([nodes[at] for at in (*above, child)])
                table, scaled = probabilities(
                    cells, variables[child], [variables[at] for at in above]
                )
            families.append(Family(above, np.ascontiguousarray(table)))
            for remark in filter(None, (cells.remark, scaled)):
                remarks.setdefault(remark, []).append(variables[child].name)
    notes = tuple(
        f"The table of {'each of ' * (len(names) > 1)}{listed(names)} {remark}."
        for remark, names in remarks.items()
    )
    with at_line(last_line):
        return Model(variables, tuple(families)), notes


def _check_kinds(nodes: Sequence[Node], last_line: int) -> None:
    if not nodes:
        raise problem(last_line, "The file declares no variable. Check that it is whole.")
    if foreign := [node for node in nodes if node.kind]:
        named = ", ".join(f"the {node.kind} node {node.name!r}" for node in foreign[:12])
        raise problem(
            foreign[0].line,
            f"Cannot represent {named}{' and others' * (len(foreign) > 12)}. Only discrete chance "
            "nodes with full tables can be loaded. Convert or remove the rest.",
        )


def _variable(node: Node) -> Variable:
    with at_line(node.line):
        if _UNDECODED.search(node.name + "".join(node.states)):
            raise InvalidInput(
                f"A label of {node.name!r} is in another encoding. "
                "Name it, as in bn.load(path, encoding='latin-1'), or save the file as UTF-8."
            )
        return Variable(*restored(node.name, node.states, node.properties))


def _one_for_each(
    nodes: Sequence[Node], positions: Mapping[str, int], definitions: Sequence[Definition]
) -> list[Definition]:
    by_child: dict[str, Definition] = {}
    for found in definitions:
        family = (found.child, *found.parents)
        if unknown := [name for name in family if name not in positions]:
            raise problem(
                found.line, f"{unknown[0]!r} is not declared. The file has {listed(positions)}."
            )
        if len(set(family)) < len(family):
            raise problem(found.line, f"The table of {found.child!r} lists a variable twice.")
        if by_child.setdefault(found.child, found) is not found:
            raise problem(found.line, f"{found.child!r} has a second table. Remove one.")
    for node in nodes:
        if node.name not in by_child:
            raise problem(node.line, f"{node.name!r} has no table. Check that the file is whole.")
    return [by_child[node.name] for node in nodes]


def probabilities(
    cells: Cells, child: Variable, parents: Sequence[Variable]
) -> tuple[Floats, str | None]:
    """The checked table, and a remark if its rows were scaled by more than the usual trifle."""
    try:
        return as_probabilities(cells.table, child, parents), None
    except InvalidInput:
        if not (cells.weights or _sums_to_one(cells.table)):
            raise
    table = as_array(cells.table, child, parents)
    sums = table.sum(axis=-1, keepdims=True)
    remark = f"has rows whose sum is over {TOLERANCE} from one; each was divided by its sum"
    return as_probabilities(table / np.where(sums > 0, sums, 1), child, parents), remark
