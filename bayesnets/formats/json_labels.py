"""Labels as JSON, each with its type.

Text, booleans, whole numbers and finite floats are themselves. Any other label is an object with
one key, its type: {"date": "1912-04-15"}, or {"interval": [0, 5, "right"]}.
"""

import datetime as dt
import math
from collections.abc import Callable
from decimal import Decimal
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from bayesnets.core.errors import InvalidInput
from bayesnets.core.labels import Label, plain


class _Type(NamedTuple):
    """`parts` takes a label apart into simpler ones, from which `make` builds it again."""

    tag: str
    parts: Callable[[Any], Any]
    make: Callable[..., Label]


def _zone(moment: dt.datetime) -> str | None:
    """The name of its time zone, under zoneinfo or pytz. A fixed offset is part of the text."""
    return getattr(moment.tzinfo, "key", None) or getattr(moment.tzinfo, "zone", None)


def _in_zone(moment: dt.datetime, zone: str | None) -> Any:
    return moment if zone is None else moment.astimezone(ZoneInfo(zone))


_TYPES: dict[type, _Type] = {
    float: _Type("float", repr, float),
    Decimal: _Type("decimal", str, Decimal),
    bytes: _Type("bytes", bytes.hex, bytes.fromhex),
    tuple: _Type("tuple", list, lambda *items: items),
    dt.date: _Type("date", dt.date.isoformat, dt.date.fromisoformat),
    dt.time: _Type("time", dt.time.isoformat, dt.time.fromisoformat),
    dt.datetime: _Type(
        "datetime",
        lambda x: [x.isoformat(), _zone(x)],
        lambda text, zone: _in_zone(dt.datetime.fromisoformat(text), zone),
    ),
    dt.timedelta: _Type("duration", lambda x: [x.days, x.seconds, x.microseconds], dt.timedelta),
    pd.Timestamp: _Type(
        "timestamp",
        lambda x: [x.isoformat(), _zone(x), x.unit],
        lambda text, zone, unit: _in_zone(pd.Timestamp(text).as_unit(unit), zone),
    ),
    pd.Timedelta: _Type(
        "timedelta",
        lambda x: [int(x.asm8.view("i8")), x.unit],
        lambda ticks, unit: pd.Timedelta(np.timedelta64(ticks, unit)),
    ),
    pd.Period: _Type(
        "period",
        lambda x: [x.ordinal, x.freqstr],
        lambda ordinal, freq: pd.Period(ordinal=ordinal, freq=freq),
    ),
    pd.Interval: _Type("interval", lambda x: [x.left, x.right, x.closed], pd.Interval),
}
_MAKERS = {each.tag: each.make for each in _TYPES.values()}


def label_to_json(label: Label) -> Any:
    """A label as plain JSON values.

    >>> label_to_json((1, float("inf")))
    {'tuple': [1, {'float': 'inf'}]}
    """
    value: Any = plain(label)
    kind = type(value)
    if value is None or kind in (str, int, bool) or (kind is float and math.isfinite(value)):
        return value
    if kind not in _TYPES or value != value:
        raise InvalidInput(
            f"Cannot save the label {label!r}, which is a {kind.__name__}. Labels may be text, "
            "numbers, booleans, dates, times, intervals or tuples: convert it before fitting."
        )
    parts = _TYPES[kind].parts(value)
    return {_TYPES[kind].tag: parts if isinstance(parts, str) else list(map(label_to_json, parts))}


def label_from_json(value: Any) -> Label:
    if isinstance(value, list):
        raise InvalidInput('A list is not a label. A tuple is written {"tuple": [...]}.')
    if not isinstance(value, dict):
        return value
    ((tag, parts),) = value.items()
    if tag not in _MAKERS:
        raise InvalidInput(f"{tag!r} is not a type of label. Upgrade bayesnets, or mend the file.")
    label = _MAKERS[tag](*[parts] if isinstance(parts, str) else map(label_from_json, parts))
    if label != label:
        raise InvalidInput(f"{label!r} is a blank, not a label. Mend the file.")
    return label
