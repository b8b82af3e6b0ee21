"""XMLBIF, the XML form of the Interchange Format, from JavaBayes, Weka, pgmpy and pyAgrum.

In version 0.3 a TABLE has the first GIVEN's state running slowest and the child's fastest. Earlier
versions say VALUE and PROBABILITY for OUTCOME and DEFINITION, and have the child's slowest.
"""

from collections.abc import Iterator, Sequence
from functools import partial

from bayesnets.core.model import Model
from bayesnets.formats.aliases import Spelt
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

# Readers drop outer spaces, and some squeeze a run of them into one.
NAMES = STATES = rf"(?!\s|.*\s$|.*\s\s){CHARACTER}+"

_OLD_DECLARATION = b'<?XML VERSION="1.0"?>'  # from JavaBayes; XML has since banned the capitals


def read(data: bytes, encoding: str) -> Loaded:
    root = parse(data.removeprefix(_OLD_DECLARATION), encoding).one("bif")
    network = root.one("network")
    current = root.attributes.get("version") == "0.3"
    nodes = [_node(element) for element in network.all("variable")]
    definitions = [
        Definition(
            element.line,
            element.one("for").text.strip(),
            [given.text.strip() for given in element.all("given")],
            partial(_cells, element, current or element.tag == "definition"),
        )
        for element in network.all("definition", "probability")
    ]
    return assemble(nodes, definitions, network.line)


def write(model: Model, variables: Sequence[Spelt]) -> Iterator[str]:
    yield f'{DECLARATION}<BIF VERSION="0.3">\n<NETWORK>\n<NAME>unknown</NAME>\n'
    for variable in variables:
        yield f'<VARIABLE TYPE="nature">\n  <NAME>{escaped(variable.name)}</NAME>\n'
        yield from (f"  <OUTCOME>{escaped(state)}</OUTCOME>\n" for state in variable.states)
        yield from (f"  <PROPERTY>{k} = {v}</PROPERTY>\n" for k, v in variable.properties.items())
        yield "</VARIABLE>\n"
    for variable, family in zip(variables, model.families, strict=True):
        yield f"<DEFINITION>\n  <FOR>{escaped(variable.name)}</FOR>\n"
        yield from (f"  <GIVEN>{escaped(variables[at].name)}</GIVEN>\n" for at in family.parents)
        yield "  <TABLE>\n"
        yield from (f"    {row} \n" for row in rows_as_text(family.table))
        yield "  </TABLE>\n</DEFINITION>\n"
    yield "</NETWORK>\n</BIF>\n"


def _node(element: Element) -> Node:
    types = [element.attributes.get("type", ""), *(each.text for each in element.all("type"))]
    kinds = {text.strip().lower() for text in types} - {"", "nature", "chance", "discrete"}
    pairs = (each.text.partition("=") for each in element.all("property"))
    return Node(
        element.line,
        element.one("name").text.strip(),
        [outcome.text.strip() for outcome in element.all("outcome", "value")],
        {key.strip(): value for key, _, value in pairs},
        repr(min(kinds))[1:-1] if kinds else None,
    )


def _cells(definition: Element, by_row: bool, family: Sequence[Node]) -> Cells:
    for other in definition.children:
        if other.tag not in ("for", "given", "table", "property"):
            raise problem(other.line, f"Cannot read <{other.tag}>. Give all numbers in <TABLE>.")
    table = definition.one("table")
    with at_line(table.line):
        return laid_out(numbers(table.text, table.line, size_of(family)), family, by_row=by_row)
