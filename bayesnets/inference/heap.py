"""A priority queue for kernels, in an array that the caller provides.

Numba's own `heapq` needs lists, which take seconds longer to compile and run slower. Entry 0 holds
the count, in `item`, and the least entry is entry 1.
"""

import numpy as np

from bayesnets.core.arrays import Records
from bayesnets.core.compiled import inlined, internal

ENTRY = np.dtype([("key", np.float64), ("item", np.int64)])


@internal
def push(heap: Records, key: float, item: int) -> None:
    heap[0].item += 1
    at = heap[0].item
    while at > 1 and _before(key, item, heap, at // 2):
        heap[at] = heap[at // 2]
        at //= 2
    heap[at].key, heap[at].item = key, item


@internal
def pop(heap: Records) -> int:
    """Remove the item with the least key; of equals, the least item."""
    least, count = heap[1].item, heap[0].item
    key, item, at = heap[count].key, heap[count].item, 1
    heap[0].item -= 1
    while 2 * at < count:
        child = 2 * at
        if child + 1 < count and _before(heap[child + 1].key, heap[child + 1].item, heap, child):
            child += 1
        if _before(key, item, heap, child):
            break
        heap[at] = heap[child]
        at = child
    heap[at].key, heap[at].item = key, item
    return least


@inlined
def _before(key: float, item: int, heap: Records, at: int) -> bool:
    return (key < heap[at].key) | ((key == heap[at].key) & (item < heap[at].item))
