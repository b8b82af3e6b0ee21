r"""Printing answers, as terminal text, HTML or Markdown. Labels stay text in all three.

An answer lists its blocks, which are paragraphs and grids, and `Printed` does the rest.

>>> frame = pd.DataFrame({("male", "child"): [5], ("male", "adult"): [175]}, index=["1st"])
>>> print(as_text([Grid(frame, title="People")]))
People
<BLANKLINE>
           male
       -------------
       child   adult
--------------------
1st        5     175
"""

import math
import shutil
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from bayesnets.answers.grid import Axis, Block, Cell, Grid, Sheet, laid_out
from bayesnets.answers.markup import as_html, as_markdown
from bayesnets.core.labels import Label, printable

__all__ = ["Block", "Cell", "Grid", "Printed", "as_html", "as_markdown", "as_text"]

ALMOST_ONE = math.nextafter(1, 0)  # for a probability that is 1 only by rounding
_GAP = 3


class Printed:
    """The prints of an answer that supplies `blocks`."""

    def blocks(self) -> Sequence[Block]:
        """The paragraphs and grids that a print shows, in order."""
        raise NotImplementedError

    def to_text(self, width: int | None = None, *, whole: bool = True) -> str:
        """Plain text of that width. `print` cuts large tables short; this does not."""
        return as_text(self.blocks(), width, whole=whole)

    def to_html(self, *, whole: bool = True) -> str:
        """An HTML fragment with its own styles."""
        return as_html(self.blocks(), whole=whole)

    def to_markdown(self) -> str:
        """GitHub's Markdown."""
        return as_markdown(self.blocks())

    def __repr__(self) -> str:
        return self.to_text(whole=False)

    def _repr_html_(self) -> str:
        return self.to_html(whole=False)


@dataclass(frozen=True, repr=False)
class Printout(Printed):
    """Blocks that are only for printing."""

    parts: Sequence[Block]

    def blocks(self) -> Sequence[Block]:
        return self.parts


def probability_text(probability: float, digits: int = 3) -> str:
    """A probability, with more digits where fewer would pass it off as 0 or 1.

    >>> [probability_text(p) for p in (0, 3e-9, 0.0002, 0.5, 0.9999, 1 - 1e-9, 1)]
    ['0', '3e-09', '0.0002', '0.500', '0.9999', '>0.99999', '1']
    """
    if math.isnan(probability):
        return "undefined"
    if not 0 < probability < 1:
        return "0" if probability <= 0 else "1"
    for places in range(digits, max(digits, 5) + 1):
        if 0 < round(float(probability), places) < 1:
            return f"{probability:.{places}f}"
    return f"{probability:.0e}" if probability < 0.5 else ">0.99999"


def interval_text(lower: float, upper: float) -> str:
    """An end that is a hair from 0 or 1, for an interval of this width, is rounded out to it.

    >>> interval_text(3e-9, 0.25), interval_text(0.4, 0.999999), interval_text(2e-5, 3e-4)
    ('(0, 0.250)', '(0.400, 1)', '(0.00002, 0.0003)')
    """
    hair = (upper - lower) / 1000
    ends = 0 if lower < hair else lower, 1 if upper > 1 - hair else upper
    return f"({', '.join(map(probability_text, ends))})"


def share_text(share: float) -> str:
    """A percentage that does not pass nearly all off as all, or a few as none.

    >>> [share_text(share) for share in (0, 0.001, 0.5, 0.999, 1)]
    ['0%', '<1%', '50%', '>99%', '100%']
    """
    text = f"{share:.0%}"
    return {"0%": "<1%", "100%": ">99%"}.get(text, text) if 0 < share < 1 else text


def shortened(label: Label, most: int = 32) -> str:
    """A label for a picture: printable, and without its middle if it is long.

    >>> shortened("Do you ever smoke cigarettes?", 16)
    'Do you eve…ttes?'
    """
    text, tail = printable(label), most // 3
    return text if len(text) <= most else f"{text[: most - tail - 1]}…{text[-tail:]}"


def text_width(text: str) -> int:
    """The columns that the text takes in a terminal, where 冬 takes two."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def as_text(blocks: Iterable[Block], width: int | None = None, *, whole: bool = False) -> str:
    """Terminal text. A grid that is wider than `width` continues below itself."""
    width = width or shutil.get_terminal_size().columns
    parts = []
    for block in blocks:
        if isinstance(block, str):
            parts.append(_wrapped([printable(block)], width))
        else:
            sheet = laid_out(block, whole)
            title, notes = _wrapped([sheet.title], width), _wrapped(sheet.notes, width)
            parts += [title, *_panels(sheet, width), notes]
    return "\n\n".join(filter(None, parts))


def _wrapped(paragraphs: Iterable[str], width: int) -> str:
    most = min(width, 100)
    return "\n".join(textwrap.fill(text, most, break_on_hyphens=False) for text in paragraphs)


def _padded(text: str, width: int, align: str = "left") -> str:
    room = width - text_width(text)
    before = {"left": 0, "center": room // 2, "right": room}[align]
    return " " * before + text + " " * (room - before)


def _panels(sheet: Sheet, width: int) -> list[str]:
    stubs = _stubs(sheet)
    body = [_column([row[at] for row in sheet.cells], side) for at, side in enumerate(sheet.aligns)]
    widths = [
        max((text_width(line) for cell in cells for line in cell), default=0) for cells in body
    ]
    for level in reversed(range(len(sheet.columns.names))):
        for text, start, size in sheet.columns.spans(level):
            short = text_width(text) - sum(widths[start : start + size]) - _GAP * (size - 1)
            for at in range(start, start + size):
                widths[at] += max(0, math.ceil(short / size))
    if sheet.aligns and set(sheet.aligns) == {"center"}:
        even = [max(widths)] * len(widths)
        widths = even if text_width(stubs[0]) + sum(even) + _GAP * len(even) <= width else widths
    return [
        _panel(sheet, stubs, body, widths, part)
        for part in _parts(sheet.columns, widths, width - text_width(stubs[0]))
    ]


def _column(cells: list[Cell], align: str) -> list[list[str]]:
    """Each cell's lines. Marks hang to the right, so that the values stay in line."""
    hang = max((len(cell.mark) + 1 for cell in cells if cell.mark), default=0)

    def first(cell: Cell) -> str:
        mark = f" {cell.mark}" if cell.mark else ""
        if align == "center":
            return " " * len(mark) + cell.text + mark
        return cell.text + mark.ljust(hang)

    return [[first(cell), *cell.details] for cell in cells]


def _stubs(sheet: Sheet) -> list[str]:
    """The left margin, all of one width: the names of the row levels, then each row's labels."""
    levels = [[name, *sheet.rows.labels(at)] for at, name in enumerate(sheet.rows.names)]
    widths = [max(map(text_width, level)) for level in levels]
    lines = [
        "  ".join(_padded(level[row], size) for level, size in zip(levels, widths, strict=True))
        for row in range(len(sheet.cells) + 1)
    ]
    width = max(map(text_width, (lines[0], *sheet.columns.names)))
    return [_padded(line, width + 1 if width else 0) for line in lines]


def _parts(columns: Axis, widths: list[int], room: int) -> list[range]:
    """Runs of columns that fit the room, broken between groups where that is possible."""
    breaks = {span.start for span in columns.spans(max(len(columns.names) - 2, 0))}
    parts, start, used = [], 0, 0
    for at, width in enumerate(widths):
        used += _GAP + width
        while used > room and at > start:
            end = next((edge for edge in range(at, start, -1) if edge in breaks), at)
            parts.append(range(start, end))
            start, used = end, sum(_GAP + size for size in widths[end : at + 1])
    return [*parts, range(start, len(widths))]


def _panel(
    sheet: Sheet, stubs: list[str], body: list[list[list[str]]], widths: list[int], part: range
) -> str:
    margin = text_width(stubs[0])

    def line(stub: str, texts: Iterable[str]) -> str:
        return (" " * _GAP).join([_padded(stub, margin), *texts] if margin else texts).rstrip()

    def cells(texts: Iterable[str]) -> list[str]:
        pairs = zip(texts, part, strict=True)
        return [_padded(text, widths[at], sheet.aligns[at]) for text, at in pairs]

    lines = []
    columns = replace(sheet.columns, keys=sheet.columns.keys[part.start : part.stop])
    for level, name in enumerate(columns.names[:-1]):
        spans = columns.spans(level)
        sizes = [sum(widths[at] + _GAP for at in part[s : s + n]) - _GAP for _, s, n in spans]
        heads = (_padded(span.text, n, "center") for span, n in zip(spans, sizes, strict=True))
        lines += [line(name, heads), line("", ("-" * size for size in sizes))]
    name, named = columns.names[-1], stubs[0].rstrip()
    lines.append(line(name or named, cells(columns.labels(len(columns.names) - 1))))
    rule = "-" * (margin + sum(widths[at] + _GAP for at in part) - (0 if margin else _GAP))
    lines += (
        [f"{named} ".ljust(len(named) + len(rule) - text_width(named), "-")]
        if name and named
        else [rule]
    )
    tall = any(cell.details for row in sheet.cells for cell in row)
    for row, stub in enumerate(stubs[1:]):
        lines += [""] if tall and row else []
        for depth in range(max((len(body[at][row]) for at in part), default=1)):
            texts = ("".join(body[at][row][depth : depth + 1]) for at in part)
            lines.append(line("" if depth else stub, cells(texts)))
    return "\n".join(lines)
