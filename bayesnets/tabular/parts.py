"""Map and merge: the one step by which frames, files and clusters are gone through.

A function makes something small of each part, and a merge joins two such results. Results are
merged in the order of the rows, but in any grouping, and a merge never changes its arguments:
a cluster may run a step twice.
"""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import partial, reduce
from typing import Any, Generic, TypeVar

from bayesnets.core.progress import progress

T = TypeVar("T")
R = TypeVar("R")

KEPT_BYTES = 2**28


class Parts(ABC, Generic[T]):
    """One part or more, which can be gone through any number of times."""

    @abstractmethod
    def map(self, function: Callable[..., R], *each: Sequence[Any]) -> "Parts[R]":
        """Lazily, the function of each part, and of that part's item in each other list."""

    @abstractmethod
    def merged(self, merge: Callable[[T, T], T], doing: str | None = None) -> T:
        """All the parts as one. `doing` is the title of a progress bar."""

    @abstractmethod
    def kept(self, size: Callable[[T], int]) -> "Parts[T]":
        """The same parts, worked out once and for all if there is room for so many bytes."""


@dataclass(frozen=True)
class Workers:
    """Where calls run, and how many at once. Without an executor, on threads."""

    count: int = 1
    executor: Executor | None = None

    def in_order(self, calls: Iterable[Callable[[], R]]) -> Iterator[R]:
        """Unlike `Executor.map`, this takes a call only when a worker is about to be free."""
        if self.count == 1 and self.executor is None:
            yield from (call() for call in calls)
            return
        pending: deque[Future[R]] = deque()
        with self._started() as executor:
            try:
                for call in calls:
                    pending.append(executor.submit(call))
                    if len(pending) > self.count:
                        yield pending.popleft().result()
                while pending:
                    yield pending.popleft().result()
            finally:
                for future in pending:
                    future.cancel()

    def _started(self) -> AbstractContextManager[Executor]:
        return nullcontext(self.executor) if self.executor else ThreadPoolExecutor(self.count)


@dataclass(frozen=True)
class Sequential(Parts[T]):
    """Parts that this process hands out in turn, each as a call and its share of the work."""

    calls: Callable[[], Iterable[tuple[Callable[[], T], float]]]
    workers: Workers = Workers()

    @staticmethod
    def of(items: Sequence[R], workers: Workers = Workers()) -> "Sequential[R]":
        return Sequential(lambda: ((given(item), 1 / len(items)) for item in items), workers)

    def map(self, function: Callable[..., R], *each: Sequence[Any]) -> "Sequential[R]":
        def calls() -> Iterator[tuple[Callable[[], R], float]]:
            for (call, share), *more in zip(self.calls(), *each, strict=True):
                yield partial(_applied, function, call, *more), share

        return Sequential(calls, self.workers)

    def results(self, doing: str | None = None) -> Iterator[T]:
        def calls() -> Iterator[Callable[[], T]]:
            for call, share in self.calls():
                shares.append(share)
                yield call

        shares: deque[float] = deque()
        with progress(doing, 1) if doing else nullcontext(float) as advance:
            for result in self.workers.in_order(calls()):
                advance(shares.popleft())
                yield result

    def merged(self, merge: Callable[[T, T], T], doing: str | None = None) -> T:
        return reduce(merge, self.results(doing))

    def kept(self, size: Callable[[T], int]) -> "Sequential[T]":
        results, room = [], KEPT_BYTES
        for result in self.results():
            results.append(result)
            room -= size(result)
            if room < 0 and len(results) > 1:
                return self
        return Sequential.of(results, self.workers)


def given(item: T) -> Callable[[], T]:
    """A call that gives the item, and that can be sent to another process."""
    return partial(unchanged, item)


def unchanged(item: T) -> T:
    return item


def _applied(function: Callable[..., R], call: Callable[[], Any], *more: Any) -> R:
    return function(call(), *more)
