"""Hugin's NET language, which SamIam, GeNIe, bnlearn, pgmpy and pyAgrum also write.

    node rain { states = ("yes" "no"); }
    potential ( wet | rain ) { data = ((0.9 0.1) (0.2 0.8)); }   % a comment

In `data` the first parent's state runs slowest and the child's fastest. Rows are weights: Hugin
divides each by its sum, and takes a potential without data as uniform.
"""

import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import TypeAlias

import numpy as np

from bayesnets.core.errors import InvalidInput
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
from bayesnets.formats.scanner import Scanner, unquoted, words
from bayesnets.formats.storage import MAX_DEPTH, check_limit

Attributes: TypeAlias = Mapping[str, tuple[int, str]]  # by name: its line, and its value as text

_KEYWORDS = (
    "net|class|instance|potential|discrete|continuous|decision|utility|function|temporal|"
    "states|data|experience|model_nodes|model_data"
)
# pgmpy takes whatever follows "node " for a variable, and cuts states at spaces and brackets.
NAMES = rf"(?!(?:{_KEYWORDS}|.*node)$){IDENTIFIER}"
STATES = r"[A-Za-z0-9_.<>=+$&'*:?@#!~^-]+"

_WORD = re.compile(r"[\w.-]+")
_TOO_DEEP = re.compile(rf"\((?:\s*\(){{{MAX_DEPTH}}}")
_AWKWARD = re.compile(r"[^\w .,<>+$&'*:?@#!-]|(?<=node) ")
_EXTRAS = ("model_data", "experience", "fading")
_FOREIGN = ("continuous", "decision", "utility", "function", "instance", "temporal")


def read(data: bytes, encoding: str) -> Loaded:
    scanner = Scanner(data, encoding, "%.*")
    nodes, definitions, in_class = [], [], False
    while scanner.peek() or in_class:
        line = scanner.line
        if in_class and scanner.skip("}"):
            if scanner.peek():
                raise problem(line, "The file has several classes. Save the network unfolded.")
            break
        word = scanner.take(_WORD)
        word = scanner.take(_WORD) if word == "discrete" else word
        if word == "class" and not in_class:
            in_class = bool(scanner.until("{"))
        elif in_class and word and scanner.skip("="):
            scanner.until(";")
        elif word == "net":
            _block(scanner)
        elif word == "node":
            nodes.append(_node(line, *_block(scanner)))
        elif word == "potential":
            definitions.append(_definition(line, *_block(scanner)))
        elif word in _FOREIGN:
            names = [name for name in words(_block(scanner)[0].partition(":")[0]) if name != "node"]
            nodes.append(Node(line, " ".join(names), (), kind=word))
        else:
            scanner.at -= len(word)
            raise scanner.unexpected("'net', 'node' or 'potential'" + " or '}'" * in_class)
    return assemble(nodes, definitions, scanner.line)


def write(model: Model, variables: Sequence[Spelt]) -> Iterator[str]:
    """Spaces and line breaks are where bnlearn, the strictest reader, needs them."""
    yield "net\n{\n}\n"
    for variable in variables:
        states = " ".join(f'"{state}"' for state in variable.states)
        yield f"node {variable.name}\n{{\n  states = ( {states} );\n"
        yield f'  label = "{_AWKWARD.sub("_", variable.label)}";\n'
        yield from (f'  {key} = "{text}";\n' for key, text in variable.properties.items())
        yield "}\n"
    for variable, family in zip(variables, model.families, strict=True):
        given = "".join(f" {variables[at].name}" for at in family.parents)
        yield f"potential ( {variable.name}{given and ' |'}{given} )\n{{\n  data ="
        # A bracket opens before each run of rows that share the states of the first parents.
        runs = np.cumprod(family.table.shape[-2::-1]).tolist() if family.parents else []
        for at, row in enumerate(family.table.reshape(-1, len(variable.states))):
            opening = "(" * sum(at % run == 0 for run in runs)
            closing = ")" * sum((at + 1) % run == 0 for run in runs)
            yield f"\n    {opening}( {' '.join(map(repr, row.tolist()))} ){closing}"
        yield ";\n}\n"


def _block(scanner: Scanner) -> tuple[str, Attributes]:
    """What stands before the braces, and the attributes between them."""
    header, attributes = scanner.until("{", within=";").strip(), {}
    while not scanner.skip("}"):
        name = scanner.take(_WORD)
        if not name or not scanner.skip("="):
            raise scanner.unexpected("'=' and a value" if name else "an attribute or '}'")
        scanner.peek()
        line, value = scanner.line, scanner.until(";").rstrip()
        if name in attributes and name in ("states", "data"):
            raise problem(line, f"{name!r} is given twice. Remove one.")
        attributes[name] = line, value
    return header, attributes


def _node(line: int, name: str, attributes: Attributes) -> Node:
    values = {key: value for key, (_, value) in attributes.items()}
    states = _list(attributes, "states")
    if not all(states or [""]):  # Hugin shows such states by their numbers
        marks, subtype = _list(attributes, "state_values"), unquoted(values.get("subtype", ""))
        if subtype == "interval":
            marks = [f"{low} - {high}" for low, high in itertools.pairwise(marks)]
        elif subtype == "boolean":
            marks = ["false", "true"]
        marks = marks or [str(code) for code in range(len(states))]
        states = [a or b for a, b in itertools.zip_longest(states, marks, fillvalue="")]
    return Node(line, name, states, values)


def _list(attributes: Attributes, name: str) -> list[str]:
    line, text = attributes.get(name, (0, "()"))
    if not (text.startswith("(") and text.endswith(")")):
        raise problem(line, f"Expected {name} in brackets, but found {text[:40]!r}.")
    return words(text[1:-1])


def _definition(line: int, header: str, attributes: Attributes) -> Definition:
    left, _, right = header[1:-1].partition("|")
    children = words(left)
    if len(children) != 1 or not (header.startswith("(") and header.endswith(")")):
        raise problem(line, f"Expected '( child | parents )', but found {header[:40]!r}.")
    return Definition(line, children[0], words(right), partial(_cells, attributes))


def _cells(attributes: Attributes, family: Sequence[Node]) -> Cells:
    name = family[-1].name
    extras = [key for key in _EXTRAS if re.search(r'[^\s(),"]', attributes.get(key, (0, ""))[1])]
    if "data" not in attributes:
        if "model_data" in extras:
            raise InvalidInput(
                f"Cannot represent the expression that defines {name!r}. "
                "Have Hugin generate the table, and save the network with it."
            )
        for key, (line, text) in attributes.items():
            if key not in ("model_nodes", *_EXTRAS) or "=" in text:  # a lost semicolon, say
                raise problem(line, f"Expected 'data' in the potential of {name!r}, not {key!r}.")
        shape = shape_of(family)
        return Cells(np.full(shape, 1 / shape[-1]), "has no data, which in Hugin means uniform")
    line, text = attributes["data"]
    with at_line(line):
        if _TOO_DEEP.search(text):
            check_limit(MAX_DEPTH + 1, MAX_DEPTH, "levels of nesting")
        values = numbers(text.replace("(", " ").replace(")", " "), line, size_of(family))
        if text.count("(") != text.count(")"):
            raise InvalidInput(f"The brackets in the data of {name!r} do not pair up.")
        check_count(values.size, family)
        # Brackets may be left out, but any that cut through a row show a table of another shape.
        size, first = len(family[-1].states), text[: text.find(")")].rpartition("(")[2]
        if ")" in text and len(numbers(first, line, values.size)) % size:
            raise InvalidInput(f"The data of {name!r} must be in groups of its {size} states.")
    remark = f"was read without its {' and '.join(extras)}" if extras else None
    return Cells(values.reshape(shape_of(family)), remark, weights=True)
