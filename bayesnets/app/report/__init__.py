"""One HTML file on how well a column can be predicted, and with which model.

`material` takes out whatever could name a person before any other part sees the table. `contest`
scores the models, `tables` and `pictures` show them, and report.html puts it all in words.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from html import escape
from importlib import resources
from pathlib import Path
from typing import Any

from bayesnets import __version__
from bayesnets.analysis.audit import audit
from bayesnets.analysis.heldout.once import says_once
from bayesnets.answers import markup, style
from bayesnets.answers.table import rows_text
from bayesnets.api.fit import fit
from bayesnets.app.report.contest import hold_contest
from bayesnets.app.report.material import prepare
from bayesnets.app.report.pictures import gain_bars, graphs
from bayesnets.app.report.tables import compared, headline_state
from bayesnets.core.checks import whole_number
from bayesnets.core.errors import InvalidInput
from bayesnets.core.files import PathLike, replacing
from bayesnets.core.labels import Label, printable
from bayesnets.core.notes import counted
from bayesnets.core.priors import DEFAULT_PRIOR, Prior
from bayesnets.learning.recipes import feature_list, required
from bayesnets.tabular.frames import Data


@dataclass(frozen=True)
class Report:
    """The page's opening sentences, and the page. In a notebook it shows itself."""

    verdict: str
    html: str = field(repr=False)

    def _repr_html_(self) -> str:
        look = "width:100%;height:640px;border:1px solid #8884"
        return (
            f'<iframe srcdoc="{escape(self.html)}" sandbox title="Report" style="{look}"></iframe>'
        )


@says_once
def report(
    data: Data,
    target: Label,
    path: PathLike | None = None,
    *,
    features: Iterable[Label] | None = None,
    state: Label | None = None,
    protected: Label | None = None,
    min_rows: int = 5,
    title: str | None = None,
    prior: Prior = DEFAULT_PRIOR,
    weights: Any = None,
    bins: Mapping[Label, Any] | None = None,
    seed: int | None = 0,
) -> Report:
    """Compare the star, a learned graph and the full joint, in one file that opens offline.

    The tables give the probability of the target's `state`. A `protected` column is audited.
    Labels and table cells with fewer than `min_rows` rows are hidden, so that the page can be
    passed on. The other options are as for `fit`.

    >>> made = bn.report(bn.datasets.steak(), "result", "steak.html", features=["gamble", "drink"])
    >>> made.verdict
    'No model predicts result clearly better than guessing. ...'
    """
    if path is not None and Path(path).suffix.lower() not in (".html", ".htm"):
        raise InvalidInput(f"A report is a web page, so end {str(path)!r} with .html.")
    least = whole_number("min_rows", min_rows, 1, 10**9)
    material = prepare(
        data, required(target), feature_list(features), protected, least, weights, bins
    )
    state = headline_state(material, state)
    leaks, options = None, {"prior": prior, **material.options}
    if material.protected is not None:
        edges = {x.name: x.edges for x in material.coded.variables if x.edges is not None}
        same: Any = options | {"bins": edges}  # as in the rest of the page
        leaks = audit(material.frame, material.protected, min_rows=least, seed=seed, **same)
    contest = hold_contest(material, prior, seed)
    networks = {
        name: fit(material.frame, recipe, **options) for name, recipe in contest.recipes.items()
    }
    gains = gain_bars(material)
    html = _template().render(
        title=title,
        material=material,
        contest=contest,
        gains=gains,
        graphs=graphs(networks, [bar.name for bar in gains]),
        tables=compared(material, networks, state),
        audit=leaks,
        prior=type(prior).__name__,
    )
    if path is not None:
        with replacing(path) as scratch:
            scratch.write_text(html, encoding="utf-8")
    return Report(contest.verdict, html)


def _template() -> Any:
    import jinja2
    from markupsafe import Markup

    def read(name: str) -> str:
        return resources.files(__name__).joinpath(name).read_text(encoding="utf-8")

    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    as_html = partial(markup.as_html, whole=True, styled=False)
    environment.filters |= {
        "blocks": lambda blocks: Markup(as_html(blocks)),
        "svg": lambda figure: Markup(style.svg_text(figure)),
        "label": printable,
        "rows": rows_text,
        "counted": counted,
    }
    css = Markup(markup.CSS + read("report.css"))
    constants = {"css": css, "version": __version__}
    return environment.from_string(read("report.html"), constants)
