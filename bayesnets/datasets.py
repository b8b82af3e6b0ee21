"""The tables of the five studies. Six come with the package; census and credit are downloaded.

Each call returns a new DataFrame whose text columns are Categoricals. `data/README.md` credits
the sources.
"""

import os
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, NamedTuple

import pandas as pd

from bayesnets.core.errors import InvalidInput

if TYPE_CHECKING:
    from bayesnets.api.network import Network


class _Remote(NamedTuple):
    folder: str  # under _HOST, at a fixed commit
    sha256: str


_HOST = "https://raw.githubusercontent.com"
_CENSUS = "KahaanGandhi/Neural-Nest/af4e60af3952303e3238551086b93715f68e6b50/datasets"
_REMOTE = {
    "1994_census_cleaned_train.csv": _Remote(
        _CENSUS, "ab44c0359db39c729b79555ce7f795776ee99686a90b64f1d035a85d55213671"
    ),
    "1994_census_cleaned_test.csv": _Remote(
        _CENSUS, "38de2c41ef098480979857bea1f48fd11c1387bc913e6c8425700b897c0618eb"
    ),
    "crx.data": _Remote(
        "jeffheaton/proben1/1c63a400c5811fdd924510e08ccdba631d118c96/card",
        "fff49bc186cbddb3ace7371d40d9fbbb3af4f126019c13ff3f562249b1454f4d",
    ),
}


def titanic() -> pd.DataFrame:
    """The 2,201 people aboard the Titanic (Dawson, 1995): Class, Gender, Age and Outcome.

    >>> bn.datasets.titanic()["Outcome"].value_counts().to_dict()
    {'death': 1490, 'survival': 711}
    """
    counts = _shipped("titanic", Gender=("male", "female"), Age=("child", "adult"))
    return counts.take(counts.index.repeat(counts.pop("Freq"))).reset_index(drop=True)


def steak() -> pd.DataFrame:
    """FiveThirtyEight's risk survey: the lottery that 546 people chose, and 13 other answers.

    Lottery A pays $100 half of the time, and lottery B pays $20 nine times in ten.

    >>> bn.datasets.steak()["result"].value_counts(sort=False).to_dict()
    {'lottery a': 267, 'lottery b': 279}
    """
    return _shipped(
        "steak",
        cook=("Rare", "Medium rare", "Medium", "Medium Well", "Well"),
        age=("18-29", "30-44", "45-60", "> 60"),
        income=(
            *("$0 - $24,999", "$25,000 - $49,999", "$50,000 - $99,999"),
            *("$100,000 - $149,999", "$150,000+"),
        ),
        education=(
            *("Less than high school degree", "High school degree"),
            *("Some college or Associate degree", "Bachelor degree", "Graduate degree"),
        ),
    )


def zoo() -> pd.DataFrame:
    """Forsyth's 101 animals, indexed by name: 16 traits and one of seven types.

    >>> bn.datasets.zoo().loc["platypus", ["eggs", "milk", "type"]].tolist()
    ['yes', 'yes', 'mammal']
    """
    return _shipped("zoo").astype({"name": str}).set_index("name")


def restaurant() -> pd.DataFrame:
    """Russell and Norvig's twelve restaurant visits, and whether the diner WillWait.

    >>> bn.datasets.restaurant()["Patrons"].cat.categories.tolist()
    ['None', 'Some', 'Full']
    """
    return _shipped("restaurant", Patrons=("None", "Some", "Full"))


def play_tennis() -> pd.DataFrame:
    """Quinlan's (1986) fourteen mornings: the weather, and whether to PlayTennis.

    >>> bn.datasets.play_tennis().shape
    (14, 5)
    """
    return _shipped(
        "play_tennis", Outlook=("Sunny", "Overcast", "Rain"), Temperature=("Hot", "Mild", "Cool")
    )


def symbols() -> pd.DataFrame:
    """Raschka's twelve symbols: a color, a shape, and the label plus or minus.

    >>> bn.datasets.symbols()["label"].value_counts().to_dict()
    {'plus': 7, 'minus': 5}
    """
    return _shipped("symbols", label=("plus", "minus"))


def census(split: str, corrected: bool = False) -> pd.DataFrame:
    """The 1994 US census in ten binned columns: 28,998 "train" or 7,419 "test" rows.

    With `corrected`, the relationships Husband and Wife are both Partner. The file comes from the
    folder in BAYESNETS_DATA if it is there, and is otherwise downloaded once.
    """
    if split not in ("train", "test"):
        raise InvalidInput(f"The census has the splits 'train' and 'test', not {split!r}.")
    frame = pd.read_csv(_fetched(f"1994_census_cleaned_{split}.csv"))
    if corrected:
        frame["relationship"] = frame["relationship"].replace(["Husband", "Wife"], "Partner")
    return _categorical(frame, {"sex": ("Male", "Female")})


def credit() -> pd.DataFrame:
    """Quinlan's 690 credit card applications: the disguised columns A1 to A15, and their class.

    Six columns are numbers, and 67 cells are blank. The file is found as for `census`.
    """
    names = [*(f"A{number}" for number in range(1, 16)), "class"]
    return _categorical(pd.read_csv(_fetched("crx.data"), names=names, na_values="?"), {})


def monty_hall() -> "Network":
    """The game show: the host opens a door that hides no Car and is not the player's Pick.

    >>> bn.datasets.monty_hall().query("Car", given={"Pick": 1, "Opened": 3}).round(4).tolist()
    [0.3333, 0.6667, 0.0]
    """
    from bayesnets.api.network import Network

    doors = (1, 2, 3)

    def host(car: int, pick: int) -> list[float]:
        free = set(doors) - {car, pick}
        return [(door in free) / len(free) for door in doors]

    return Network.from_tables(
        states={"Car": doors, "Pick": doors, "Opened": doors},
        parents={"Car": (), "Pick": (), "Opened": ("Car", "Pick")},
        tables={
            "Car": [1 / 3] * 3,
            "Pick": [1 / 3] * 3,
            "Opened": {(car, pick): host(car, pick) for car in doors for pick in doors},
        },
    )


# The names that stand for data, and for a network, on the command line.
TABLES: Mapping[str, Callable[[], pd.DataFrame]] = MappingProxyType(
    {
        "titanic": titanic,
        "steak": steak,
        "zoo": zoo,
        "restaurant": restaurant,
        "play_tennis": play_tennis,
        "symbols": symbols,
        "credit": credit,
        "census": partial(census, "train"),
        "census_test": partial(census, "test"),
        "census_corrected": partial(census, "train", corrected=True),
        "census_corrected_test": partial(census, "test", corrected=True),
    }
)
NETWORKS: Mapping[str, Callable[[], "Network"]] = MappingProxyType({"monty_hall": monty_hall})


def __dir__() -> list[str]:
    """What tab completion offers."""
    return [name for name in (*TABLES, *NETWORKS) if name in globals()]


def _shipped(name: str, **orders: Sequence[str]) -> pd.DataFrame:
    package = Path(__file__).parent
    folder = package / "data"  # in a wheel; a checkout keeps it beside the package
    path = (folder if folder.is_dir() else package.parent / "data") / f"{name}.csv"
    return _categorical(pd.read_csv(path, keep_default_na=False, na_values=""), orders)


def _categorical(frame: pd.DataFrame, orders: Mapping[str, Sequence[str]]) -> pd.DataFrame:
    """Text columns as Categoricals, sorted unless `orders` says otherwise."""
    columns: dict[str, Any] = {
        name: column if column.dtype.kind in "if" else pd.Categorical(column, orders.get(name))
        for name, column in frame.items()
    }
    return pd.DataFrame(columns)


def _fetched(name: str) -> Path:
    """The file from the folder in BAYESNETS_DATA, or else from the cache, downloaded if need be."""
    import pooch

    remote = _REMOTE[name]
    folder = os.environ.get("BAYESNETS_DATA")
    if folder and (own := Path(folder, name).expanduser()).is_file():
        if pooch.file_hash(str(own)) != remote.sha256:
            raise InvalidInput(
                f"{own} is not the published {name}: its checksum differs. Replace it, take it "
                "out of the folder in BAYESNETS_DATA, or read your own copy with bn.read_table."
            )
        return own
    url = f"{_HOST}/{remote.folder}/{name}"
    try:
        return Path(pooch.retrieve(url, remote.sha256, name, pooch.os_cache("bayesnets")))
    except (OSError, ValueError) as error:  # no connection or no room; a wrong checksum
        reason = "its checksum is wrong" if type(error) is ValueError else type(error).__name__
        raise InvalidInput(
            f"Could not download {name} ({reason}). Fetch it from {url}, put it in a folder, and "
            "set the environment variable BAYESNETS_DATA to that folder."
        ) from error
