"""Diagrams side by side, as a picture or as DOT."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from bayesnets.answers import style
from bayesnets.answers.diagram import Diagram, Edge, Node
from bayesnets.answers.layout import layout
from bayesnets.answers.text import probability_text, shortened
from bayesnets.core.files import PathLike, replacing
from bayesnets.core.labels import printable
from bayesnets.core.notes import counted

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_GAP, _WIDEST_ROW = 44, 2400


@dataclass(frozen=True, eq=False, repr=False)
class Drawing:
    """A picture of one or more graphs, which shows itself in a notebook.

    The legend says what a node or an edge that looks like each example means.
    """

    diagrams: Sequence[Diagram]
    legend: Mapping[str, Node | Edge] = field(default_factory=dict)

    def save(self, path: PathLike | None) -> "Drawing":
        """Write .svg, .png, .pdf or .dot, as the path says, if there is one."""
        if path is None:
            return self
        if style.picture_format(path, ("svg", "png", "pdf", "dot", "gv")) in ("dot", "gv"):
            with replacing(path) as scratch:
                scratch.write_text(self.dot, encoding="utf-8")
        else:
            style.finished(self.figure, path)
        return self

    @cached_property
    def svg(self) -> str:
        """The picture as an `<svg>` element."""
        return style.svg_text(self.figure)

    @property
    def dot(self) -> str:
        """The graphs in Graphviz's language, without positions."""
        lines = ["digraph {", '  node [shape=box, style="rounded,filled", fontname=Helvetica]']
        for at, diagram in enumerate(self.diagrams):
            body = _dot_lines(diagram, f"g{at}n")
            if diagram.title:
                body = [f"label={_quoted(diagram.title)}", *body]
                body = [f"subgraph cluster{at} {{", *(f"  {line}" for line in body), "}"]
            lines += [f"  {line}" for line in body]
        return "\n".join([*lines, "}\n"])

    @cached_property
    def figure(self) -> "Figure":
        """The picture as a matplotlib figure."""
        from bayesnets.answers.boxes import paint
        from bayesnets.answers.canvas import MARGIN, Canvas, legend_height, legend_width
        from bayesnets.answers.figure import text_length

        layouts = [layout(diagram) for diagram in self.diagrams]
        titles = [shortened(diagram.title, 100) for diagram in self.diagrams]
        widths = [
            max(placed.width, text_length(title, 12.5, bold=True))
            for placed, title in zip(layouts, titles, strict=True)
        ]
        rows, top = _in_rows(widths), 30 if any(titles) else 0
        spans = [sum(widths[at] + _GAP for at in row) - _GAP for row in rows]
        heights = [max(layouts[at].height for at in row) for row in rows]
        keys = {text: _key(example) for text, example in self.legend.items()}
        width = max(max(spans) + 2 * MARGIN, legend_width(keys))
        bottom = MARGIN + sum(top + height + _GAP for height in heights) - _GAP + MARGIN
        canvas = Canvas(width, bottom + legend_height(keys, width) + 10 * bool(keys))
        y = float(MARGIN)
        for row, span, height in zip(rows, spans, heights, strict=True):
            x = (width - span) / 2
            for at in row:
                placed, middle = layouts[at], x + widths[at] / 2
                canvas.text(middle, y + 8, titles[at], 12.5, weight="bold")
                corner = (middle - placed.width / 2, y + top + (height - placed.height) / 2)
                paint(canvas, self.diagrams[at], placed, corner)
                x += widths[at] + _GAP
            y += top + height + _GAP
        canvas.legend(bottom, keys)
        return canvas.figure

    def _repr_svg_(self) -> str:
        return self.svg

    def __repr__(self) -> str:
        sizes = (
            f"{counted(len(diagram.nodes), 'node')} and {counted(len(diagram.edges), 'arc')}"
            for diagram in self.diagrams
        )
        return f"<Drawing of {'; '.join(sizes)}>"


def _in_rows(widths: list[float]) -> list[list[int]]:
    """The diagrams' positions, in rows that are not too wide to look at."""
    rows: list[list[int]] = [[]]
    for at, width in enumerate(widths):
        if rows[-1] and sum(widths[other] + _GAP for other in rows[-1]) + width > _WIDEST_ROW:
            rows.append([])
        rows[-1].append(at)
    return rows


def _key(example: Node | Edge) -> Any:
    from matplotlib.lines import Line2D
    from matplotlib.patches import Patch

    from bayesnets.answers.boxes import DASHES, box_look

    if isinstance(example, Node):
        return Patch(**box_look(example))
    dashes: Any = DASHES if example.dashed else "solid"
    return Line2D([], [], color=example.color, linewidth=example.width, linestyle=dashes)


def _dot_lines(diagram: Diagram, prefix: str) -> list[str]:
    lines = []
    for at, node in enumerate(diagram.nodes):
        bars = (f"{state}: {probability_text(p)}" for state, p in node.bars)
        look = f'fillcolor="{node.fill}", color="{node.border}"'
        lines.append(f"{prefix}{at} [label={_quoted(*node.lines, *bars)}, {look}]")
    for edge in diagram.edges:
        ends = (edge.head, edge.tail) if edge.arrow == "tail" else (edge.tail, edge.head)
        look = f'color="{edge.color}", penwidth={edge.width:.3g}'
        look += ", style=dashed" * edge.dashed + ", dir=none" * (edge.arrow is None)
        look += f", label={_quoted(edge.label)}" if edge.label else ""
        lines.append(f"{prefix}{ends[0]} -> {prefix}{ends[1]} [{look}]")
    return lines


def _quoted(*lines: str) -> str:
    """A DOT string. Graphviz reads escapes and HTML entities even in plain labels."""
    escapes = {ord("\\"): "\\\\", ord('"'): '\\"', ord("&"): "&amp;"}
    return '"' + "\\n".join(printable(line).translate(escapes) for line in lines) + '"'
