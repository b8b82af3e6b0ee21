"""Telling the user about a choice made on their behalf.

Inner functions return their notes as text, and the public call passes them to `say`. So a call
that fits a hundred folds need not speak a hundred times.
"""

import inspect
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_HELD: ContextVar[list[str] | None] = ContextVar("held notes", default=None)


class Note(UserWarning):
    """Something bayesnets chose or skipped. Silence it as you would any warning category."""


def say(*notes: str) -> None:
    """Issue each note as a warning that points at the user's own line."""
    if (kept := _HELD.get()) is not None:
        kept += notes
        return
    for note in notes:
        frame, level = inspect.currentframe(), 1
        while frame and frame.f_globals.get("__name__", "").startswith("bayesnets."):
            frame, level = frame.f_back, level + 1
        warnings.warn(note, Note, stacklevel=level)


@contextmanager
def held() -> Iterator[list[str]]:
    """Collect what this thread would say, in place of saying it."""
    kept: list[str] = []
    token = _HELD.set(kept)
    try:
        yield kept
    finally:
        _HELD.reset(token)


def counted(number: float, noun: str) -> str:
    """A number with its noun.

    >>> counted(1, "row"), counted(2201.0, "row")
    ('1 row', '2,201 rows')
    """
    return f"{number:,.12g} {noun}{'' if number == 1 else 's'}"
