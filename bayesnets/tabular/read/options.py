"""What a user may say about a file. Whatever is left unsaid is worked out from the file."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

from bayesnets.core.errors import InvalidInput
from bayesnets.core.files import PathLike
from bayesnets.core.labels import Label, as_list, listed

SPACES = " "  # as a separator, any run of spaces and tabs
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": SPACES, "spaces": SPACES}


@dataclass(frozen=True)
class Options:
    """The keywords of `read_table`, whose docstring gives their meaning."""

    names: Sequence[Label] | PathLike | None = None
    columns: Sequence[Label] | None = None
    encoding: str | None = None
    sheet: str | None = None
    separator: str | None = None
    decimal: str | None = None
    skip: int | None = None
    header: int | None = None
    footer: int | None = None
    blanks: Sequence[str] = ()
    keep: Sequence[str] = ()
    text: Sequence[Label] | bool = ()

    @classmethod
    def of(cls, **given: Any) -> "Options":
        """Checked options. None stands for the default, and one item for a list of one."""
        known = [field.name for field in fields(cls)]
        if unknown := [name for name in given if name not in known]:
            raise InvalidInput(f"{unknown[0]}= is not an option for reading. Use {listed(known)}.")
        given = {name: value for name, value in given.items() if value is not None}
        for name, value in given.items():
            if name in ("blanks", "keep"):
                given[name] = [str(cell).strip() for cell in as_list(value)]
            elif name == "names" and isinstance(value, str | os.PathLike):
                continue
            elif name in ("names", "columns") or (name == "text" and not isinstance(value, bool)):
                given[name] = as_list(value)
            elif name == "separator":
                given[name] = _SEPARATOR_NAMES.get(str(value), value)
        return cls(**given)

    def __post_init__(self) -> None:
        for name in ("skip", "header", "footer"):
            lines = getattr(self, name)
            if lines is not None and not (isinstance(lines, int) and lines >= 0):
                raise InvalidInput(f"{name}= takes a number of lines, 0 or more, not {lines!r}.")
        if self.decimal not in (None, ".", ","):
            raise InvalidInput(f"decimal= takes '.' or ',', not {self.decimal!r}.")
        mark = "," if self.separator is None else self.separator
        if not (isinstance(mark, str) and len(mark) == 1 and mark.isascii()) or mark in '"\r\n\0':
            raise InvalidInput(
                f"separator= takes one character such as ';', or 'tab' or 'spaces', not {mark!r}."
            )
        try:
            "a".encode(self.encoding or "utf-8")
        except (LookupError, TypeError):
            raise InvalidInput(
                f"{self.encoding!r} is not a text encoding. Try 'cp1252', 'latin-1' or 'utf-16'."
            ) from None

    def refuse_for_typed(self, kind: str) -> None:
        """Formats that declare their columns leave nothing for most options to decide."""
        for field in fields(self):
            value = getattr(self, field.name)
            if field.name not in ("names", "columns", "encoding") and value not in (None, (), []):
                raise InvalidInput(
                    f"{field.name}= does not apply to {kind}, which declares its own columns and "
                    "types. Leave it out."
                )
