"""Weka's ARFF: a header that declares each attribute, and then dense or sparse rows."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from bayesnets.core.errors import InvalidInput, TooLarge
from bayesnets.core.labels import Label, Matcher, listed
from bayesnets.core.limits import MAX_CELLS
from bayesnets.core.notes import counted
from bayesnets.tabular.read.files import File
from bayesnets.tabular.read.markers import BLANKS
from bayesnets.tabular.read.numbers import date_forms, dates_in, numbers_in
from bayesnets.tabular.read.source import Columns, Source, Wanted, renaming
from bayesnets.tabular.read.survey import EXACT
from bayesnets.tabular.read.texts import TEXT, texts_of

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_TOKEN = re.compile(rf"{_QUOTED}|%.*|[{{}}]|[^\s,{{}}%](?:[^\t\r\n,{{}}%]*[^\s,{{}}%])?")
_WORD = re.compile(rf"{_QUOTED}|%.*|[{{}}]|[^\s,{{}}%]+")
_ATTRIBUTE = re.compile(rf"(?i)@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\{{.*\}}.*|\w+).*")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_NUMERIC = ("numeric", "real", "integer")


@dataclass(frozen=True)
class _Attribute:
    name: str
    kind: str
    levels: list[str]


def is_arff(file: File) -> bool:
    lines = (line.strip().lower() for line in file.lines())
    first = next((line for line in lines if line and not line.startswith("%")), "")
    return re.match(r"@(relation|attribute)\s", first) is not None


def arff_source(file: File, names: Sequence[Label] | None, wanted: Wanted) -> Source:
    stripped = enumerate(map(str.strip, file.lines()), 1)
    lines = ((number, line) for number, line in stripped if line and not line.startswith("%"))
    attributes = _header(lines, file.name)
    own = renaming([attribute.name for attribute in attributes], names, file.name)
    numbers, rows = [], []
    for number, line in lines:
        numbers.append(number)
        rows.append(_row(line, attributes, f"{file.name}, line {number}"))
        if len(rows) * len(attributes) > MAX_CELLS:
            raise TooLarge(
                f"{file.name} passes ARFF's limit of {MAX_CELLS:,} cells. Save it as CSV."
            )
    tokens = zip(*rows, strict=True) if rows else [()] * len(attributes)
    table = {
        name: _column(attribute, cells, numbers, file.name)
        for name, attribute, cells in zip(own, attributes, tokens, strict=True)
    }

    def blocks(named: Sequence[Label], written: bool) -> Iterator[tuple[Columns, Columns]]:
        yield table, {name: table[name] for name in named}

    read = list(wanted.among(list(own), file.name))
    with_blanks = {name for name, column in table.items() if column.null_count}
    return Source(read, len(rows), (), with_blanks, blocks)


def _tokens(text: str, pattern: re.Pattern[str] = _TOKEN) -> list[str]:
    found = pattern.findall(text)
    return found[:-1] if found and found[-1].startswith("%") else found


def _unquoted(token: str) -> str:
    if len(token) > 1 and token[0] == token[-1] in "'\"":
        return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), token[1:-1])
    return token


def _header(lines: Iterator[tuple[int, str]], owner: str) -> list[_Attribute]:
    attributes: list[_Attribute] = []
    number = 0
    for number, line in lines:
        if line.lower().startswith("@data") and attributes:
            return attributes
        found = _ATTRIBUTE.fullmatch(line)
        if found and found[2].startswith("{"):
            inside = _tokens(found[2], _TOKEN if "," in found[2] else _WORD)[1:-1]
            levels = list(dict.fromkeys(_unquoted(token) for token in inside if token != "?"))
            attributes.append(_Attribute(_unquoted(found[1]), "nominal", levels))
        elif found and found[2].lower() in (*_NUMERIC, "string", "date"):
            attributes.append(_Attribute(_unquoted(found[1]), found[2].lower(), []))
        elif not line.lower().startswith("@relation"):
            raise InvalidInput(
                f"{owner}, line {number} should declare an attribute as numeric, string, date or "
                f"{{its, levels}}, but is {line[:60]!r}. Mend that line."
            )
    raise InvalidInput(f"{owner} ends at line {number}, before any @data. Check that it is whole.")


def _row(line: str, attributes: list[_Attribute], place: str) -> list[str]:
    """A token for each attribute. A sparse row leaves out zeros and first levels."""
    if not line.startswith("{"):
        row = _tokens(line, _TOKEN if "," in line or len(attributes) == 1 else _WORD)
        if len(row) != len(attributes):
            raise InvalidInput(
                f"{place} has {counted(len(row), 'cell')}, but the header declares "
                f"{counted(len(attributes), 'attribute')}. Mend that line."
            )
        return row
    row = [repr(attribute.levels[0]) if attribute.levels else "0" for attribute in attributes]
    pairs = _tokens(line, _WORD)[1:-1]
    try:
        for position, token in zip(pairs[::2], pairs[1::2], strict=True):
            row[range(len(row)).index(int(position))] = token
    except ValueError:
        raise InvalidInput(
            f"{place} should hold pairs of a position, from 0 to {len(row) - 1}, and a value. "
            "Mend that line."
        ) from None
    return row


def _column(
    attribute: _Attribute, tokens: Sequence[str], lines: list[int], owner: str
) -> pa.ChunkedArray:
    coded = pa.array(tokens, TEXT).dictionary_encode()
    distinct = coded.dictionary.to_pylist()
    cells = [None if token == "?" else _unquoted(token) for token in distinct]
    values, allowed = texts_of(cells), "a number"
    if attribute.kind == "nominal":
        levels = Matcher(attribute.levels, "level", attribute.name)
        values = pa.chunked_array(
            [[None if x is None else levels.find(x) for x in cells]], pa.int32()
        )
        allowed = f"one of {listed(attribute.levels)}"
    elif attribute.kind in _NUMERIC:
        values = numbers_in(values, ".")
        whole = pc.and_(pc.equal(values, pc.floor(values)), pc.less(pc.abs(values), EXACT))
        values = values.cast(pa.int64()) if pc.all(whole).as_py() else values
    elif attribute.kind == "date" and any(cells) and len(forms := date_forms(values)) == 1:
        values = dates_in(values, *forms)
    for token, cell, valid in zip(distinct, cells, values.is_valid().to_pylist(), strict=True):
        if not valid and cell is not None and cell not in BLANKS:
            raise InvalidInput(
                f"{owner}, line {lines[tokens.index(token)]} has {cell!r} for {attribute.name!r}, "
                f"which must be {allowed}, or ? for a blank. Mend that line or the header."
            )
    column = values.take(coded.indices)
    if attribute.kind != "nominal":
        return column
    return pa.chunked_array(
        [pa.DictionaryArray.from_arrays(column.combine_chunks(), pa.array(attribute.levels, TEXT))]
    )
