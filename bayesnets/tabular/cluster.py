"""Map and merge on Dask. Parts stay on the workers, and only the last merge comes back."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial, reduce
from typing import Any, TypeVar

import pandas as pd

from bayesnets.core.errors import InvalidInput
from bayesnets.core.labels import Label
from bayesnets.core.notes import Note, held
from bayesnets.tabular.parts import Parts

T = TypeVar("T")
R = TypeVar("R")

FAN_IN = 8  # results that one task merges
PATIENCE = 10  # seconds to wait for a scheduler, and then for its first worker


@dataclass(frozen=True)
class Scattered(Parts[T]):
    """A delayed value for each part. The scheduler works out again what a lost worker held."""

    parts: Sequence[Any]

    def map(self, function: Callable[..., R], *each: Sequence[Any]) -> "Scattered[R]":
        from dask import delayed

        shared = delayed(function, pure=False)  # in the graph once, with what it holds
        task = delayed(_call, pure=False)
        return Scattered([task(shared, *items) for items in zip(self.parts, *each, strict=True)])

    def merged(self, merge: Callable[[T, T], T], doing: str | None = None) -> T:
        from dask import delayed

        level, task = list(self.parts), delayed(partial(reduce, merge), pure=False)
        while len(level) > 1:
            level = [task(level[at : at + FAN_IN]) for at in range(0, len(level), FAN_IN)]
        result: T = level[0].compute()
        return result

    def kept(self, size: Callable[[T], int]) -> "Scattered[T]":
        """A cluster's workers spill to disk; Dask's own threads would run out of memory."""
        from dask.base import get_scheduler, persist

        on_cluster = hasattr(get_scheduler(), "__self__")  # it is then a method of the client
        return Scattered(persist(*self.parts)) if on_cluster else self


def is_lazy(data: Any) -> bool:
    """Whether this is a Dask DataFrame, without importing Dask."""
    return hasattr(type(data), "map_partitions") and data.ndim == 2


@dataclass
class Partitions:
    """Dask cuts a frame by the columns that are read, so a pass over fewer keeps the last cut."""

    frame: Any
    _last: tuple[set[Label], Scattered[pd.DataFrame]] | None = None

    def of(self, names: list[Label]) -> Scattered[pd.DataFrame]:
        if self._last is None or not self._last[0].issuperset(names):
            parts = Scattered(self.frame[names].to_delayed()).map(_without_placeholders)
            self._last = set(names), parts
        return self._last[1]


def lazily(answer: Callable[..., Any], frame: Any, *arguments: Any, **options: Any) -> Any:
    """A lazy answer for each partition. Mistakes that need no rows are raised at once."""
    each = partial(_call_on, answer, arguments, options)
    return frame.map_partitions(each, meta=each(frame._meta), enforce_metadata=False)


def from_calls(calls: Sequence[Callable[[], T]]) -> Scattered[T]:
    from dask import delayed

    return Scattered([delayed(call, pure=False)() for call in calls])


@contextmanager
def connected(address: str) -> Iterator[Any]:
    """A client of the scheduler at this address, which Dask then uses for everything."""
    try:
        import dask
        from distributed import Client
    except ImportError:
        raise InvalidInput('A cluster needs Dask: pip install "bayesnets[dask]".') from None
    try:
        client = Client(address, timeout=PATIENCE)
    except (OSError, ValueError):
        raise InvalidInput(
            f"No Dask scheduler answers at {address!r}. Give the address that `dask scheduler` "
            "printed, such as tcp://127.0.0.1:8786."
        ) from None
    # The chunks of a text file are sent on purpose, so Dask need not warn of their size.
    with client, dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 GB"}):
        try:
            client.wait_for_workers(1, PATIENCE)
        except TimeoutError:
            raise InvalidInput(
                f"The scheduler has no workers. Start one with `dask worker {address}`."
            ) from None
        yield client


def _call(function: Callable[..., R], *arguments: Any) -> R:
    return function(*arguments)


def _call_on(
    answer: Callable[..., R], arguments: Sequence[Any], options: dict[str, Any], frame: Any
) -> R:
    from distributed import warn  # on a worker, this reaches the user and not only a log

    with held() as notes:
        answers = answer(frame, *arguments, **options)
    for note in notes:
        warn(note, Note)
    return answers


def _without_placeholders(frame: pd.DataFrame) -> pd.DataFrame:
    """In an empty partition, Dask may stand a category of its own for those it does not know."""
    from dask.dataframe.utils import UNKNOWN_CATEGORIES

    unknown = [
        name
        for name, kind in frame.dtypes.items()
        if isinstance(kind, pd.CategoricalDtype) and UNKNOWN_CATEGORIES in kind.categories
    ]
    frame = frame.copy(deep=False)
    for name in unknown:
        frame[name] = frame[name].cat.remove_categories(UNKNOWN_CATEGORIES)
    return frame
