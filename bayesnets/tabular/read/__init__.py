"""Tables as people have them become DataFrames."""

import csv
import re
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from bayesnets.core.files import PathLike

BLANKS = ["", "?", "NA", "N/A", "NaN", "null"]


def read_table(
    path: PathLike, *, names: Sequence[str] | None = None, encoding: str | None = None
) -> pd.DataFrame:
    """A clean CSV or ARFF file as a DataFrame."""
    common = {"na_values": BLANKS, "keep_default_na": False, "skipinitialspace": True}
    if not str(path).endswith(".arff"):
        return pd.read_csv(path, names=names, encoding=encoding, **common)
    lines = Path(path).read_text(encoding or "utf-8").splitlines()
    start = next(at for at, line in enumerate(lines) if line.lower().startswith("@data"))
    found = [re.match(r"(?i)@attribute\s+('[^']*'|\S+)\s+(.*)", line) for line in lines[:start]]
    kinds = {match[1].strip("'"): match[2].strip() for match in found if match}
    frame = pd.read_csv(
        path, names=list(kinds), skiprows=start + 1, quotechar="'", comment="%", dtype=str, **common
    )
    for name, kind in kinds.items():
        if kind.startswith("{"):
            (levels,) = csv.reader([kind[1:-1]], quotechar="'", skipinitialspace=True)
            frame[name] = pd.Categorical(frame[name].str.strip(), [x.strip() for x in levels])
        else:
            frame[name] = pd.to_numeric(frame[name])
    return frame
