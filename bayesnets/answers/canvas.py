"""A figure on which things are placed by hand, in points from its top left corner."""

from collections.abc import Mapping
from typing import Any

from matplotlib.transforms import Affine2D

from bayesnets.answers import style
from bayesnets.answers.figure import StyledFigure, text_length

MARGIN = 14
_KEY_SIZE, _KEY_LINE = 9, 16


class Canvas:
    def __init__(self, width: float, height: float) -> None:
        self.width, self.height = width, height
        self.figure = StyledFigure((width / 72, height / 72), facecolor="white")
        self.figure.set_layout_engine("none")
        self._scale = Affine2D().scale(1 / width, -1 / height).translate(0, 1)
        self._points = self._scale + self.figure.transFigure

    def add(self, artist: Any) -> None:
        artist.set_transform(self._points)
        self.figure.add_artist(artist)

    def text(self, x: float, y: float, text: str, size: float, **look: Any) -> None:
        """One line, whose small letters are centred on `y`."""
        look = {"ha": "center", "color": style.INK} | look
        if text:
            y += 0 if look.get("rotation") else 0.35 * size
            self.figure.text(x, y, text, size=size, transform=self._points, **look)

    def axes(self, x: float, y: float, width: float, height: float) -> Any:
        left, bottom = self._scale.transform((x, y + height))
        return self.figure.add_axes((left, bottom, width / self.width, height / self.height))

    def legend(self, y: float, keys: Mapping[str, Any]) -> None:
        """A centred key from `y` down, in as many lines as the width calls for."""
        if keys:
            self.figure.legend(
                keys.values(),
                keys,
                loc="upper center",
                bbox_to_anchor=(self.width / 2, y),
                bbox_transform=self._points,
                ncols=len(keys) if _fits(keys, self.width) else 1,
                fontsize=_KEY_SIZE,
                labelcolor=style.INK,
                frameon=False,
                borderaxespad=0,
            )


def legend_width(keys: Mapping[str, Any]) -> float:
    """The least width of a canvas for this key."""
    return max(map(_key_width, keys), default=0) + 2 * MARGIN


def legend_height(keys: Mapping[str, Any], width: float) -> float:
    return _KEY_LINE * (bool(keys) if _fits(keys, width) else len(keys))


def _key_width(text: str) -> float:
    return text_length(text, _KEY_SIZE) + 5 * _KEY_SIZE


def _fits(keys: Mapping[str, Any], width: float) -> bool:
    return sum(map(_key_width, keys)) <= width
