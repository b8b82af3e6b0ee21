"""Delimited text: which separator it has, and its rows."""

import csv
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial

import pyarrow as pa
import pyarrow.csv

from bayesnets.core.compiled import thread_count, threaded
from bayesnets.core.errors import InvalidInput
from bayesnets.tabular.read.files import File
from bayesnets.tabular.read.grid import Grid, Record
from bayesnets.tabular.read.options import SPACES
from bayesnets.tabular.read.texts import TEXT, Texts, may_hold

_SEPARATORS = "\t;|,"  # the comma loses a tie, since it also occurs in numbers and in prose


def delimited_grid(file: File, separator: str | None, skip: int) -> Grid:
    sample = list(
        itertools.islice(filter(str.strip, itertools.islice(file.lines(), skip, None)), 100)
    )
    if not separator and sample and re.match(r'\s*([\[{]\s*$|\[?\s*\{\s*")', sample[0]):
        raise InvalidInput(
            f"{file.name}, line {skip + 1} starts JSON, not a table. Save it as CSV."
        )
    separator = separator or _separator(sample, ".csv" in file.name.lower())
    quick = separator != SPACES and not re.search(
        f'(^|[{re.escape(separator)}]) +"', "".join(sample), re.M
    )
    tables = partial(_tables, file, separator) if quick else None
    return Grid(file.name, partial(_records, file, separator), tables, separator)


def _split(lines: Iterable[str], separator: str, strict: bool = False) -> Iterator[list[str]]:
    if separator == SPACES:
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _separator(sample: list[str], named_csv: bool) -> str:
    """The separator that gives the most rows one width."""
    if sample and (declared := re.fullmatch(r'"?sep=([\t!-~])"?\s*', sample[0])):
        return declared[1]

    def agreement(separator: str) -> tuple[float, int]:
        widths: Counter[int] = Counter()
        with suppress(csv.Error):
            widths.update(map(len, _split(lines, separator)))
        width = max(widths.keys() - {1}, key=widths.__getitem__, default=0)
        return widths[width] / max(1, widths.total()), width

    lines = [line for line in sample if not line.startswith(("# ", "```"))]
    shares = {separator: agreement(separator)[0] for separator in _SEPARATORS}
    best = max(shares, key=shares.__getitem__)
    if shares[best] >= 0.5:
        return best
    # Single spaces in a few cells are more likely one column of names than several columns.
    share, width = agreement(SPACES)
    aligned = any("  " in line.strip() for line in lines)
    quoted = bool(lines) and '" "' in lines[0]
    if quoted or (share >= 0.8 and (aligned or not named_csv or (width > 2 and share == 1))):
        return SPACES
    return best if shares[best] > 0.25 else ","


def _records(file: File, separator: str) -> Iterator[Record]:
    spanned: list[str] = []

    def lines() -> Iterator[str]:
        for line in file.lines():
            spanned.append(line)
            yield line

    number = 1
    try:
        for cells in _split(lines(), separator):
            # A stray quote swallows the rows after it, unless we insist on how it closes.
            if len(spanned) > 1 or (cells and cells[-1].endswith(("\n", "\r"))):
                list(_split(spanned, separator, strict=True))
            if cells:
                yield number, cells
            number += len(spanned)
            spanned.clear()
    except csv.Error:
        raise InvalidInput(
            f"{file.name}, line {number} opens a quote that does not close, or has a cell of over "
            f"{csv.field_size_limit():,} characters. Close or remove the quote."
        ) from None


def _tables(file: File, separator: str, skip: int, width: int, whole: bool) -> Iterator[pa.Table]:
    names = list(map(str, range(width)))
    options = (
        pa.csv.ReadOptions(
            block_size=2**21 if whole else 2**20,
            column_names=names,
            skip_rows=skip,
            encoding=file.encoding or "utf8",
        ),
        pa.csv.ParseOptions(delimiter=separator),
        pa.csv.ConvertOptions(
            column_types=dict.fromkeys(names, TEXT),
            null_values=[""],
            strings_can_be_null=True,
            check_utf8=False,  # cell by cell, which is slow; `_check` does it where it must
        ),
    )
    with file.open(mapped=whole) as stream:
        read = pa.csv.read_csv if whole else pa.csv.open_csv
        parts = read(stream, *options)
        for table in [parts] if whole else map(pa.table, parts):
            threaded(_check, table.columns, thread_count(table.nbytes / 20) if whole else 1)
            yield table


def _check(column: Texts) -> None:
    if may_hold(column, "\n", "\r"):
        raise pa.ArrowInvalid("a cell spans lines, so its quotes need checking")
    if may_hold(column, "\x80", "\xff"):
        column.validate(full=True)
