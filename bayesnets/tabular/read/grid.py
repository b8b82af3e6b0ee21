"""Rows of text cells, from a delimited file or a sheet, before anything is made of them."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

import pyarrow as pa

from bayesnets.tabular.read.texts import PADDING, TEXT

Record: TypeAlias = tuple[int, list[str]]  # the line on which a row starts, and its cells

HEAD_ROWS, HEAD_CELLS = 300, 10_000  # the layout is judged from the start of a file


@dataclass(frozen=True)
class Grid:
    """`records` is the slow and forgiving way through the rows, and knows their lines.

    `tables(skip, width, whole)` is the quick way, where there is one. It gives the same rows
    after `skip` lines, and stops with ArrowInvalid at the first that is out of the ordinary.
    """

    name: str
    records: Callable[[], Iterator[Record]]
    tables: Callable[[int, int, bool], Iterator[pa.Table]] | None = None
    separator: str | None = None
    notes: tuple[str, ...] = ()

    def place(self, line: int) -> str:
        return f"{self.name}, {'line' if self.separator else 'row'} {line}"

    def head(self, skip: int) -> list[Record]:
        """The first rows that hold anything, with their cells trimmed."""
        head: list[Record] = []
        size = 0
        for line, cells in self.records():
            if line > skip and any(trimmed := [cell.strip(PADDING) for cell in cells]):
                head.append((line, trimmed))
                size += len(cells)
                if len(head) == HEAD_ROWS or (size > HEAD_CELLS and len(head) > 30):
                    break
        return head


def tables_of(rows: Iterable[list[str]], width: int) -> Iterator[pa.Table]:
    """Rows of one width as Arrow tables, with nulls for empty cells."""
    rows = iter(rows)
    while some := list(itertools.islice(rows, 1 + 2**17 // width)):
        columns = [
            pa.array([cell or None for cell in cells], TEXT) for cells in zip(*some, strict=True)
        ]
        yield pa.table(columns, names=list(map(str, range(width))))
