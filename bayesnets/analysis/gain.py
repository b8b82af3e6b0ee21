"""How much each column, alone, tells about a target."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from bayesnets.core.labels import Label
from bayesnets.core.notes import say
from bayesnets.learning.recipes import feature_list, required
from bayesnets.learning.tree import gain
from bayesnets.tabular.count import count_each
from bayesnets.tabular.encode import encode
from bayesnets.tabular.frames import Data


def information_gain(
    data: Data,
    target: Label,
    features: Iterable[Label] | None = None,
    *,
    weights: Any = None,
    bins: Mapping[Label, Any] | None = None,
) -> pd.Series:
    """The bits by which knowing each column lowers the target's entropy, largest first.

    A column with blanks is measured on its other rows, and scaled by their share.

    >>> bn.information_gain(bn.datasets.play_tennis(), "PlayTennis").round(4).to_dict()
    {'Outlook': 0.2467, 'Humidity': 0.1518, 'Wind': 0.0481, 'Temperature': 0.0292}
    """
    encoded = encode(data, required(target), feature_list(features), weights=weights, bins=bins)
    say(*encoded.notes)
    coded = encoded.data
    tables = count_each(coded, [(at, 0) for at in range(1, len(coded.variables))])
    names = pd.Index([v.name for v in coded.variables[1:]], name="feature", tupleize_cols=False)
    gains = pd.Series([gain(table, coded.total) for table in tables], names, float, "gain")
    return gains.sort_values(ascending=False, kind="stable", key=lambda bits: bits.round(12))
