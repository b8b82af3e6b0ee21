"""The rows of a table, in blocks: without empty rows, repeats of the header and a footer."""

import itertools
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bayesnets.core.errors import InvalidInput
from bayesnets.core.notes import counted
from bayesnets.tabular.read.grid import Grid, Record, tables_of
from bayesnets.tabular.read.layout import NUMERAL, REMARK, Layout
from bayesnets.tabular.read.markers import BLANKS
from bayesnets.tabular.read.texts import PADDING, TEXT, Texts, may_hold

BLOCK_BYTES = 2**25
TOTAL = re.compile(
    r"((grand |sub-?)?totals?|sum|summe|gesamt|totaal|totale|итого|合計|合计)( ?\(.*\))?:?", re.I
)
_SUMMARY = re.compile(rf"({TOTAL.pattern}|(mean|average|avg|median):?|n ?= ?[\d,]+)", re.I)
# These may be a name or a label too, so they are skipped only below one of those.
STATISTIC = re.compile(r"(?i)(sd|std\.?( ?dev\.?)?|min|max|count|all|overall):?")
_TAIL = 20  # rows in which a footer is looked for


@dataclass(frozen=True)
class Body:
    grid: Grid
    layout: Layout
    footer: int | None

    def blocks(self, whole: bool, notes: list[str]) -> Iterator[pa.Table]:
        """One block or more, and only one if `whole`. What is skipped is added to the notes."""
        names = list(map(str, range(len(self.layout.names))))
        held = [pa.schema(dict.fromkeys(names, TEXT)).empty_table()]
        size = empty = repeats = 0
        tail = max(_TAIL, self.footer or 0)
        for table in self._tables(whole):
            blank, twins = self._empty_rows(table), self._repeated_headers(table)
            if len(blank) or len(twins):
                empty, repeats = empty + len(blank), repeats + len(twins)
                table = table.filter(np.isin(np.arange(len(table)), [*blank, *twins], invert=True))
            held.append(table)
            size += 0 if whole else table.nbytes
            if size > BLOCK_BYTES and len(block := pa.concat_tables(held)) > tail:
                yield block[:-tail]
                held, size = [block[-tail:]], 0
        block, name = pa.concat_tables(held), self.grid.name
        if empty:
            notes.append(f"Skipped {counted(empty, 'empty row')} in {name}.")
        if repeats:
            notes.append(f"Skipped {counted(repeats, 'repeat')} of the header in {name}.")
        footer = self._footer_rows(block[-tail:], notes) if self.footer is None else self.footer
        yield block[: max(0, len(block) - footer)]

    def places(self, position: int, texts: Collection[str]) -> Iterator[tuple[str, str]]:
        """Where a column holds one of these texts, and which."""
        for line, cells in self._records():
            if position < len(cells) and (cell := cells[position].strip(PADDING)) in texts:
                yield self.grid.place(line), cell

    def _records(self) -> Iterator[Record]:
        return (record for record in self.grid.records() if record[0] > self.layout.skip)

    def _tables(self, whole: bool) -> Iterator[pa.Table]:
        """The quick way for as long as it works, and the slow way from there on."""
        done, width = 0, len(self.layout.names)
        if self.grid.tables is not None:
            with suppress(pa.ArrowInvalid, OSError, UnicodeError):  # the slow way explains them
                for table in self.grid.tables(self.layout.skip, self.layout.width, whole):
                    if not all(
                        pc.all(_is_empty(extra), min_count=0).as_py()
                        for extra in table.columns[width:]
                    ):
                        break
                    yield table.select(range(width))
                    done += len(table)
                else:
                    return
        yield from tables_of(self._even_rows(itertools.islice(self._records(), done, None)), width)

    def _even_rows(self, records: Iterator[Record]) -> Iterator[list[str]]:
        """Only empty rows and those of a footer may be short, and only empty cells be extra."""
        width = len(self.layout.names)
        odd: list[Record] = []
        for line, cells in records:
            extra = len(cells) > width and "".join(cells[width:]).strip(PADDING)
            if len(cells) >= width and not extra and not odd:
                yield cells[:width]
            elif "".join(cells).strip(PADDING):
                odd.append((line, cells))
                remark = len(odd) <= _TAIL and (REMARK.match(cells[0]) or _is_total(cells))
                if not remark if self.footer is None else len(odd) > self.footer:
                    line, cells = odd[0]
                    raise InvalidInput(
                        f"{self.grid.place(line)} has {counted(len(cells), 'cell')}, but the table "
                        f"has {counted(width, 'column')}. Mend that line, and quote any cell that "
                        "holds the separator; or say how the file is laid out with separator=, "
                        "skip= or footer=."
                    )
        for _, cells in odd:
            yield [cells[0] if REMARK.match(cells[0]) else "Total", *[""] * (width - 1)]

    def _empty_rows(self, table: pa.Table) -> list[int]:
        """In a table of one column, a row that is written as "" is a blank cell."""
        return (
            _rows_where(table, lambda _, cells: _is_empty(cells)) if table.num_columns > 1 else []
        )

    def _repeated_headers(self, table: pa.Table) -> list[int]:
        header = self.layout.header
        if header is None or not 1 < table.num_columns <= len(header):
            return []
        if any(row != header[: len(row)] and row[0] == header[0] for row in self.layout.sample):
            return []  # the names are labels too
        return _rows_where(
            table, lambda at, cells: pc.equal(cells, header[at]) if header[at] else _is_empty(cells)
        )

    def _footer_rows(self, tail: pa.Table, notes: list[str]) -> int:
        columns = [column.fill_null("").to_pylist() for column in tail.columns]
        rows = [[cell.strip(PADDING) for cell in row] for row in zip(*columns, strict=True)]
        found: list[str] = []
        while len(rows) > 1:
            row = rows.pop()
            at, first = next(((at, cell) for at, cell in enumerate(row) if cell), (0, ""))
            above = rows + [other for other in self.layout.sample if other != row]
            ordinary = any(other[at] == first for other in above) or (
                len(row) == 1 and first != "```"
            )
            remark = REMARK.match(first) and not any(row[at + 1 :])
            if ordinary or not (remark or _is_total(row) or _is_total(row, STATISTIC)):
                break
            found.append(first[:40])
        while found and STATISTIC.fullmatch(found[-1]):
            found.pop()
        if found:
            notes.append(
                f"Skipped {counted(len(found), 'row')} at the end of {self.grid.name} "
                f"({found[-1]!r}), as totals or remarks; footer=0 keeps every row."
            )
        return len(found)


def _is_total(cells: list[str], word: re.Pattern[str] = _SUMMARY) -> bool:
    """A word such as "Total" or "Mean", and otherwise only numbers."""
    filled = [cell for cell in map(str.strip, cells) if cell not in BLANKS and cell != "-"]
    words = [cell for cell in filled if not NUMERAL.fullmatch(cell)]
    return bool(words) and all(map(word.fullmatch, words)) and words[0] == filled[0]


def _is_empty(cells: Texts) -> pa.ChunkedArray:
    if not may_hold(cells, "\t", " ") and not may_hold(cells, "\x80", "\xff"):
        return pc.is_null(cells)
    return pc.or_kleene(pc.is_null(cells), pc.utf8_is_space(cells))


def _rows_where(table: pa.Table, holds: Callable[[int, Texts], pa.ChunkedArray]) -> list[int]:
    """The rows in which every cell passes a test. The first column rules out nearly all."""
    first = holds(0, table.column(0))
    if not pc.any(first).as_py():
        return []
    rows = np.flatnonzero(first.fill_null(False).to_numpy())
    for at in range(1, table.num_columns):
        if not len(rows):
            break
        rows = rows[holds(at, table.column(at).take(rows)).fill_null(False).to_numpy()]
    return rows.tolist()
