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
            f"{file.name} is a workbook, which needs an extra: pip install 'bayesnets[excel]'."
        ) from None
    try:
        with file.path.open("rb") as stream:
            book = calamine.CalamineWorkbook.from_filelike(stream)
        if wanted is None:
            visible = calamine.SheetVisibleEnum.Visible
            names = [about.name for about in book.sheets_metadata if about.visible == visible]
        else:
            names = [book.sheet_names[Matcher(book.sheet_names, "sheet", file.name).index(wanted)]]
        sheets = [sheet for sheet in map(book.get_sheet_by_name, names) if sheet.height]
    except calamine.CalamineError as error:
        raise InvalidInput(
            f"{file.name} is not a workbook that can be read ({error}). "
            "If it is an archive, unpack it; otherwise save it again, as .xlsx or .csv."
        ) from None
    if not sheets:
        return Grid(file.name, lambda: iter(()))
    sheet = max(sheets, key=lambda sheet: sheet.height * sheet.width)
    rows, top = sheet.to_python(), (sheet.start or (0, 0))[0]

    def records() -> Iterator[Record]:
        return ((line, list(map(_text, row))) for line, row in enumerate(rows, top + 1))

    others = listed(other.name for other in sheets if other is not sheet)
    note = f"Read the largest sheet of {file.name}, {sheet.name!r}; sheet= picks from {others}."
    return Grid(file.name, records, notes=(note,) if others else ())


def _text(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.15g}" if value % 1 else str(value).removesuffix(".0")  # as Excel shows it
    return str(value)
