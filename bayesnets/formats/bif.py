"""The Interchange Format for Bayesian Networks, as Fabio Cozman describes it.

    variable rain { type discrete [ 2 ] { yes, no }; property position = (1, 2); }
    probability ( wet | rain ) { (yes) 0.9, 0.1; default 0.2, 0.8; }

A row for given parent states overrides a `table`, which overrides a `default` row. A `table` lists
all cells with the child's state running slowest, and the last parent's fastest.
"""

import itertools
import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import TypeAlias

import numpy as np

from bayesnets.core.arrays import Flags, Floats
from bayesnets.core.errors import InvalidInput
from bayesnets.core.labels import listed
from bayesnets.core.limits import MAX_STATES
from bayesnets.core.model import Model
from bayesnets.core.variable import check_state_count
from bayesnets.formats.aliases import IDENTIFIER, LIKE_A_ROW, Spelt
from bayesnets.formats.draft import (
    Cells,
    Definition,
    Loaded,
    Node,
    assemble,
    at_line,
    laid_out,
    numbers,
    problem,
    shape_of,
    size_of,
)
from bayesnets.formats.scanner import Scanner, unquoted, words
from bayesnets.formats.storage import MAX_ITEMS, check_limit

Statement: TypeAlias = tuple[int, str]  # its line, and its text without the semicolon

_KEYWORDS = "network|variable|probability|property|type|discrete|default|table"
_WORD = rf"(?!(?:{_KEYWORDS})$){IDENTIFIER}"
NAMES = rf"(?!.*{LIKE_A_ROW}){_WORD}"
STATES = rf"{_WORD}|0|[1-9][0-9]{{0,8}}"

_COMMENT = r"//.*|/\*[\s\S]*?(?:\*/|\Z)"
_BLOCK = re.compile(r"(?:network|variable|probability)\b")
_PLAIN = re.compile(r'[^}"/]{0,1000000}')
_PROPERTY = re.compile(r'property\b[^;"]*(?:(?:"[^"\n]*"|"(?![^"\n]*"))[^;"]*){0,10000};')
_KEY_AND_VALUE = re.compile(r'property[\s"]*(\w*)[\s=]*(.*)', re.DOTALL)
_TYPE = re.compile(r"type\s+discrete\s*\[\s*([0-9]{1,18})\s*\][\s=]*\{(.*)\}\s*", re.DOTALL)
_PHRASE = re.compile(r"[(\[][^,()\[\]]*,[^,()\[\]]*[)\]\[]|[^,|\s][^,|]*")
_BATCH = 2**14  # rows that are turned into numbers at once


def read(data: bytes, encoding: str) -> Loaded:
    scanner = Scanner(data, encoding, _COMMENT)
    nodes, blocks = [], []
    while scanner.peek():
        line = scanner.line
        keyword = scanner.take(_BLOCK)
        if not keyword:
            raise scanner.unexpected("'network', 'variable', 'probability' or a // comment")
        header, start = scanner.until("{").strip(), scanner.at
        statements = _statements(scanner)
        if keyword == "variable":
            nodes.append(_node(line, unquoted(header), statements))
        elif keyword == "probability":
            blocks.append((line, header, partial(_cells, statements, scanner.at - start)))
        scanner.skip(";")
    names = {node.name for node in nodes}
    definitions = [Definition(line, *_family(line, text, names), f) for line, text, f in blocks]
    return assemble(nodes, definitions, scanner.line)


def write(model: Model, variables: Sequence[Spelt]) -> Iterator[str]:
    """Spaces and line breaks are where bnlearn, the strictest reader, needs them."""
    every = sum(family.table.size // family.table.shape[-1] for family in model.families)
    check_limit(every + 20 * len(variables), MAX_ITEMS, "names and rows")  # as `read` would
    yield "network unknown {\n}\n"
    for variable in variables:
        yield f"variable {variable.name} {{\n"
        yield f"  type discrete [ {len(variable.states)} ] {{ {', '.join(variable.states)} }};\n"
        yield from (f'  property {key} = "{text}";\n' for key, text in variable.properties.items())
        yield "}\n"
    for variable, family in zip(variables, model.families, strict=True):
        parents = [variables[at] for at in family.parents]
        given = " | " + ", ".join(parent.name for parent in parents) if parents else ""
        yield f"probability ( {variable.name}{given} ) {{\n"
        rows = family.table.reshape(-1, len(variable.states))
        for states, row in zip(itertools.product(*(p.states for p in parents)), rows, strict=True):
            head = f"({', '.join(states)})" if parents else "table"
            yield f"  {head} {', '.join(map(repr, row.tolist()))};\n"
        yield "}\n"


def _statements(scanner: Scanner) -> Iterator[Statement]:
    """Move past the block. Stretches without strings or comments are cut up later, in bulk."""
    stretches: list[Iterable[Statement]] = []
    while not scanner.skip("}"):
        line, start = scanner.line, scanner.at
        plain = _PLAIN.match(scanner.text, start)
        if plain and (end := scanner.text.rfind(";", start, plain.end())) >= 0:
            stretches.append(_cut(line, scanner.text, start, end))
            scanner.count(scanner.text.count(";", start, end))
            scanner.at = end + 1
        else:
            text = scanner.take(_PROPERTY)[:-1] or scanner.until(";", within="{}")
            stretches.append([(line, text)])
    return itertools.chain.from_iterable(stretches)


def _cut(line: int, text: str, start: int, end: int) -> Iterator[Statement]:
    for piece in text[start:end].split(";"):
        line += piece.count("\n")
        if statement := piece.lstrip():
            yield line - statement.count("\n"), statement


def _listed(text: str, right: Callable[[list[str]], bool]) -> list[str]:
    """The names in a list. pgmpy and bnlearn leave spaces and intervals in them without quotes."""
    found = words(text)
    if right(found):
        return found
    phrases = itertools.islice(_PHRASE.finditer(text), MAX_STATES + 1)
    longer = [unquoted(phrase.group().strip()) for phrase in phrases]
    return longer if right(longer) else found


def _node(line: int, name: str, statements: Iterable[Statement]) -> Node:
    states, properties = None, {}
    for at, statement in statements:
        if found := _KEY_AND_VALUE.match(statement):
            properties[found[1]] = found[2]
        elif (found := _TYPE.fullmatch(statement)) and states is None:
            states = _states(at, name, int(found[1]), found[2])
        elif found := re.match(r"type\s+(continuous|decision|utility)", statement):
            return Node(line, name, (), kind=found[1])
        else:
            wanted = "one 'type discrete [ 2 ] { a, b };' and any properties"
            raise problem(at, f"Expected {wanted}, but found {statement[:40]!r}.")
    return Node(line, name, states or (), properties)


def _states(line: int, name: str, count: int, text: str) -> list[str]:
    with at_line(line):
        check_state_count(name, count)
    states = _listed(text, lambda found: len(found) == count)
    if len(states) != count:
        raise problem(line, f"{name!r} declares {count} states, but lists {listed(states)}.")
    return states


def _family(line: int, header: str, names: set[str]) -> tuple[str, list[str]]:
    family = _listed(header[1:-1], names.issuperset)
    if not (family and header.startswith("(") and header.endswith(")")):
        raise problem(line, f"Expected '( child | parents )', but found {header[:40]!r}.")
    return family[0], family[1:]


def _cells(statements: Iterator[Statement], length: int, family: Sequence[Node]) -> Cells:
    """The table that a probability block of so many characters gives."""
    *parents, child = family
    shape = shape_of(family)
    table = np.empty((math.prod(shape[:-1]), shape[-1]))
    filled = np.zeros(len(table), dtype=bool)
    usual = {}  # where each row belongs, by the way in which most programs write its head
    if len(table) <= min(length, 2**18):
        heads = map(", ".join, itertools.product(*(parent.states for parent in parents)))
        usual = dict(zip(heads, itertools.count()))
    wholes = {}
    while batch := list(itertools.islice(statements, _BATCH)):
        rows = []
        for line, statement in batch:
            head, _, tail = statement.rpartition(")")
            if head[:1] == "(":
                place = usual.get(head := head[1:].strip())
                rows.append((line, _place(line, head, parents) if place is None else place, tail))
            elif whole := re.match("table|default", statement):
                if whole.group() in wholes:
                    raise problem(line, f"{child.name!r} has a second {whole.group()}. Remove one.")
                wholes[whole.group()] = line, statement[whole.end() :]
            else:
                _check_property(line, statement, child)
        if rows:
            _fill(table, filled, rows, child)
    rest = Cells(table)
    if "table" in wholes:
        rest = _whole_table(*wholes["table"], family)
        table[~filled] = rest.table.reshape(table.shape)[~filled]
    elif "default" in wholes:
        np.copyto(table, _row(*wholes["default"], child), where=~filled[:, None])
    elif not filled.all():
        codes = np.unravel_index(filled.argmin(), shape[:-1]) if parents else ()
        states = ", ".join(repr(p.states[int(c)]) for p, c in zip(parents, codes, strict=True))
        absent = f"row for ({states})" if parents else "numbers"
        raise InvalidInput(f"{child.name!r} has no {absent}. Add what is missing, or a default.")
    return rest._replace(table=table.reshape(shape))


def _check_property(line: int, statement: str, child: Node) -> None:
    found = _KEY_AND_VALUE.match(statement)
    if not found:
        wanted = "a row, 'table', 'default' or 'property'"
        raise problem(line, f"Expected {wanted}, but found {statement[:40]!r}.")
    if found[1] == "function":
        raise problem(
            line,
            f"Cannot represent the noisy function {found[2][:20]!r} of {child.name!r}. "
            "Write its table out in full, and remove the property.",
        )


def _place(line: int, head: str, parents: Sequence[Node]) -> int:
    states = _listed(head, lambda found: len(found) == len(parents))
    if len(states) != len(parents):
        names = listed(parent.name for parent in parents) or "none"
        raise problem(line, f"The row {head[:40]!r} needs a state for each parent: {names}.")
    place = 0
    for parent, state in zip(parents, states, strict=True):
        if state not in parent.codes:
            raise problem(
                line, f"{state!r} is not a state of {parent.name!r}: {listed(parent.states)}."
            )
        place = place * len(parent.states) + parent.codes[state]
    return place


def _fill(table: Floats, filled: Flags, rows: list[tuple[int, int, str]], child: Node) -> None:
    """Enter rows, each a line, a place and its numbers as text."""
    _, places, tails = zip(*rows, strict=True)
    size, at = table.shape[1], np.array(places)
    try:
        # A mark ends each row, so that a long row cannot make up for a short one.
        values = numbers(" -1 ".join([*tails, ""]), 0, len(rows) * (size + 1))
        values = values.reshape(len(rows), size + 1)
        sound = values[:, :size].min() >= 0 and len(set(places)) == len(rows)
    except ValueError:
        sound = False
    if sound and not filled[at].any():
        table[at], filled[at] = values[:, :size], True
        return
    for line, place, tail in rows:  # one by one, to find the line at fault
        if filled[place]:
            raise problem(line, f"{child.name!r} has this row twice. Remove one.")
        table[place], filled[place] = _row(line, tail, child), True


def _row(line: int, text: str, child: Node) -> Floats:
    row = numbers(text, line, len(child.states))
    if len(row) != len(child.states) or not row.min() >= 0:
        raise problem(
            line, f"A row of {child.name!r} needs {len(child.states)} numbers, none negative."
        )
    return row


def _whole_table(line: int, text: str, family: Sequence[Node]) -> Cells:
    values = numbers(text, line, size_of(family))
    *above, own = shape_of(family)
    absent = size_of(family) - values.size
    # The description pads any short table. Losing a whole state is surely a mistake, though.
    if 0 < absent < math.prod(above):
        columns = np.pad(values, (0, absent)).reshape(own, *above)
        remark = "is too short, and was padded with zeros as the format prescribes"
        return Cells(np.moveaxis(columns, 0, -1), remark, weights=True)
    with at_line(line):
        return laid_out(values, family, by_row=False)
