"""One sheet of a workbook, as the text that saving it as CSV would give."""

from collections.abc import Iterator
from typing import Any

from bayesnets.core.errors import InvalidInput
from bayesnets.core.labels import Matcher, listed
from bayesnets.tabular.read.files import File
from bayesnets.tabular.read.grid import Grid, Record


def sheet_grid(file: File, wanted: str | None) -> Grid:
    """The named sheet, or else the visible one with the most cells."""
    try:
        import python_calamine as calamine
    except ImportError:
        raise InvalidInput(
            f'{file.name} is a workbook, which needs an extra: pip install "bayesnets[excel]".'
        ) from None
    try:
        with file.path.open("rb") as stream:
            merges = b"opendocument" not in stream.read(100)  # calamine has none for that format
            stream.seek(0)
            book = calamine.CalamineWorkbook.from_filelike(stream)
        if wanted is None:
            visible = calamine.SheetVisibleEnum.Visible
            names = [about.name for about in book.sheets_metadata if about.visible == visible]
        else:
            names = [book.sheet_names[Matcher(book.sheet_names, "sheet", file.name).index(wanted)]]
        sheets = [book.get_sheet_by_name(name, load_merged_cells=merges) for name in names]
        sheets = [sheet for sheet in sheets if sheet.height]
    except calamine.CalamineError as error:
        raise InvalidInput(
            f"{file.name} is not a workbook that can be read ({error}). "
            "If it is an archive, unpack it; otherwise save it again, as .xlsx or .csv."
        ) from None
    if not sheets:
        return Grid(file.name, lambda: iter(()))
    sheet = max(sheets, key=lambda sheet: sheet.height * sheet.width)
    rows, (top, left) = sheet.to_python(), sheet.start or (0, 0)
    # A cell merged down over several rows is stored in the first, and holds for all of them.
    for (first, column), (last, _) in sheet.merged_cell_ranges if merges else ():
        if first >= top and 0 <= column - left < sheet.width:
            for row in rows[first - top + 1 : last - top + 1]:
                row[column - left] = rows[first - top][column - left]

    def records() -> Iterator[Record]:
        return ((line, list(map(_text, row))) for line, row in enumerate(rows, top + 1))

    others = listed(other.name for other in sheets if other is not sheet)
    note = f"Read the largest sheet of {file.name}, {sheet.name!r}; sheet= picks from {others}."
    return Grid(file.name, records, notes=(note,) if others else ())


def _text(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.15g}" if value % 1 else str(value).removesuffix(".0")  # as Excel shows it
    return str(value)
