"""The options that commands share: how to read a table, what to fit to it, how to print."""

import json
import sys
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias

import pandas as pd
from cyclopts import Parameter

import bayesnets as bn
from bayesnets.answers.text import Grid, Printed, Printout
from bayesnets.app.cli import words
from bayesnets.core.errors import InvalidInput
from bayesnets.core.labels import listed
from bayesnets.core.priors import DEFAULT_PRIOR
from bayesnets.core.variable import Variable
from bayesnets.formats.files import names_a_model
from bayesnets.tabular.frames import as_frame

Source: TypeAlias = Annotated[str, Parameter(allow_leading_hyphen=True)]
Output: TypeAlias = Annotated[str, Parameter(alias="-o")]
MaybeOutput: TypeAlias = Annotated[str | None, Parameter(alias="-o")]
Given: TypeAlias = Annotated[
    list[str] | None, Parameter(help="Evidence as NAME=STATE; name a variable twice for either.")
]
Format: TypeAlias = Annotated[
    Literal["text", "csv", "json", "markdown"], Parameter(help="How to print the result.")
]

RECIPES = {
    "naive": "naive",
    "joint": "full_joint",
    "tan": "tan",
    "kdb": "kdb",
    "learned": "learned",
}
ESTIMATORS = ("tree", "auto")


@Parameter(name="*", group="Reading")
@dataclass(frozen=True)
class Reading:
    """How to read a table, where the file alone does not tell.

    Args:
        names: The columns' names with commas between, or a file of them.
        encoding: Of text that is not UTF-8.
        sheet: The name of a workbook's sheet.
        separator: One character, "tab", or "spaces" for any run of them.
        decimal: The decimal mark.
        skip: How many lines lie above the table.
        header: How many rows the header takes: 0 for none.
        footer: How many rows at the end are not data.
        blanks: Another cell that means a blank.
        keep: A cell that is a label as written.
        text: A column that stays text.
    """

    names: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    separator: str | None = None
    decimal: str | None = None
    skip: int | None = None
    header: int | None = None
    footer: int | None = None
    blanks: list[str] | None = None
    keep: list[str] | None = None
    text: list[str] | None = None

    def keywords(self) -> dict[str, Any]:
        """For `read_table`."""
        options = {name: value for name, value in asdict(self).items() if value is not None}
        if self.names and "," in self.names:
            options["names"] = words.names([self.names])
        return options

    def table(self, source: str, variables: Sequence[Variable] = ()) -> pd.DataFrame:
        """A file, or if there is none of that name a data set. See `as_frame` for `variables`."""
        if is_data_set(source):
            return bn.datasets.TABLES[source]()
        return as_frame(source, variables, **self.keywords())

    def model(self, source: str) -> Any:
        if source in bn.datasets.NETWORKS and not Path(source).is_file():
            return bn.datasets.NETWORKS[source]()
        return bn.load(source, encoding=self.encoding or "utf-8")

    def network(self, source: str) -> "bn.Network":
        model = self.model(source)
        if not isinstance(network := getattr(model, "network_", model), bn.Network):
            raise InvalidInput(
                f"{source} holds a {type(model).__name__}, not a network. "
                "It works with predict, evaluate and draw."
            )
        return network


@Parameter(name="*", group="Fitting")
@dataclass(frozen=True)
class Fitting:
    """What to fit to a table.

    Args:
        target: The column to predict.
        structure: naive, joint, tan, kdb or learned; to classify, also tree or auto.
        arcs: Your own graph in place of a structure, as 'A->B,B->C'.
        features: The columns to use, if not all.
        prior: bdeu, laplace, hierarchical or none, with any strength after a colon: bdeu:10.
        weights: A column that says how often each row occurred.
        bins: For a numeric column, a count, edges or mdl: Age=4 or Age=18,65.
    """

    target: str | None = None
    structure: list[str] | None = None
    arcs: list[str] | None = None
    features: list[str] | None = None
    prior: str | None = None
    weights: str | None = None
    bins: list[str] | None = None

    def keywords(self) -> dict[str, Any]:
        """For `fit` and `evaluate`."""
        prior = DEFAULT_PRIOR if self.prior is None else words.prior(self.prior)
        return {"prior": prior, "weights": self.weights, "bins": words.bins(self.bins)}

    def recipes(self, default: Sequence[str], *, estimators: bool = False) -> dict[str, Any]:
        """By name, what was asked for or else the default. Estimators are not fitted yet."""
        asked = words.names(self.structure) or ([] if self.arcs else default)
        found = {name: self._recipe(name.casefold(), estimators) for name in asked}
        return found | ({"arcs": words.arcs(self.arcs)} if self.arcs else {})

    def recipe(self, default: str, *, estimators: bool = False) -> Any:
        first, *others = self.recipes([default], estimators=estimators).values()
        if others:
            raise InvalidInput("This command takes one structure, or one list of arcs.")
        return first

    def fitted(self, recipe: Any, data: Any) -> Any:
        if not hasattr(recipe, "fit"):
            return bn.fit(data, recipe, **self.keywords())
        return recipe.fit(data, self.target, sample_weight=self.weights)

    def refuse_for(self, source: str) -> None:
        """A saved model is used as it is."""
        for name, value in asdict(self).items():
            if value and name not in ("target", "weights"):
                raise InvalidInput(
                    f"{source} is fitted already, so --{name} does nothing. Drop it."
                )

    def _recipe(self, name: str, estimators: bool) -> Any:
        name = {"empirical": "joint", "full_joint": "joint", "full-joint": "joint"}.get(name, name)
        allowed = [*RECIPES, *(ESTIMATORS if estimators else ())]
        if name not in allowed:
            raise InvalidInput(f"The structure {name!r} is not one of {listed(allowed)}.")
        if self.target is None and name not in ("joint", "learned"):
            raise InvalidInput(f"The structure {name!r} needs --target, the column to predict.")
        features = words.names(self.features) or None
        if name in RECIPES:
            return getattr(bn, RECIPES[name])(self.target, features)
        if self.prior is not None:
            raise InvalidInput(f"The structure {name!r} takes no --prior. Drop it.")
        kind = bn.DecisionTree if name == "tree" else bn.Classifier
        return kind(features=features, bins=words.bins(self.bins) or None)


READING, FITTING = Reading(), Fitting()


def is_data_set(source: str) -> bool:
    return source in bn.datasets.TABLES and not Path(source).is_file()


def is_model(source: str) -> bool:
    built_in = source in bn.datasets.NETWORKS and not Path(source).is_file()
    return built_in or names_a_model(source)


def show(result: Any, style: str, picture: str | None = None) -> None:
    """Print an answer, or a DataFrame whose index has names if it matters, and plot it if asked."""
    if picture is not None:
        result.plot(picture)
        wrote(picture)
    if style in ("text", "markdown"):
        printed = result if isinstance(result, Printed) else Printout([Grid(result)])
        print(printed.to_text() if style == "text" else printed.to_markdown())
        return
    frame = result if isinstance(result, pd.DataFrame) else result.to_frame()
    if any(name is not None for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    if style == "csv":
        from bayesnets.tabular.write import write_table

        write_table(frame)
    else:
        finite = frame.replace([float("inf"), float("-inf")], ["inf", "-inf"])
        records = finite.astype(object).where(frame.notna(), None).to_dict("records")
        print(json.dumps(records, indent=1, default=str))


def wrote(*paths: Any) -> None:
    print(f"Wrote {' and '.join(map(str, paths))}.", file=sys.stderr)
