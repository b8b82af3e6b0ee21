"""Tables as people have them become DataFrames, whole or in chunks.

Parquet and ARFF declare their columns. Delimited text and sheets are a `grid` of cells, in which
`layout` finds the header and `body` the rows; each column then gets a `survey` and a `treatment`.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import pandas as pd

from bayesnets.core.errors import InvalidInput
from bayesnets.core.files import PathLike
from bayesnets.core.labels import Label, Matcher
from bayesnets.core.notes import say
from bayesnets.core.variable import Variable
from bayesnets.tabular.read.arff import arff_source, is_arff
from bayesnets.tabular.read.delimited import delimited_grid
from bayesnets.tabular.read.excel import sheet_grid
from bayesnets.tabular.read.files import File, Readable, files_of
from bayesnets.tabular.read.options import Options
from bayesnets.tabular.read.source import Source, Wanted
from bayesnets.tabular.read.untyped import untyped_source

__all__ = ["Source", "open_table", "read_table"]


def read_table(
    path: Readable,
    *,
    names: Sequence[Label] | PathLike | None = None,
    columns: Sequence[Label] | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    skip: int | None = None,
    header: int | None = None,
    footer: int | None = None,
    blanks: Sequence[str] | None = None,
    keep: Sequence[str] | None = None,
    text: Sequence[Label] | bool | None = None,
) -> pd.DataFrame:
    r"""Delimited text, ARFF, Parquet or Excel as a DataFrame, with a note of each choice made.

    Args:
        path: A file, a pattern such as "2024-*.csv", a Parquet folder, or "-" for standard input.
        names: The columns' names, or a file of them.
        columns: The only columns to read.
        encoding: Of text that is not UTF-8.
        sheet: The name of a workbook's sheet.
        separator: One character, "tab", or "spaces" for any run of them.
        decimal: The decimal mark, "." or ",".
        skip: How many lines lie above the table.
        header: How many rows the header takes: 0 for none. The first holds the names.
        footer: How many rows at the end are not data.
        blanks: More cells that mean a blank.
        keep: Cells that are labels as written: never blanks, and never merged with another.
        text: Columns, or True for all, that stay text with no spellings merged.

    >>> with open("people.csv", "w") as file:
    ...     _ = file.write("Our survey\n\nSex;Height\nmale;1,8\nMALE;?\nmale;1,75\n")
    >>> bn.read_table("people.csv")
        Sex  Height
    0  male    1.80
    1  male     NaN
    2  male    1.75
    """
    options = dict(locals())
    with open_table(options.pop("path"), whole=True, **options) as source:
        say(*source.notes)
        return source.whole()


@contextmanager
def open_table(
    path: Readable,
    *,
    variables: Sequence[Variable] = (),
    others: bool = False,
    coded: bool = False,
    whole: bool = False,
    **options: Any,
) -> Iterator[Source]:
    """A table to go through in chunks, in bounded memory, under the options of `read_table`.

    Given a model's `variables`, their columns are read as that model needs them (where its states
    are text, so are the cells), and the `others` only on request. With `coded`, Parquet's text
    comes as Categoricals, which is quicker. With `whole`, text is parsed once and held in memory.

    >>> pd.DataFrame({"Agent": ["007", "008"]}).to_csv("new.csv", index=False)
    >>> with open_table("new.csv", variables=[Variable("Agent", ("007", "7"))]) as source:
    ...     [chunk["Agent"].tolist() for chunk in source.chunks()]
    [['007', '008']]
    """
    given = Options.of(**options)
    names, wanted = _names(given), Wanted(given.columns, variables, others)
    with files_of(path, given.encoding) as files:
        kind, *more = sorted({_kind(file) for file in files})
        if more or (kind == "ARFF" and len(files) > 1):
            raise InvalidInput(
                f"{path} matches {' and '.join([kind, *more])} files, which cannot be joined. "
                "Narrow the pattern."
            )
        if kind in ("Parquet", "ARFF"):
            given.refuse_for_typed(kind)
        if kind == "Parquet":
            from bayesnets.tabular.read.parquet import parquet_source

            yield parquet_source(files, names, wanted, coded)
        elif kind == "ARFF":
            yield arff_source(files[0], names, wanted)
        else:
            grids = [
                sheet_grid(file, given.sheet)
                if kind == "Excel"
                else delimited_grid(file, given.separator, given.skip or 0)
                for file in files
            ]
            yield untyped_source(grids, names, given, wanted, whole)


def _kind(file: File) -> str:
    signature = file.signature()
    if signature in ("Parquet", "Excel"):
        return signature
    return "ARFF" if is_arff(file) else "text"


def _names(options: Options) -> Sequence[Label] | None:
    """A file of names has one on each line, or all on one line with separators between."""
    names = options.names
    if isinstance(names, str | os.PathLike):
        if not os.path.isfile(os.path.expanduser(names)):  # noqa: PTH111, PTH113
            raise InvalidInput(
                f"There is no file {os.fspath(names)!r}. Give names= a list, or a file of names."
            )
        with files_of(names, options.encoding) as (file,):
            lines = [line for line in map(str.strip, file.lines()) if line]
            if len(lines) == 1:
                lines = delimited_grid(file, None, 0).head(0)[0][1]
        names = [name for name in lines if name]
    return None if names is None else Matcher(names, "name", "names=").labels
