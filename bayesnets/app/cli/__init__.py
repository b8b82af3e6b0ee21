"""The command `bayesnets`: results on standard output, notes and mistakes on standard error."""

import os
import re
import sys
import warnings
from collections.abc import Sequence
from functools import partial
from typing import Any

from cyclopts import App, Parameter

from bayesnets.core.errors import BayesNetsError
from bayesnets.core.labels import printable
from bayesnets.core.notes import Note

# Each command's module, imported only if that command runs, and its line in the list of commands.
COMMANDS = {
    "compare": ("asking", "Put two models' tables side by side."),
    "table": ("asking", "Print a conditional probability table."),
    "query": ("asking", "Print a variable's distribution."),
    "fit": ("fitting", "Fit a model and save it."),
    "predict": ("fitting", "Score rows with a saved model."),
    "split": ("judging", "Make a training file and a test file."),
    "evaluate": ("judging", "Score models on held-out rows."),
    "learn": ("graphs", "Find the graph that the data supports."),
    "audit": ("auditing", "See what reveals a protected column."),
    "draw": ("graphs", "Draw graphs and trees."),
    "convert": ("graphs", "Save a network in another format."),
    "report": ("pages", "Write a page to share."),
    "explore": ("pages", "Open a page to click."),
}
_KEYWORD = re.compile(
    r"(?<![\w'\"=-])(names|encoding|sheet|separator|decimal|skip|header|footer|blanks|keep|text"
    r"|weights|bins|features|target|test|folds|holdout|repeats|level|engine|samples|seed|given"
    r"|unknown|prior|max_memory|max_parents|time_limit|min_rows|port)=(\w|['\"]|)"
)


def main(arguments: Sequence[str] | None = None) -> None:
    app = App(
        name="bayesnets",
        help="Bayesian networks from tables. DATA is a file, or a data set such as titanic.",
        default_parameter=Parameter(negative=()),
        result_action="return_value",
    )
    arguments = sys.argv[1:] if arguments is None else arguments
    for order, (name, (module, summary)) in enumerate(COMMANDS.items()):
        listing = None if name in arguments[:1] else summary  # its own help is its docstring
        app.command(f"{__name__}.{module}:{name}", name=name, sort_key=order, help=listing)
    with warnings.catch_warnings():
        warnings.simplefilter("always", Note)
        warnings.showwarning = partial(_show, set())
        try:
            app(arguments)
            sys.stdout.flush()
        except BayesNetsError as error:
            sys.exit(f"error: {_with_flags(error)}")
        except BrokenPipeError:  # the reader, such as `head`, has had enough
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            sys.exit(141)


def _show(said: set[str], message: Any, *_: Any, **__: Any) -> None:
    if str(message) not in said:
        said.add(str(message))
        print(f"note: {_with_flags(message)}", file=sys.stderr)


def _with_flags(message: Any) -> str:
    """A message written for Python, with each keyword that it names spelled as a flag.

    >>> _with_flags("Pass weights='Freq', or raise max_memory=.")
    "Pass --weights 'Freq', or raise --max-memory."
    """

    def flag(found: re.Match[str]) -> str:
        return f"--{found[1].replace('_', '-')} {found[2]}".rstrip()

    text = str(message).replace(" (sample_weight= for a classifier)", "")
    return printable(_KEYWORD.sub(flag, text))
