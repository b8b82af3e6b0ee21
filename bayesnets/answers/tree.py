"""A decision tree as indented text, as tables and as a drawing."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from bayesnets.answers import style
from bayesnets.answers.diagram import MAX_NODES, Diagram, Edge, Node
from bayesnets.answers.text import shortened
from bayesnets.core.arrays import Codes, Floats
from bayesnets.core.errors import TooLarge
from bayesnets.core.labels import printable
from bayesnets.core.notes import counted
from bayesnets.core.variable import Variable
from bayesnets.inference.decision import decide
from bayesnets.learning.tree import LEAF, Tree
from bayesnets.tabular.binning import entropy
from bayesnets.tabular.recode import state_index

if TYPE_CHECKING:
    from bayesnets.answers.drawing import Drawing

PRINTED_NODES, DRAWN_NODES = 200, 40  # unless more are asked for
_FILLS = (style.PALE_BLUE, style.PALE_ORANGE)


@dataclass(frozen=True, eq=False)
class TreeView:
    tree: Tree
    variables: tuple[Variable, ...]  # the target first
    shares: Floats

    @cached_property
    def _decisions(self) -> Codes:
        return decide(self.shares, self.shares[0])

    def nodes(self) -> pd.DataFrame:
        tree, splits = self.tree, self.tree.feature != LEAF
        gain = np.full(len(splits), np.nan)
        gain[splits] = tree.gains[np.arange(len(tree.gains)), tree.feature[splits] - 1]
        names = [None, *(variable.name for variable in self.variables[1:])]
        columns = {
            "path": self._paths(),
            "depth": np.repeat(range(len(tree.levels)), [x.stop - x.start for x in tree.levels]),
            "rows": tree.counts.sum(axis=1),
            "entropy": entropy(tree.counts) + 0.0,
            "decision": state_index(self.variables[0])[self._decisions],
            "split": pd.Series([names[at] for at in tree.feature], dtype=object),
            "gain": gain,
        }
        return pd.DataFrame(columns).rename_axis("node")

    def gains(self) -> pd.DataFrame:
        paths = pd.Index(self._paths(), name="path")[self.tree.feature != LEAF]
        names = pd.Index([v.name for v in self.variables[1:]], name="feature", tupleize_cols=False)
        return pd.DataFrame(self.tree.gains, paths, names, copy=True)

    def outline(self) -> str:
        """As many levels as are worth printing unasked."""
        depth = self._depth_within(PRINTED_NODES)
        lines = list(self.lines(depth, gains=False))
        if depth + 1 < len(self.tree.levels):
            lines.append(f"Cut at depth {depth}; to_text() has all {len(self.shares):,} nodes.")
        return "\n".join(lines)

    def lines(self, max_depth: int | None, gains: bool) -> Iterator[str]:
        tree = self.tree
        line_of_gains = np.cumsum(tree.feature != LEAF) - 1
        pending = [(0, 0, "", "")]  # node, depth, what its line starts with, and its children's
        while pending:
            node, depth, start, margin = pending.pop()
            children = tree.children(node)
            text = self._condition(node) if node else printable(self.variables[0].name)
            if not children or depth == max_depth:
                yield f"{start}{text}: {self._answer(node)}{' ...' if children else ''}"
                continue
            rows = counted(round(tree.counts[node].sum(), 2), "row")
            yield f"{start}{text}" + (f" ({rows})" if gains or not node else "")
            if gains:
                yield f"{margin}|   {self._candidates(node, tree.gains[line_of_gains[node]])}"
            for child in reversed(children):
                joint, below = ("`-- ", "    ") if child == children[-1] else ("|-- ", "|   ")
                pending.append((child, depth + 1, margin + joint, margin + below))

    def drawing(self, max_depth: int | None) -> "Drawing":
        from bayesnets.answers.drawing import Drawing

        tree = self.tree
        depth = self._depth_within(DRAWN_NODES) if max_depth is None else max_depth
        last = tree.levels[min(depth, len(tree.levels) - 1)]
        if last.stop > MAX_NODES:
            raise TooLarge(
                f"To that depth the tree has {last.stop:,} nodes, and the limit for a drawing is "
                f"{MAX_NODES:,}. Give a lower max_depth=, or use to_text()."
            )
        nodes = [self._box(node, split=node < last.start) for node in range(last.stop)]
        edges = [
            Edge(int(tree.parent[node]), node, shortened(self._branch(node)[1], 24))
            for node in range(1, last.stop)
        ]
        title = printable(self.variables[0].name)
        title += f": the top {last.stop:,} of {len(self.shares):,} nodes" * (
            last != tree.levels[-1]
        )
        return Drawing([Diagram(nodes, edges, title, ordered=True)])

    def _box(self, node: int, split: bool) -> Node:
        feature, counts = self.tree.feature[node], self.tree.counts[node]
        if split and feature != LEAF:
            size = counted(round(counts.sum(), 2), "row")
            lines = (
                shortened(self.variables[feature].name),
                size,
                f"entropy {entropy(counts):.3f}",
            )
            return Node(lines)
        target, decision = self.variables[0], int(self._decisions[node])
        more = ("splits further",) if feature != LEAF else ()
        return Node(
            (shortened(target.states[decision]), self._tally(node), *more),
            fill=_FILLS[decision] if target.size == len(_FILLS) else "white",
            border=style.PALETTE[decision % len(style.PALETTE)],
            bold=True,
        )

    def _depth_within(self, nodes: int) -> int:
        return max(1, sum(level.stop <= nodes for level in self.tree.levels) - 1)

    def _branch(self, node: int) -> tuple[Variable, str]:
        variable = self.variables[self.tree.feature[self.tree.parent[node]]]
        return variable, printable(variable.states[self.tree.branch[node]])

    def _condition(self, node: int) -> str:
        variable, state = self._branch(node)
        relation = "= " if variable.edges is None else "in " if state.startswith("(") else ""
        return f"{printable(variable.name)} {relation}{state}"

    def _paths(self) -> list[str]:
        paths = ["(root)"]
        for node, parent in enumerate(self.tree.parent.tolist()[1:], 1):
            paths.append(f"{paths[parent]}, " * (parent > 0) + self._condition(node))
        return paths

    def _tally(self, node: int) -> str:
        counts = self.tree.counts[node]
        right, rows = (round(x, 2) for x in (counts[self._decisions[node]], counts.sum()))
        return f"{right:,.12g} of {rows:,.12g}"

    def _answer(self, node: int) -> str:
        label = self.variables[0].states[self._decisions[node]]
        return f"{printable(label)} ({self._tally(node)})"

    def _candidates(self, node: int, gains: Floats) -> str:
        ranked = (at for at in np.argsort(-gains.round(12), kind="stable") if gains[at] >= 0)
        found = (f"{printable(self.variables[at + 1].name)} {gains[at]:.4f}" for at in ranked)
        return f"entropy {entropy(self.tree.counts[node]):.4f}; gains: {', '.join(found)}"
