"""How hot loops are compiled and spread over cores.

Kernels release the interpreter lock and run on a thread pool that lives for one call. Unlike
Numba's own parallel mode, that is safe from many threads and after a fork.
"""

import itertools
import sys
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")
R = TypeVar("R")

# Numba compiles a function afresh for each literal that it is passed, unless this hides it.
any_int = cast(Callable[[Any], int], np.int64)

WORTH_A_THREAD = 400_000  # nanoseconds of work, roughly; less is done sooner than a thread starts


class _Announcer(event.Listener):
    """Explains the pause, the first time that one of our kernels is not in Numba's cache."""

    said = False

    def on_start(self, started: Any) -> None:
        if not self.said and started.data["dispatcher"].__module__.startswith("bayesnets."):
            self.said = True
            print("bayesnets: compiling for this machine, once per install...", file=sys.stderr)

    def on_end(self, ended: Any) -> None:
        pass


@cache
def _announce_compiling() -> None:
    event.register("numba:compile", _Announcer())


def kernel(function: F) -> F:
    """Compile on first call, and keep the result on disk.

    The cache notices changes to the kernel's own file only: after editing a kernel that another
    file's kernels call, delete `__pycache__`.
    """
    _announce_compiling()
    compiled = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True)(function)
    with suppress(RuntimeError):  # no folder can be written: each process compiles for itself
        compiled.enable_caching()
    return cast(F, compiled)


def internal(function: F) -> F:
    """A function that only kernels call, and that makes no arrays.

    Without reference counts and wrappers it compiles sooner, and costs little to call.
    """
    bare = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(F, numba.njit(error_model="numpy", **bare)(function))


def inlined(function: F) -> F:
    """A small piece of other kernels, pasted into them so that calling it costs nothing."""
    return cast(F, numba.njit(inline="always", error_model="numpy")(function))


def thread_count(work: float) -> int:
    """How many threads a job of about so many nanoseconds deserves; NUMBA_NUM_THREADS caps it."""
    return int(max(1, min(numba.config.NUMBA_NUM_THREADS, work // WORTH_A_THREAD)))


def spans(count: int, parts: int) -> list[tuple[int, int]]:
    """range(count) cut into at most so many nearly equal (start, stop) pieces."""
    parts = max(1, min(parts, count))
    return list(itertools.pairwise(count * part // parts for part in range(parts + 1)))


def threaded(function: Callable[[T], R], items: Iterable[T], threads: int) -> list[R]:
    """`map`, in order, on so many threads. An error or Ctrl-C drops the items not yet begun."""
    if threads <= 1:
        return [function(item) for item in items]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(function, items))
