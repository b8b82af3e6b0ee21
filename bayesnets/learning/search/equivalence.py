"""Which arcs could point either way.

Graphs with the same links and the same colliders (A -> C <- B, with A and B not linked) describe
the same distributions, so no data can choose among them. An arc is settled if it is part of a
collider, if the user's constraints rule out its reverse, or if one of Meek's four rules (1995)
shows that its reverse would then make a new collider or a cycle.
"""

import itertools

from bayesnets.core.arrays import Flags
from bayesnets.core.model import Parents


def reversible_arcs(parents: Parents, allowed: Flags | None = None) -> set[tuple[int, int]]:
    """The (parent, child) arcs that are not settled. `allowed` is indexed [child, parent].

    >>> sorted(reversible_arcs(((), (0,), (), (1, 2), (3,))))
    [(0, 1)]
    """
    linked = [set(above) for above in parents]
    arcs = [(parent, child) for child, above in enumerate(parents) for parent in above]
    for parent, child in arcs:
        linked[parent].add(child)
    into: list[set[int]] = [set() for _ in parents]  # the tails of the settled arcs

    def settled(a: int, b: int) -> bool:
        if into[b] and any(a in into[c] for c in into[b]):
            return True
        if not into[a] <= linked[b]:
            return True
        shared = into[b] & linked[a] - into[a]
        return any(d not in linked[c] for c, d in itertools.combinations(shared, 2)) or any(
            (into[c] & linked[a]) - linked[b] for c in shared
        )

    open_ = []
    for a, b in arcs:
        collider = any(c != a and c not in linked[a] for c in parents[b])
        if collider or (allowed is not None and not allowed[a, b]):
            into[b].add(a)
        else:
            open_.append((a, b))
    while newly := [arc for arc in open_ if settled(*arc)]:
        for a, b in newly:
            into[b].add(a)
        open_ = [(a, b) for a, b in open_ if a not in into[b]]
    return set(open_)


def in_column_order(parents: Parents, allowed: Flags) -> Parents:
    """An equivalent graph, with arcs turned to run from earlier variables to later where they can.

    An arc can turn alone if its ends have the same other parents (Chickering, 1995).
    """
    above, turned = [set(each) for each in parents], True
    while turned:
        turned = False
        for child, own in enumerate(above):
            for parent in sorted(own):
                if parent > child and above[parent] == own - {parent} and allowed[parent, child]:
                    own.remove(parent)
                    above[parent].add(child)
                    turned = True
    return tuple(tuple(sorted(each)) for each in above)
