"""Parquet files and folders, read by batch and taken as they are typed."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq

from bayesnets.core.errors import InvalidInput
from bayesnets.core.labels import Label
from bayesnets.tabular.read.files import File
from bayesnets.tabular.read.source import (
    Columns,
    Framer,
    Source,
    Wanted,
    check_same_columns,
    renaming,
)
from bayesnets.tabular.read.texts import TEXT

BATCH_CELLS = 2**24
PIECE_ROWS = 10**6
_CODED = pa.dictionary(pa.int32(), pa.string())


@dataclass(frozen=True)
class Piece:
    """Some row groups of one file. A folder such as year=2024 gives it one of its `constants`."""

    path: str
    groups: range
    start: int
    constants: dict[str, Any]

    def blocks(self, fields: dict[Label, pa.Field], size: int | None = None) -> Iterator[Columns]:
        size = size or max(1024, min(2**19, BATCH_CELLS // len(fields)))
        with _failing_clearly(self.path):
            about = pq.read_metadata(self.path)
            own = set(about.schema.to_arrow_schema().names)
            stored = [field for field in fields.values() if field.name in own]
            coded = [field.name for field in stored if field.type == _CODED]
            options = {"read_dictionary": coded, "pre_buffer": False, "buffer_size": 2**20}
            with pq.ParquetFile(self.path, metadata=about, **options) as file:
                for batch in file.iter_batches(size, self.groups, [x.name for x in stored]):
                    yield {
                        name: self._column(batch, x, x.name in own) for name, x in fields.items()
                    }

    def _column(self, batch: pa.RecordBatch, field: pa.Field, stored: bool) -> pa.ChunkedArray:
        if stored:
            array = batch[field.name]
        elif (constant := self.constants.get(field.name)) is None:
            array = pa.nulls(len(batch), field.type)
        else:
            array = pa.repeat(constant, len(batch))
        return pa.chunked_array([array if array.type == field.type else array.cast(field.type)])

    def frame(self, fields: dict[Label, pa.Field], with_blanks: Collection[Label]) -> pd.DataFrame:
        blocks = self.blocks(fields, 2 * PIECE_ROWS)  # one, as a rule: joining them is slow
        return Framer(with_blanks).frame(list(blocks), self.start)


def parquet_source(
    files: Sequence[File], names: Sequence[Label] | None, wanted: Wanted, coded: bool
) -> Source:
    owner = files[0].name
    with _failing_clearly(owner):
        schema, pieces, rows, nullable, varied = _described(files)
    own = {name: schema.field(x) for name, x in renaming(schema.names, names, owner).items()}
    texts = [name for name, x in own.items() if coded and x.type == TEXT and x.name not in varied]
    own |= {name: own[name].with_type(_CODED) for name in texts}
    with_blanks = {name for name, field in own.items() if field.name in nullable}

    def blocks(named: Sequence[Label], written: bool) -> Iterator[tuple[Columns, Columns]]:
        fields = own if written else {name: own[name] for name in named}
        empty = {name: pa.chunked_array([], field.type) for name, field in fields.items()}
        for found in (x for piece in pieces for x in piece.blocks(fields)) if rows else [empty]:
            yield found, {name: found[name] for name in named}

    def calls(named: Sequence[Label]) -> list[Callable[[], pd.DataFrame]]:
        fields = {name: own[name] for name in named}
        return [partial(piece.frame, fields, with_blanks) for piece in pieces]

    read = list(wanted.among(list(own), owner))
    return Source(read, rows, (), with_blanks, blocks, calls, texts)


@contextmanager
def _failing_clearly(owner: str) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError) as error:
        raise InvalidInput(
            f"Cannot read {owner} as Parquet: {str(error).rstrip('.')}. Check that every file is "
            "whole and has the same types; for other files, give a pattern such as '*.csv'."
        ) from None


def _described(files: Sequence[File]) -> tuple[pa.Schema, list[Piece], int, set[str], set[str]]:
    """From the footers alone: types that suit all files, pieces, rows, `_with_nulls`, `_varied`."""
    paths = [str(file.path.absolute()) for file in files]
    hive = "hive" if len(files) > 1 or files[0].path.is_dir() else None
    dataset = ds.dataset(paths if len(paths) > 1 else paths[0], format="parquet", partitioning=hive)
    parts = {x.path: ds.get_partition_keys(x.partition_expression) for x in dataset.get_fragments()}
    if not parts:
        raise InvalidInput(
            f"{files[0].name} has no Parquet files. Name a file, or a pattern such as '*.csv'."
        )
    keys = list(dict.fromkeys(key for constants in parts.values() for key in constants))
    schemas: list[pa.Schema] = []
    pieces, rows, nullable, varied = [], 0, set(), set()
    for path, constants in parts.items():
        about = pq.read_metadata(path)
        stored = about.schema.to_arrow_schema()
        fields = [field for field in stored if not field.name.startswith("__index_level_")]
        fields += [dataset.schema.field(key) for key in keys if key not in stored.names]
        schemas.append(pa.schema([(field.name, _usual(field.type)) for field in fields]))
        check_same_columns(schemas[0].names, next(iter(parts)), schemas[-1].names, path)
        nullable |= _with_nulls(about) | {key for key in keys if constants.get(key) is None}
        varied |= _varied(about)
        first, start = 0, rows
        for at in range(about.num_row_groups):
            rows += about.row_group(at).num_rows
            if rows - start >= PIECE_ROWS or (at + 1 == about.num_row_groups and rows > start):
                pieces.append(Piece(path, range(first, at + 1), start, constants))
                first, start = at + 1, rows
    return pa.unify_schemas(schemas, promote_options="permissive"), pieces, rows, nullable, varied


def _with_nulls(about: pq.FileMetaData) -> set[str]:
    """The columns of whole numbers and truth values that the statistics do not show to be full."""
    groups = [about.row_group(at) for at in range(about.num_row_groups)]
    found = set()
    for at, column in enumerate(about.schema):
        if column.physical_type in ("INT32", "INT64", "BOOLEAN"):
            counts = (group.column(at).statistics for group in groups if group.num_rows)
            if any(x is None or not x.has_null_count or x.null_count for x in counts):
                found.add(column.path)
    return found


def _varied(about: pq.FileMetaData) -> set[str]:
    """Text that takes more room than codes would, such as identifiers: it seldom repeats."""
    texts = [(at, x.path) for at, x in enumerate(about.schema) if x.physical_type == "BYTE_ARRAY"]
    return {
        name
        for group in map(about.row_group, range(about.num_row_groups))
        for at, name in texts
        if group.column(at).total_uncompressed_size > 3 * group.num_rows + 2**16
    }


def _usual(kind: pa.DataType) -> pa.DataType:
    if pa.types.is_dictionary(kind):
        return pa.dictionary(pa.int32(), kind.value_type, kind.ordered)
    return TEXT if pa.types.is_string(kind) else kind
