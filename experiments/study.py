"""What the studies share: printing their parts, and keeping an account of them with the figures."""

import shutil
import textwrap
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd

import bayesnets as bn

T = TypeVar("T")


@dataclass(frozen=True)
class Study:
    """`account` is Markdown, a block at a time. `shown` has each result by its title."""

    folder: Path
    account: list[str] = field(default_factory=list)
    shown: dict[str, Any] = field(default_factory=dict)

    def part(self, heading: str, level: int = 2) -> None:
        print(heading, ("=" if level == 1 else "-") * len(heading), sep="\n", end="\n\n")
        self.account.append(f"{'#' * level} {heading}")

    def say(self, text: str) -> None:
        print(textwrap.fill(text, min(shutil.get_terminal_size().columns, 100)), end="\n\n")
        self.account.append(text.replace("$", r"\$").replace("<", r"\<"))

    def show(self, title: str, result: T) -> T:
        """Print a pandas table, one of the library's answers or plain text, and hand it back."""
        shown: Any = result.to_frame() if isinstance(result, pd.Series) else result
        if isinstance(shown, pd.DataFrame):
            shown = shown.to_string(
                na_rep="no data", float_format=lambda x: f"{x:.4f}" if abs(x) < 100 else f"{x:.2f}"
            )
        self.say(f"{title}:")
        plain = isinstance(shown, str)
        print(shown if plain else shown.to_text(), end="\n\n")
        self.account.append(f"```\n{shown}\n```" if plain else shown.to_markdown())
        self.shown[title] = result
        return result

    def figure(self, name: str) -> Path:
        """Where to write a picture, which the account shows at this point."""
        self.account.append(f"![{Path(name).stem.replace('_', ' ')}]({name})")
        return self.folder / name

    def load(self, table: Callable[[], T], needed_for: str) -> T | None:
        """A table that may have to be downloaded, or None after saying what is left out."""
        try:
            return table()
        except bn.InvalidInput as error:
            self.say(f"Left out {needed_for}. {error}")
            return None

    def star_and_joint(
        self, name: str, data: pd.DataFrame, event: Mapping[str, Any], rows: Any, columns: Any = ()
    ) -> dict[str, bn.Network]:
        """Fit the full joint and the star to a table, draw both, and put one question to both."""
        (target,) = event
        recipes = {"empirical": bn.full_joint(target), "naive": bn.naive(target)}
        models = {model: bn.fit(data, recipe) for model, recipe in recipes.items()}
        bn.draw(models, self.figure(f"{name}_graphs.svg"))
        both = bn.compare(models, event, rows, columns, support_from=data)
        self.show(f"The full joint and the star on {name}", both)
        both.plot(self.figure(f"{name}_tables.png"))
        return models


@contextmanager
def study(name: str, question: str, results: Path = Path("results")) -> Iterator[Study]:
    """A study whose account, with each of the library's notes once, goes to results/name/."""
    current = Study(results / name)
    current.folder.mkdir(parents=True, exist_ok=True)
    current.part(question, level=1)
    with warnings.catch_warnings():
        usual, said = warnings.showwarning, set()

        def note(message: Any, category: type[Warning], *where: Any) -> None:
            if category is not bn.Note:
                usual(message, category, *where)
            elif str(message) not in said:
                said.add(str(message))
                current.say(f"Note: {message}")

        warnings.simplefilter("always", bn.Note)
        warnings.showwarning = note  # type: ignore[assignment]
        yield current
    account = current.folder / "README.md"
    account.write_text("\n\n".join(current.account) + "\n", encoding="utf-8")
    print(f"Wrote {account}, and the figures beside it.")
