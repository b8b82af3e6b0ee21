"""An opened table, whatever its format: what it holds, and its rows in chunks."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import pandas as pd
import pyarrow as pa

from bayesnets.core.errors import InvalidInput
from bayesnets.core.labels import Label, Matcher, listed
from bayesnets.core.notes import counted
from bayesnets.core.variable import Variable

Columns: TypeAlias = dict[Label, pa.ChunkedArray]


@dataclass(frozen=True)
class Source:
    """A table that can be gone through any number of times, always with the same types.

    `names` are the columns that were asked for, of the `all_names` that the file has. `rows` is
    exact, so the lengths of the chunks measure progress. There is always one chunk or more.
    """

    names: list[Label]
    all_names: list[Label]
    rows: int
    notes: tuple[str, ...]
    with_blanks: Collection[Label]
    # Given names, and whether all cells as written are wanted too, yields (written, named).
    blocks: Callable[[Sequence[Label], bool], Iterator[tuple[Columns, Columns]]]

    def chunks(self, names: Sequence[Label] | None = None) -> Iterator[pd.DataFrame]:
        """The rows in order, with all of `self.names` or some of them."""
        return (frame for _, frame in self._frames(self.names if names is None else names, False))

    def chunks_as_written(self) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
        """Each chunk twice: every column as the user wrote it, and as `chunks` gives it."""
        return self._frames(self.names, True)

    def whole(self) -> pd.DataFrame:
        parts = [columns for _, columns in self.blocks(self.names, False)]
        joined = {
            name: pa.chunked_array(
                [chunk for part in parts for chunk in part[name].chunks], first.type
            )
            for name, first in parts[0].items()
        }
        return self._frame(joined, 0)

    def _frames(
        self, names: Sequence[Label], written: bool
    ) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
        start = 0
        for cells, columns in self.blocks(names, written):
            frame = self._frame(columns, start)
            yield self._frame(cells, start) if written else frame, frame
            start += len(frame)

    def _frame(self, columns: Columns, start: int) -> pd.DataFrame:
        table = pa.table(list(columns.values()), names=list(map(str, range(len(columns)))))
        frame = table.to_pandas(date_as_object=False)
        for key, (name, column) in zip(table.column_names, columns.items(), strict=True):
            # Whole numbers stay whole beside blanks, also in a chunk that happens to have none.
            if name in self.with_blanks and pa.types.is_boolean(column.type):
                frame[key] = pd.BooleanDtype().__from_arrow__(column)
            elif name in self.with_blanks and pa.types.is_integer(column.type):
                frame[key] = pd.Int64Dtype().__from_arrow__(column)
        frame.columns = pd.Index(list(columns), tupleize_cols=False)
        frame.index = pd.RangeIndex(start, start + len(frame))
        return frame


def found_among(names: Sequence[Label], asked: Sequence[Label], owner: str) -> list[Label]:
    """The table's own spelling of each name that was asked for."""
    matcher = Matcher(names, "column", owner)
    return list(dict.fromkeys(names[matcher.index(name)] for name in asked))


def wanted_of(
    names: Sequence[Label],
    columns: Sequence[Label] | None,
    variables: Sequence[Variable],
    owner: str,
) -> dict[Label, Variable | None]:
    """The columns to read, each with the model's variable that it holds, if any."""
    matcher = Matcher([variable.name for variable in variables], "variable", "the model")
    held = {name: variables[at] for name in names if (at := matcher.find(name)) is not None}
    asked = list(held or names) if columns is None else columns
    if not asked:
        raise InvalidInput(f"columns= is empty. Name some of {listed(names)}, or leave it out.")
    return {name: held.get(name) for name in found_among(names, asked, owner)}


def check_same_columns(
    names: Sequence[Label], owner: str, others: Sequence[Label], other: str
) -> None:
    if differing := [name for name in (*names, *others) if (name in names) != (name in others)]:
        raise InvalidInput(
            f"{owner} and {other} do not have the same columns: only one has {listed(differing)}. "
            "Read them apart, or narrow the pattern."
        )


def renaming(own: Sequence[str], names: Sequence[Label] | None, owner: str) -> dict[Label, str]:
    """For a format that names its columns, the file's name for each of ours."""
    if names is not None and len(names) != len(own):
        raise InvalidInput(
            f"{owner} has {counted(len(own), 'column')}, but names= has "
            f"{counted(len(names), 'name')}. Give one for each column."
        )
    return dict(zip(Matcher(names or own, "column", owner).labels, own, strict=True))
