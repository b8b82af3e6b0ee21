"""Only our own format knows undefined rows."""

import numpy as np

from bayesnets.core.errors import InvalidInput
from bayesnets.core.labels import listed
from bayesnets.core.model import Model


def check_defined(model: Model, holder: str, alternative: str) -> None:
    """Refuse a model with undefined rows, which `holder` has no way to mark."""
    pairs = zip(model.names.labels, model.families, strict=True)
    if undefined := [name for name, family in pairs if np.isnan(family.table).any()]:
        raise InvalidInput(
            f"{holder} cannot hold the undefined rows of {listed(undefined)}, which had no data "
            f"and no prior. Fit the network with a prior such as bn.BDeu(), or {alternative}."
        )
