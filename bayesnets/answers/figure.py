"""A matplotlib figure that carries our look, needs no pyplot, and shows labels as they are."""

import io
import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

import matplotlib
from matplotlib import font_manager, ticker
from matplotlib.figure import Figure
from matplotlib.text import Text

from bayesnets.answers.style import INK, MUTED, PALETTE, RULE, resolution
from bayesnets.answers.text import text_width

_FONT = "DejaVu Sans"  # matplotlib carries it
_WHILE_SAVING: Any = {"svg.fonttype": "none", "svg.hashsalt": "bayesnets", "pdf.fonttype": 42}


class StyledFigure(Figure):
    def add_subplot(self, *args: Any, **kwargs: Any) -> Any:
        axes = super().add_subplot(*args, **kwargs)
        axes.set_prop_cycle(color=PALETTE)
        axes.set(axisbelow=True, facecolor="white")
        axes.spines[["top", "right"]].set_visible(False)
        axes.spines[:].set_color(RULE)
        axes.tick_params(which="both", color=RULE, labelcolor=INK, labelsize=9, grid_color=RULE)
        axes.tick_params(grid_linewidth=0.5)
        for axis in (axes.xaxis, axes.yaxis):
            axis.label.set(color=MUTED, fontsize=9.5)
        return axes

    def draw(self, renderer: Any) -> None:
        for axis in (axis for axes in self.axes for axis in (axes.xaxis, axes.yaxis)):
            if isinstance(axis.get_major_formatter(), ticker.LogFormatter):  # it writes mathtext
                axis.set_major_formatter("{x:,.12g}")
            if isinstance(axis.get_minor_formatter(), ticker.LogFormatter):
                axis.set_minor_formatter(ticker.NullFormatter())
            axis.get_ticklabels()  # ticks get their text only when asked for it
        texts = self.findobj(Text)
        fonts = _fonts_for("".join(text.get_text() for text in texts))
        for text in texts:
            text.set_parse_math(False)
            text.set_usetex(False)
            text.set_fontfamily(fonts)
        with _quiet_fonts():
            super().draw(renderer)

    def get_tightbbox(self, *args: Any, **kwargs: Any) -> Any:
        with _quiet_fonts():
            return super().get_tightbbox(*args, **kwargs)

    def savefig(self, *args: Any, **kwargs: Any) -> None:
        with matplotlib.rc_context(_WHILE_SAVING):
            super().savefig(*args, **kwargs)

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        self.savefig(buffer := io.BytesIO(), format="png", dpi=resolution(self))
        return buffer.getvalue(), {"width": round(self.get_figwidth() * 96)}


def text_length(text: str, size: float, bold: bool = False) -> float:
    """About how many points a line of text takes at that font size."""
    return size * sum(_advance(character, bold) for character in text)


@cache
def _advance(character: str, bold: bool) -> float:
    wanted = font_manager.FontProperties(family=[_FONT], weight="bold" if bold else "normal")
    face = font_manager.get_font(font_manager.findfont(wanted))
    if not face.get_char_index(ord(character)):
        return 1.15 if text_width(character) else 0
    face.set_size(100, 72)
    return face.load_char(ord(character)).linearHoriAdvance / 2**16 / 100


def _fonts_for(text: str) -> list[str]:
    """Our font, and then installed ones that have the characters which it lacks."""
    needed = {ord(character) for character in text if not character.isascii()}
    fonts = [_FONT]
    for font in sorted(font_manager.fontManager.ttflist, key=lambda f: (f.name != _FONT, f.name)):
        if needed and font.style == "normal" and "Last Resort" not in font.name:
            with suppress(OSError, RuntimeError):  # matplotlib's list outlives uninstalled fonts
                found = set(filter(font_manager.get_font(font.fname).get_char_index, needed))
                fonts += [font.name] if found and font.name not in fonts else []
                needed -= found
    return [*fonts, "sans-serif"]


@contextmanager
def _quiet_fonts() -> Iterator[None]:
    """Without complaints that no font has a character, or that the one which has is not bold."""

    def worth_saying(record: logging.LogRecord) -> bool:
        return "font weight" not in str(record.msg)

    log = logging.getLogger(font_manager.__name__)
    log.addFilter(worth_saying)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not")
            yield
    finally:
        log.removeFilter(worth_saying)
