"""The one matcher for states and column names, and how labels are shown.

An exact match wins. Otherwise a value is the one label that it plainly spells: with outer spaces,
as "1" or 1.0 for 1, or in another case. Case folds only for words, never for codes such as aa, Aa
and AA. An integer is never a position.
"""

import difflib
import re
import unicodedata
from collections.abc import Callable, Hashable, Iterable, Sequence
from decimal import Decimal
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from bayesnets.core.errors import InvalidInput, UnknownLabel

Label: TypeAlias = Hashable

NUMBER = re.compile(r"[+-]?(\d+(?:\.\d*)?|\.\d+)([eE][+-]?\d{1,3})?", re.ASCII)
_SHORT_WORD = re.compile(r"no|\d+(st|nd|rd|th)")
_MIDNIGHT = re.compile(r"(?<=^\d{4}-\d\d-\d\d)[ T]00:00:00$")
_LONG_DECIMAL = re.compile(r"\d+\.\d*(0{8}|9{8})\d\b")
_FULL_WIDTH = {code + 0xFEE0: code for code in range(0x21, 0x7F)}  # as East Asian keyboards type
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(label: Any) -> Label:
    """A NumPy scalar as the Python value that it holds; anything else as it is."""
    if isinstance(label, np.float32):  # 0.1 is the label that the user sees, not 0.10000000149
        return float(str(label))
    return label.item() if isinstance(label, np.number | np.bool_ | np.str_) else label


def _text(value: Label) -> str:
    return _written(value, unicodedata.normalize("NFC", str(value)).strip())


def _written(value: Label, text: str) -> str:
    """Without a date's midnight, or the rounding error that pandas leaves in an interval's ends."""
    if hasattr(value, "closed"):
        return _LONG_DECIMAL.sub(lambda found: f"{float(found[0]):.14g}", text)
    return _MIDNIGHT.sub("", text)


def spelling(value: Label) -> Label:
    """A key that is equal for two values if they plainly spell the same thing.

    >>> spelling(" Male") == spelling("MALE"), spelling("1") == spelling(1.0)
    (True, True)
    >>> spelling("ｍａｌｅ") == spelling("male")
    True
    >>> spelling("aa") == spelling("Aa")
    False
    """
    text = _text(value).translate(_FULL_WIDTH)
    if NUMBER.fullmatch(text):
        return Decimal(text)
    folded = text.casefold()
    return folded if sum(map(str.isalpha, text)) >= 3 or _SHORT_WORD.fullmatch(folded) else text


def identity(label: Label) -> Label:
    """A key under which True and 1, which Python calls equal, stay apart."""
    return (bool, label) if label is True or label is False else label


def in_order(labels: Iterable[Label]) -> list[Label]:
    """Sorted: numbers by value, even where they are written as text, and then the rest."""

    def key(label: Label) -> tuple[bool, Any, str]:
        text = str(label)
        return (False, Decimal(text), text) if NUMBER.fullmatch(text) else (True, 0, text)

    found: list[Any] = list(labels)
    kinds: set[Any] = set(map(type, found))
    alike = len(kinds) == 1 and not kinds & {str, tuple, complex}
    if alike and kinds.pop().__lt__ is not vars(object)["__lt__"]:  # they have their own order
        return sorted(found)
    return sorted(found, key=key)


def printable(label: Label) -> str:
    r"""A label as one line of text, with nothing that a terminal would obey.

    >>> print(printable("a\x1b[2J"))
    a\x1b[2J
    """
    return _CONTROL.sub(lambda found: repr(found.group())[1:-1], _written(label, str(label)))


def listed(labels: Iterable[Label], most: int = 12) -> str:
    """Labels for a message, cut short if there are many."""
    every = list(labels)
    shown = ", ".join(map(repr, every[:most]))
    return shown if len(every) <= most else f"{shown} and {len(every) - most:,} more"


class Matcher:
    """Finds values among some labels, which messages call "a `kind` of `owner`"."""

    def __init__(self, labels: Sequence[Label], kind: str, owner: str) -> None:
        self.labels, self.kind, self.owner = labels, kind, owner
        self._exact = {identity(label): at for at, label in enumerate(labels)}
        if len(self._exact) < len(labels):
            twice = next(x for at, x in enumerate(labels) if self._exact[identity(x)] != at)
            raise InvalidInput(
                f"{twice!r} occurs twice as a {kind} of {owner}. Rename or remove one of them."
            )

    @cached_property
    def _looser(self) -> list[tuple[Callable[[Label], Label], dict[Label, int | None]]]:
        """Ever looser keys, each with the position that it points to, or None if to several."""
        tiers: list[tuple[Callable[[Label], Label], dict[Label, int | None]]] = []
        for key in (_text, spelling, plain):
            positions: dict[Label, int | None] = {}
            for at, label in enumerate(self.labels):
                positions[key(label)] = None if key(label) in positions else at
            tiers.append((key, positions))
        return tiers

    def find(self, value: Any) -> int | None:
        """The position of the label that the value spells, or None."""
        try:
            at = self._exact.get(value if type(value) is str else identity(plain(value)))
        except TypeError:  # a list, say, which no label can equal
            return None
        if at is None:
            for key, positions in self._looser:
                if key(value) in positions:
                    return positions[key(value)]
        return at

    def index(self, value: Any) -> int:
        """As `find`, but a value that spells no label is an error."""
        at = self.find(value)
        if at is None:
            names = {str(label).casefold(): label for label in self.labels}
            close = difflib.get_close_matches(str(value).casefold(), names, n=1)
            hint = f" Did you mean {names[close[0]]!r}?" if close else ""
            raise UnknownLabel(
                f"{value!r} is not a {self.kind} of {self.owner}.{hint} "
                f"Use one of {listed(self.labels)}."
            )
        return at


def as_list(labels: Any) -> list[Label]:
    """One label, or several, as a list."""
    several = isinstance(labels, Iterable) and not isinstance(labels, str | bytes)
    return [plain(label) for label in labels] if several else [plain(labels)]
