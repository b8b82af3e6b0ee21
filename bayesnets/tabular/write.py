"""Tables go out as delimited text that no spreadsheet will run, or as Parquet."""

import gzip
import itertools
import os
import sys
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bayesnets.core.compiled import thread_count, threaded
from bayesnets.core.errors import InvalidInput
from bayesnets.core.files import PathLike, replacing
from bayesnets.core.labels import listed
from bayesnets.tabular.read.markers import BLANKS, among_codes, guarded
from bayesnets.tabular.read.texts import TEXT

CELLS_AT_ONCE = 2**21
_OTHER_FORMATS = (".xlsx", ".xls", ".ods", ".arff", ".json", ".zip", ".bz2", ".xz", ".zst")


def write_table(
    data: pd.DataFrame | Iterable[pd.DataFrame],
    path: PathLike | None = None,
    *,
    verbatim: bool = False,
) -> None:
    """Write a frame, or its chunks, without the index: whole or not at all.

    The name picks the format: .csv or .tsv, either with .gz, or .parquet. None or "-" is CSV on
    standard output. A label such as "null" is marked so that it does not read back as a blank,
    unless the cells are `verbatim` from a file, where it was one.

    >>> write_table(pd.DataFrame({"Label": ["=1+1", "-", "a, b"], "Score": [-1.5, None, 2]}))
    Label,Score
    '=1+1,-1.5
    -,
    "a, b",2
    """
    frames = _alike([data] if isinstance(data, pd.DataFrame) else data)
    if path is None or os.fspath(path) == "-":
        sys.stdout.flush()
        for text in _delimited(frames, ",", verbatim):
            if hasattr(sys.stdout, "buffer"):
                sys.stdout.buffer.write(text)  # UTF-8 whatever the locale, as it will be read
            else:
                sys.stdout.write(text.decode())
        sys.stdout.flush()
        return
    name = Path(path).name.lower()
    plain = name.removesuffix(".gz")
    if plain.endswith(_OTHER_FORMATS) or name.endswith(".parquet.gz"):
        raise InvalidInput(
            f"Cannot write a table as {path}. End the name with .csv, .tsv, .csv.gz or .parquet."
        )
    with replacing(path) as scratch:
        if name.endswith(".parquet"):
            _write_parquet(frames, scratch)
            return
        with (
            scratch.open("wb")
            if plain == name
            else gzip.GzipFile(scratch, "wb", 3, mtime=0) as file
        ):
            file.writelines(_delimited(frames, "\t" if plain.endswith(".tsv") else ",", verbatim))


def _alike(frames: Iterable[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    names = None
    for frame in frames:
        names = frame.columns if names is None else names
        if not frame.columns.equals(names):
            raise InvalidInput(
                f"Every chunk needs the columns {listed(names)}, not {listed(frame.columns)}."
            )
        yield frame
    if names is None or names.empty:
        raise InvalidInput("There is no table to write. Give a frame with one column or more.")


def _arrow(values: pd.Series | pd.Index) -> pa.Array:
    """Values of mixed types become text, and so do those that Arrow has no type for."""
    if isinstance(values.dtype, pd.CategoricalDtype):
        codes = values.array.codes.astype(np.int32)
        labels = _arrow(values.dtype.categories)
        return pa.DictionaryArray.from_arrays(
            codes, labels, mask=codes < 0, ordered=values.dtype.ordered
        )
    values = values.infer_objects()
    plain = ("string", "boolean", "floating", "date", "datetime", "bytes")
    if values.dtype == object and pd.api.types.infer_dtype(values) not in plain:
        return _as_text(values)
    array = (
        _as_text(values)
        if isinstance(values.dtype, pd.IntervalDtype | pd.PeriodDtype)
        else pa.array(values, from_pandas=True)
    )
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array


def _as_text(values: pd.Series | pd.Index) -> pa.Array:
    return pa.array(list(map(str, values)), TEXT, mask=np.asarray(values.isna()))


def _delimited(frames: Iterator[pd.DataFrame], separator: str, verbatim: bool) -> Iterator[bytes]:
    for at, frame in enumerate(frames):
        width = frame.shape[1]
        # A lone column has no separator to show that its spaces are not separators.
        special = r'[",;|\t\r\n]' if width > 1 else r'[",;|\s]|^$'
        if at == 0:
            names = _quoted(guarded(pa.array(list(map(str, frame.columns)), TEXT)), special)
            yield (separator.join(names.to_pylist()) + "\n").encode()
        step = max(1, CELLS_AT_ONCE // width)
        for start in range(0, len(frame), step):
            part = frame.iloc[start : start + step]
            columns = [column for _, column in part.items()]
            threads = thread_count(20 * part.size) if len(part) > 5000 else 1
            cells = threaded(partial(_cells, special=special, verbatim=verbatim), columns, threads)
            blank = "" if width > 1 else '""'
            lines = pc.binary_join_element_wise(
                *cells, pa.scalar(separator, TEXT), null_handling="replace", null_replacement=blank
            )
            text = pc.binary_join(
                pa.LargeListArray.from_arrays([0, len(lines)], lines), pa.scalar("\n", TEXT)
            )
            yield text[0].as_buffer().to_pybytes()
            yield b"\n"


def _cells(values: pd.Series, special: str, verbatim: bool) -> pa.Array:
    array = _arrow(values)
    kind = array.type
    if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        return array.cast(TEXT)
    if pa.types.is_nested(kind) or pa.types.is_binary(kind):
        array = pa.array([None if x is None else str(x) for x in array.to_pylist()], TEXT)
    coded = array if pa.types.is_dictionary(array.type) else array.dictionary_encode()
    labels = coded.dictionary
    if labels.type not in (pa.string(), TEXT):  # truth values and dates, as pandas prints them
        labels = pa.array(labels.to_pandas().astype(str), TEXT)
    labels, protected = labels.cast(TEXT), frozenset() if verbatim else BLANKS
    if protected and labels.index("NA").as_py() >= 0 and among_codes(labels.to_pylist()):
        protected -= {"NA"}
    return _quoted(guarded(labels, protected), special).take(coded.indices)


def _quoted(texts: pa.Array, special: str) -> pa.Array:
    needed = pc.match_substring_regex(texts, special)
    if not pc.any(needed).as_py():
        return texts
    quote, nothing = pa.scalar('"', TEXT), pa.scalar("", TEXT)
    inside = pc.replace_substring(texts, '"', '""')
    return pc.if_else(needed, pc.binary_join_element_wise(quote, inside, quote, nothing), texts)


def _write_parquet(frames: Iterator[pd.DataFrame], path: Path) -> None:
    import pyarrow.parquet as pq

    tables = (
        pa.table(
            [_arrow(column) for _, column in frame.items()], names=list(map(str, frame.columns))
        )
        for frame in frames
    )
    first = next(tables)
    with pq.ParquetWriter(path, first.schema) as writer:
        for table in itertools.chain([first], tables):
            try:
                writer.write_table(table.cast(first.schema))
            except (pa.ArrowInvalid, pa.ArrowNotImplementedError) as error:
                raise InvalidInput(
                    f"Every chunk needs the types of the first, but: {error}."
                ) from None
