"""Parquet files and folders, read by batch and taken as they are typed."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq

from bayesnets.core.errors import InvalidInput
from bayesnets.core.labels import Label
from bayesnets.core.variable import Variable
from bayesnets.tabular.read.files import File
from bayesnets.tabular.read.source import Columns, Source, check_same_columns, renaming, wanted_of
from bayesnets.tabular.read.texts import TEXT

BATCH_CELLS = 2**23


def parquet_source(
    files: Sequence[File],
    names: Sequence[Label] | None,
    columns: Sequence[Label] | None,
    variables: Sequence[Variable],
) -> Source:
    owner = files[0].name
    with _failing_clearly(owner):
        paths = str(files[0].path) if len(files) == 1 else [str(file.path) for file in files]
        hive = "hive" if len(files) > 1 or files[0].path.is_dir() else None
        dataset = ds.dataset(paths, format="parquet", partitioning=hive)
        # A folder such as year=2024 gives its files one more column.
        parts = {
            x.path: ds.get_partition_keys(x.partition_expression) for x in dataset.get_fragments()
        }
        if not parts:
            raise InvalidInput(
                f"{owner} has no Parquet files. Name a file, or a pattern such as '*.csv'."
            )
        schema, rows, nullable = _described(parts, dataset.schema)
    own = renaming(schema.names, names, owner)

    def blocks(wanted: Sequence[Label], written: bool) -> Iterator[tuple[Columns, Columns]]:
        read = list(own if written else wanted)
        fields = pa.schema([schema.field(own[name]) for name in read])
        with _failing_clearly(owner):
            for table in _tables(parts, fields) if rows else [fields.empty_table()]:
                found = dict(zip(read, table.columns, strict=True))
                yield found, {name: found[name] for name in wanted}

    wanted = list(wanted_of(list(own), columns, variables, owner))
    return Source(wanted, list(own), rows, (), {x for x in own if own[x] in nullable}, blocks)


@contextmanager
def _failing_clearly(owner: str) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError) as error:
        raise InvalidInput(
            f"Cannot read {owner} as Parquet: {str(error).rstrip('.')}. Check that every file is "
            "whole and has the same types; for other files, give a pattern such as '*.csv'."
        ) from None


def _described(
    parts: dict[str, dict[str, object]], first: pa.Schema
) -> tuple[pa.Schema, int, set[str]]:
    """From the footers alone: types that suit every file, the rows, and what may hold nulls."""
    schemas: list[pa.Schema] = []
    rows, nullable = 0, set()
    keys = list(dict.fromkeys(key for part in parts.values() for key in part))
    for path, part in parts.items():
        about = pq.read_metadata(path)
        stored = about.schema.to_arrow_schema()
        fields = [field for field in stored if not field.name.startswith("__index_level_")]
        fields += [first.field(key) for key in keys if key not in stored.names]
        schemas.append(pa.schema([(field.name, _usual(field.type)) for field in fields]))
        check_same_columns(schemas[0].names, next(iter(parts)), schemas[-1].names, path)
        rows += about.num_rows
        nullable |= {key for key in keys if part.get(key) is None}
        nullable |= {field.name for field in fields if pa.types.is_null(field.type)}
        groups = [about.row_group(at) for at in range(about.num_row_groups)]
        for at, column in enumerate(about.schema):
            if column.physical_type in ("INT32", "INT64", "BOOLEAN"):
                counts = (group.column(at).statistics for group in groups if group.num_rows)
                if any(x is None or not x.has_null_count or x.null_count for x in counts):
                    nullable.add(column.path)
    return pa.unify_schemas(schemas, promote_options="permissive"), rows, nullable


def _usual(kind: pa.DataType) -> pa.DataType:
    if pa.types.is_dictionary(kind):
        return pa.dictionary(pa.int32(), kind.value_type, kind.ordered)
    if pa.types.is_decimal(kind):
        return pa.float64()
    return TEXT if pa.types.is_string(kind) else kind


def _tables(parts: dict[str, dict[str, object]], fields: pa.Schema) -> Iterator[pa.Table]:
    size = max(1024, min(2**20, BATCH_CELLS // max(1, len(fields))))
    for path, part in parts.items():
        with pq.ParquetFile(path, pre_buffer=False, buffer_size=2**20) as file:
            stored = [name for name in fields.names if name in file.schema_arrow.names]
            for batch in file.iter_batches(size, columns=stored):
                columns = [
                    batch[field.name]
                    if field.name in stored
                    else pa.repeat(pa.scalar(part.get(field.name), field.type), len(batch))
                    for field in fields
                ]
                yield pa.table(columns, names=fields.names).cast(fields)
