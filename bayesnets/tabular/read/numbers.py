"""Numbers and dates as people write them."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import datetime

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bayesnets.tabular.read.texts import TEXT, Texts, may_hold

OTHER_MARK = {".": ",", ",": "."}
_SHAPE = r"(?i)^[+-]?(((\d+|[1-9]\d{0,2}(G\d{3})+)(M\d*)?|M\d+)(e[+-]?\d+)?|inf|infinity)$"
_DRESS = (
    ("−", "-"),
    (r"^\((.*)\)$|^(.*\d)-$", r"-\1\2"),  # an accountant's negatives
    (r"[ \x{a0}\x{2009}\x{202f}'’](\d{3})\b", r"\1"),  # groups of thousands
)
_UNIT = re.compile(r"[(+−-]?([$€£¥₹])\s?[+−-]?[\d.,]+\)?|[+−-]?[\d.,]+(?:\s?([%$€£])|\s([^\W\d]+))")

_DAYS = ("%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y", "%d/%m/%y", "%m/%d/%y", "%d.%m.%Y")
_PLAIN_DAYS = ("%Y/%m/%d", "%d %b %Y", "%d-%b-%Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y")
_TIMES = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")
_ISO = {"ISO": pa.timestamp("us"), "ISO with zone": pa.timestamp("us", "UTC")}
_DATE_START = re.compile(r"\d{1,4}[-/. ]\w+[-/. ]\d\d|[A-Z][a-z]+ \d\d?, \d{4}")


def plain_numbers(texts: Texts) -> pa.ChunkedArray | None:
    """The numbers, if every text is one as a program would write it."""
    try:
        texts[:4].cast(pa.float64())  # a cast is slow to fail
        numbers = texts.cast(pa.float64())
    except pa.ArrowInvalid:
        return None
    return None if pc.any(pc.is_nan(numbers)).as_py() else numbers


def numbers_in(texts: Texts, mark: str, unit: str = "") -> pa.ChunkedArray:
    """Each text's number under this decimal mark, or null if it is none.

    >>> numbers_in(pa.chunked_array([["1.234,5", "(2)", "x"]], TEXT), ",").to_pylist()
    [1234.5, -2.0, None]
    """
    if mark == "." and (numbers := plain_numbers(texts)) is not None:
        return numbers
    if (
        not may_hold(texts, "0", "9")
        and not pc.any(pc.match_like(texts, "%inf%", ignore_case=True)).as_py()
    ):
        return pa.chunked_array([pa.nulls(len(texts), pa.float64())])
    texts, group = undressed(texts, unit), OTHER_MARK[mark]
    fits = pc.match_substring_regex(
        texts, _SHAPE.replace("G", f"[{group}]").replace("M", f"[{mark}]")
    )
    texts = pc.if_else(fits, texts, pa.scalar(None, TEXT))
    return pc.replace_substring(pc.replace_substring(texts, group, ""), mark, ".").cast(
        pa.float64()
    )


def undressed(texts: Texts, unit: str = "") -> Texts:
    """Without the unit and the other ornaments that a number may wear."""
    if unit:
        texts = pc.replace_substring_regex(texts, rf"\pZ?\Q{unit}\E\pZ?", "", max_replacements=1)
    if (
        may_hold(texts, " ", ")")
        or may_hold(texts, "\x80", "\xff")
        or pc.any(pc.ends_with(texts, "-")).as_py()
    ):
        for pattern, replacement in _DRESS:
            texts = pc.replace_substring_regex(texts, pattern, replacement)
    return texts


def unit_of(cells: Sequence[str]) -> str:
    """The unit that nearly all of these cells carry beside a number, if there is one.

    >>> unit_of(["$3.50", "-$12"]), unit_of(["3 kg", "12 lb"])
    ('$', '')
    """
    units = Counter("".join(x.groups("")) for x in map(_UNIT.fullmatch, cells) if x)
    return next((unit for unit, count in units.items() if count >= 0.9 * len(cells)), "")


def date_forms(texts: Texts) -> frozenset[str]:
    """Every form in which all of the texts, one or more, are dates."""
    start = (texts[:100].drop_null() or texts.drop_null())[:1]
    first = start[0].as_py()
    if not _DATE_START.match(first):
        return frozenset()
    forms: Iterable[str] = (day + time for day in _DAYS + _PLAIN_DAYS for time in _TIMES)
    fitting = set()
    for form in _ISO if re.match(r"\d{4}-", first) else forms:
        with suppress(ValueError):
            if form in _ISO:  # one cell first, since failing on all of them is slow
                dates_in(start, form)
            else:
                datetime.strptime(first, form)
            dates_in(texts, form)
            fitting.add(form)
    return frozenset(fitting)


def dates_in(texts: Texts, form: str) -> pa.ChunkedArray:
    if form in _ISO:
        return texts.cast(_ISO[form])
    dates = pd.to_datetime(texts.to_pandas(), format=form)
    return pa.chunked_array([pa.array(dates).cast(_ISO["ISO"])])
