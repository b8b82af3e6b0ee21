"""An opened table, whatever its format: what it holds, and its rows in chunks."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from bayesnets.core.compiled import thread_count, threaded
from bayesnets.core.errors import InvalidInput
from bayesnets.core.labels import Label, Matcher, listed
from bayesnets.core.notes import counted
from bayesnets.core.variable import Variable

Columns: TypeAlias = dict[Label, pa.ChunkedArray]


@dataclass(frozen=True)
class Source:
    """A table that can be gone through any number of times, always with the same types.

    `names` are the columns that were asked for. `rows` is exact, so the lengths of the chunks
    measure progress. There is always one chunk or more.
    """

    names: list[Label]
    rows: int
    notes: tuple[str, ...]
    with_blanks: Collection[Label]
    # Given names, and whether all cells as written are wanted too, yields (written, named).
    blocks: Callable[[Sequence[Label], bool], Iterator[tuple[Columns, Columns]]]
    # Given names, picklable calls that each read some of the rows, if the format allows that.
    pieces: Callable[[Sequence[Label]], list[Callable[[], pd.DataFrame]] | None] = lambda _: None
    coded: Collection[Label] = ()  # plain text that comes as Categoricals, in no declared order

    def chunks(self, names: Sequence[Label] | None = None) -> Iterator[pd.DataFrame]:
        """The rows in order, with all of `self.names` or some of them."""
        return (frame for _, frame in self._frames(self.names if names is None else names, False))

    def chunks_as_written(self) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
        """Each chunk twice: every column as the user wrote it, and as `chunks` gives it."""
        return self._frames(self.names, True)

    def whole(self) -> pd.DataFrame:
        blocks = [columns for _, columns in self.blocks(self.names, False)]
        return Framer(self.with_blanks).frame(blocks, 0)

    def _frames(
        self, names: Sequence[Label], written: bool
    ) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
        start, framer = 0, Framer(self.with_blanks)
        for cells, columns in self.blocks(names, written):
            frame = framer.frame([columns], start)
            yield framer.frame([cells], start, written) if written else frame, frame
            start += len(frame)


class Framer:
    """Turns Arrow columns into frames. Checking categories is slow, so it remembers the last."""

    def __init__(self, with_blanks: Collection[Label]) -> None:
        self._with_blanks = with_blanks
        self._categories: dict[Label, tuple[pa.Array, pd.CategoricalDtype]] = {}

    def frame(self, blocks: Sequence[Columns], start: int, written: bool = False) -> pd.DataFrame:
        """Cells that are only passed on as `written` keep the types that pandas would change."""

        def joined(name: Label) -> Any:
            kind = blocks[0][name].type
            column = pa.chunked_array([x for block in blocks for x in block[name].chunks], kind)
            changed = pa.types.is_decimal(kind) or pa.types.is_temporal(kind)
            if pa.types.is_nested(kind) or (written and changed):
                return pd.arrays.ArrowExtensionArray(column)
            if pa.types.is_decimal(kind):  # a direct cast makes 0.30000000000000004 of 0.3
                column = column.cast(pa.string()).cast(pa.float64())
            return self._array(name, column)

        names = list(blocks[0])
        rows = sum(len(block[names[0]]) for block in blocks)
        arrays = threaded(joined, names, thread_count(rows))
        index = pd.RangeIndex(start, start + rows)
        frame = pd.DataFrame(dict(enumerate(arrays)), index=index, copy=False)
        frame.columns = pd.Index(names, tupleize_cols=False)
        return frame

    def _array(self, name: Label, column: pa.ChunkedArray) -> Any:
        # Whole numbers stay whole beside blanks, also in a chunk that happens to have none.
        if name in self._with_blanks and pa.types.is_boolean(column.type):
            return pd.BooleanDtype().__from_arrow__(column)
        if name in self._with_blanks and pa.types.is_integer(column.type):
            dtype = pd.UInt64Dtype() if column.type == pa.uint64() else pd.Int64Dtype()
            return dtype.__from_arrow__(column)
        if pa.types.is_integer(column.type) or pa.types.is_floating(column.type):
            return np.require(column.to_numpy(), requirements="W")
        if not pa.types.is_dictionary(column.type) or column.num_chunks != 1:
            return column.to_pandas(date_as_object=False).array.copy()  # Arrow's is read-only
        labels, codes = column.chunk(0).dictionary, column.chunk(0).indices
        if name not in self._categories or not self._categories[name][0].equals(labels):
            dtype = pd.CategoricalDtype(labels.to_pandas(), column.type.ordered)
            self._categories[name] = labels, dtype
        codes = (codes.fill_null(-1) if codes.null_count else codes).to_numpy()
        narrow = codes.astype(np.min_scalar_type(-len(labels) - 2))
        return pd.Categorical.from_codes(narrow, dtype=self._categories[name][1], validate=False)


def found_among(names: Sequence[Label], asked: Sequence[Label], owner: str) -> list[Label]:
    """The table's own spelling of each name that was asked for."""
    matcher = Matcher(names, "column", owner)
    return list(dict.fromkeys(names[matcher.index(name)] for name in asked))


@dataclass(frozen=True)
class Wanted:
    """The named `columns`, or else those of a model's `variables` and perhaps the `others`."""

    columns: Sequence[Label] | None
    variables: Sequence[Variable]
    others: bool

    def among(self, names: Sequence[Label], owner: str) -> dict[Label, Variable | None]:
        """The columns to read, each with the variable that it holds, if any."""
        matcher = Matcher([variable.name for variable in self.variables], "variable", "the model")
        held = {x: self.variables[at] for x in names if (at := matcher.find(x)) is not None}
        asked = self.columns
        if asked is None:
            asked = names if self.others or not held else list(held)
        if not asked:
            raise InvalidInput(
                f"No column of {owner} is to be read. It has {listed(names) or 'none'}."
            )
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
