"""One look for every picture. Importing this does not import matplotlib.

A plot takes `figure = new_figure(...)`, draws on `figure.subplots()`, and returns
`finished(figure, path)`.
"""

from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bayesnets.core.errors import InvalidInput
from bayesnets.core.files import PathLike, replacing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Okabe and Ito's colours, which stay apart under every common kind of colour blindness.
BLUE, ORANGE, GREEN, RED = "#0072b2", "#e69f00", "#009e73", "#d55e00"
PALETTE = (BLUE, ORANGE, GREEN, RED, "#56b4e9", "#cc79a7", "#f0e442", "#555555")
INK, MUTED, RULE, FAINT = "#1f2933", "#616e7c", "#cbd2d9", "#f0f2f5"
PALE_BLUE, PALE_ORANGE = "#dcecf7", "#fdf0d5"
HEAT = ("#f7fbff", "#d0e5f4", "#93c4e3", "#2673a9", "#0b3c66")  # probabilities from 0 to 1


def new_figure(width: float = 7.0, height: float = 4.2) -> "Figure":
    """An empty figure of that many inches, with constrained layout and styled axes.

    Its text is never read as mathtext, and it shows itself in a notebook.
    """
    from bayesnets.answers.figure import StyledFigure

    figure = StyledFigure((width, height), facecolor="white")
    figure.set_layout_engine("constrained", w_pad=0.12, h_pad=0.1)
    return figure


def title(figure: "Figure", text: str) -> None:
    figure.suptitle(text, fontsize=11, weight="bold", color=INK)


def legend(axes: Any, marks: list[Any], labels: list[str]) -> None:
    """Beside the axes, where it hides nothing."""
    axes.legend(marks, labels, loc="upper left", bbox_to_anchor=(1, 1), frameon=False, fontsize=9)


def finished(figure: "Figure", path: PathLike | None) -> "Figure":
    """The figure, saved first if there is a path."""
    if path is not None:
        kind = picture_format(path, ("svg", "png", "pdf"))
        with replacing(path) as scratch:
            figure.savefig(scratch, format=kind, dpi=resolution(figure))
    return figure


def resolution(figure: "Figure") -> float:
    """Dots an inch: sharp on a dense screen, but within 40 million pixels and 30,000 a side."""
    width, height = figure.get_size_inches()
    return min(192, (40e6 / (width * height)) ** 0.5, 30_000 / max(width, height))


def svg_text(figure: "Figure") -> str:
    """The figure as an `<svg>` element, to put in a page."""
    from io import StringIO

    figure.savefig(buffer := StringIO(), format="svg", metadata={"Date": None, "Creator": None})
    text = buffer.getvalue()
    return text[text.index("<svg") :]


def picture_format(path: PathLike, allowed: Collection[str]) -> str:
    """The format that the path's extension names."""
    kind = Path(path).suffix.lower().removeprefix(".")
    if kind not in allowed:
        raise InvalidInput(
            f"Cannot tell what kind of picture {str(path)!r} should be. "
            f"End its name with one of {', '.join(f'.{name}' for name in allowed)}."
        )
    return kind
