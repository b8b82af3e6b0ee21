"""What reading and writing must agree on: the cells that mean a blank, and the guard.

A spreadsheet runs a cell that starts with =, +, - or @. An apostrophe in front stops that, so we
write one there and take it off when reading. The same guard keeps a label such as "null" from
being read as a blank.
"""

import re
from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc

BLANKS = frozenset(
    {"", "?", "NA", "N/A", "n/a", "<NA>", "NaN", "nan", "NAN", "null", "Null", "NULL"}
    | {"#N/A", "#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!", "#SPILL!", "#CALC!"}
    | {"#ERROR!"}
)

# A cell that already starts with apostrophes gains one more, so that the guard can be undone.
_FORMULA = r"^'*([\t\r]|[\pZ\pC]*[=+\-@＝＋－＠])"
_HARMLESS = r"^'* *[+-]([\d.,]+([eE][+-]?\d+)?%?|inf)? *$"


def among_codes(labels: Iterable[str]) -> bool:
    """Whether "NA" beside these labels is one more code, as Namibia is among countries.

    >>> among_codes(["DE", "FR"]), among_codes(["YES", "NO"])
    (True, False)
    """
    others = set(labels) - BLANKS
    codes = {label for label in others if re.fullmatch("[A-Z]{2}", label)}
    return 2 * len(codes) > len(others) and not codes <= {"NO", "OK"}


def guarded(texts: pa.Array, protected: Iterable[str] = ()) -> pa.Array:
    """The texts, with an apostrophe before each formula and each of the `protected` blanks."""
    risky = _needs_guard(texts, protected)
    if not pc.any(risky).as_py():
        return texts
    return pc.if_else(risky, pc.utf8_replace_slice(texts, 0, 0, "'"), texts)


def unguarded(texts: pa.Array, protected: Iterable[str] = ()) -> pa.Array:
    """The inverse of `guarded`."""
    marked = pc.starts_with(texts, "'")
    if not pc.any(marked).as_py():
        return texts
    rest = pc.utf8_slice_codeunits(texts, 1)
    return pc.if_else(pc.and_(marked, _needs_guard(rest, protected)), rest, texts)


def _needs_guard(texts: pa.Array, protected: Iterable[str]) -> pa.Array:
    risky = pc.match_substring_regex(texts, _FORMULA)
    if pc.any(risky).as_py():
        risky = pc.and_not(risky, pc.match_substring_regex(texts, _HARMLESS))
    if blanks := sorted(set(protected) - {""}):
        risky = pc.or_(risky, pc.is_in(pc.utf8_ltrim(texts, "'"), pa.array(blanks, texts.type)))
    return risky
