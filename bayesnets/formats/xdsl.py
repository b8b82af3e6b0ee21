"""XDSL, the format of GeNIe and SMILE.

In <probabilities> the first parent's state runs slowest and the node's own fastest. A node must
come after its parents. What lies under <extensions> is for display only.
"""

import graphlib
import re
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from bayesnets.core.arrays import Floats
from bayesnets.core.errors import InvalidInput
from bayesnets.core.labels import listed, printable
from bayesnets.core.model import Model
from bayesnets.formats.aliases import IDENTIFIER, Spelt
from bayesnets.formats.draft import (
    Cells,
    Definition,
    Loaded,
    Node,
    assemble,
    at_line,
    check_count,
    numbers,
    problem,
    shape_of,
    size_of,
)
from bayesnets.formats.xml_tree import (
    CHARACTER,
    DECLARATION,
    Element,
    escaped,
    parse,
    rows_as_text,
)

NAMES = STATES = IDENTIFIER

_KINDS = {"cpt": None, "deterministic": None, "noisymax": "noisy-MAX", "mau": "utility"}
_BACKWARDS_UP_TO = (3, 3, 1)  # the last aGrUM known to write the first parent's state fastest


def read(data: bytes, encoding: str) -> Loaded:
    root = parse(data, encoding).one("smile")
    elements = root.one("nodes").children
    display = [genie for each in root.all("extensions") for genie in each.all("genie")]
    writer = display[0].attributes.get("app", "") if display else ""
    if writer == "bayesnets":  # the order of display is the one that the variables had
        order = {node.attribute("id"): at for at, node in enumerate(display[0].all("node"))}
        elements = sorted(elements, key=lambda node: order.get(node.attribute("id"), len(order)))
    version = re.fullmatch(r"aGrUM (\d{1,4})\.(\d{1,4})\.(\d{1,4}).*", writer)
    backwards = version is not None and tuple(map(int, version.groups())) <= _BACKWARDS_UP_TO
    nodes = [_node(element) for element in elements]
    definitions = [
        Definition(
            element.line,
            element.attribute("id"),
            [name for parents in element.all("parents") for name in parents.text.split(None, 999)],
            partial(_cells, element, backwards),
        )
        for element in elements
    ]
    return assemble(nodes, definitions, root.line)


def write(model: Model, variables: Sequence[Spelt]) -> Iterator[str]:
    yield f'{DECLARATION}<smile version="1.0" id="unknown" numsamples="10000">\n  <nodes>\n'
    for child in model.order:
        variable, family = variables[child], model.families[child]
        yield f'    <cpt id="{variable.name}">\n'
        yield from (f'      <state id="{state}" />\n' for state in variable.states)
        if parents := " ".join(variables[at].name for at in family.parents):
            yield f"      <parents>{parents}</parents>\n"
        yield "      <probabilities>"  # on one line, since pgmpy splits it at single spaces
        yield from (" " * (at > 0) + row for at, row in enumerate(rows_as_text(family.table)))
        yield "</probabilities>\n"
        for key, text in variable.properties.items():
            yield f'      <property id="{key}">{text}</property>\n'
        yield "    </cpt>\n"
    yield '  </nodes>\n  <extensions>\n    <genie version="1.0" app="bayesnets" name="unknown">\n'
    for variable, (left, top) in zip(variables, _corners(model), strict=True):
        label = escaped("".join(re.findall(CHARACTER, printable(variable.label))))
        yield (
            f'      <node id="{variable.name}">\n'
            f"        <name>{label}</name>\n"
            '        <interior color="e5f6f7" />\n'
            '        <outline color="000080" />\n'
            '        <font color="000000" name="Arial" size="8" />\n'
            f"        <position>{left} {top} {left + 110} {top + 50}</position>\n"
            "      </node>\n"
        )
    yield "    </genie>\n  </extensions>\n</smile>\n"


def _corners(model: Model) -> list[tuple[int, int]]:
    """Where GeNIe is to show each node: in rows, below its parents."""
    corners: dict[int, tuple[int, int]] = {}
    top = 30
    sorter = graphlib.TopologicalSorter(dict(enumerate(model.parents)))
    sorter.prepare()
    while row := sorted(sorter.get_ready()):
        corners |= {at: (30 + 140 * column, top) for column, at in enumerate(row)}
        sorter.done(*row)
        top += 100
    return [corners[at] for at in range(len(corners))]


def _node(element: Element) -> Node:
    name, kind = element.attribute("id"), _KINDS.get(element.tag, element.tag)
    if kind or "dynamic" in element.attributes:
        return Node(element.line, name, (), kind=kind or "temporal")
    states = [state.attribute("id") for state in element.all("state")]
    properties = {each.attribute("id"): each.text for each in element.all("property")}
    return Node(element.line, name, states, properties)


def _cells(element: Element, backwards: bool, family: Sequence[Node]) -> Cells:
    source = element.one("probabilities" if element.tag == "cpt" else "resultingstates")
    with at_line(source.line):
        if element.tag == "cpt":
            values = numbers(source.text, source.line, size_of(family))
            check_count(values.size, family)
        else:
            values = _certain(source, family)
    *above, own = shape_of(family)
    if backwards and len(above) > 1:
        table = np.moveaxis(values.reshape(*reversed(above), own).T, 0, -1)
        return Cells(table, "was read with its first parent running fastest, as pyAgrum writes it")
    return Cells(values.reshape(*above, own))


def _certain(source: Element, family: Sequence[Node]) -> Floats:
    """The rows of a deterministic node, which names one state for each."""
    *above, own = shape_of(family)
    child, rows = family[-1], int(np.prod(above))
    results = source.text.split(maxsplit=rows)
    if len(results) != rows:
        raise InvalidInput(f"{child.name!r} needs {rows:,} resulting states, one for each row.")
    if unknown := set(results) - child.codes.keys():
        raise problem(
            source.line,
            f"{min(unknown)!r} is not a state of {child.name!r}: {listed(child.states)}.",
        )
    values = np.zeros((rows, own))
    values[np.arange(rows), [child.codes[state] for state in results]] = 1
    return values
