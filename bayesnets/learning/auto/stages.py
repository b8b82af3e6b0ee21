"""The ensemble, grown in stages: weigh the star, then search, weigh and prune by turns."""

from collections.abc import Sequence

import numpy as np

from bayesnets.core.arrays import Floats
from bayesnets.core.errors import TooLarge
from bayesnets.inference.ensemble import Clique, Ensemble, View
from bayesnets.learning.auto.search import Members, Search
from bayesnets.learning.auto.terms import Singles, Term, held_out, sample_of, viewed, views_of
from bayesnets.learning.auto.weights import Fit, Regression, draw
from bayesnets.tabular.count import Coded, count, count_each, distinct

STAGES = 6
MOST_CLASSES = 1000
MOST_STAR = 1000  # families of the star that get a weight
MOST_SEARCHED = 128  # views that one search considers
MOST_ROWS = 30_000  # that judge the families; the tables count every row
MOST_TERMS = 2**25  # numbers held for those rows


def bins_for(rows: float) -> int:
    """How finely to cut numbers, so that `views_of` has something to choose from."""
    return 8 if rows < 1000 else 32 if rows < 10_000 else 64


def learn_ensemble(data: Coded) -> Ensemble:
    """The model of variable 0, from rows without blanks. Their order makes no difference."""
    classes = data.variables[0].size
    if classes > MOST_CLASSES:
        raise TooLarge(
            f"The target has {classes:,} classes, and the limit for structure='auto' is "
            f"{MOST_CLASSES:,}. Group them, or use structure='naive'."
        )
    data = distinct(data)
    shares = count(data, [0]) + min(0.5, data.total / data.rows)
    prior = shares / shares.sum()
    views = views_of(data)
    if classes == 1 or len(views) == 1:
        return Ensemble(prior, np.zeros(classes), ())
    data = viewed(data, views)
    rng = np.random.default_rng(0)
    most_rows = min(MOST_ROWS, MOST_TERMS // (classes * (min(len(views), MOST_STAR) + 100)))
    sample = sample_of(data, max(most_rows, classes), rng)
    start = np.log(prior * sample.kept / (prior @ sample.kept))
    truth = (sample.codes[0] == np.arange(classes)[:, None]).astype(np.float32)
    regression = Regression(sample, start, truth, rng)

    values = np.empty((0, *truth.shape), np.float32)
    fit = regression.at(values, np.empty(0), np.zeros(classes))
    terms: list[Term] = []
    tried: set[Members] = set()
    new = _star(data)
    for stage in range(STAGES + 1):
        # A family of the star stays even at weight zero, since later ones may come to need it.
        kept = [at for at, term in enumerate(terms) if fit.weights[at] or len(term.members) == 1]
        terms = [terms[at] for at in kept] + new
        old, values = values, np.empty((len(terms), *truth.shape), np.float32)
        old.take(kept, axis=0, out=values[: len(kept)], mode="clip")
        held_out(new, sample, values[len(kept) :])
        fit = fit._replace(weights=np.concatenate([fit.weights[kept], np.zeros(len(new))]))
        searched = np.array([len(term.members) > 1 for term in terms], np.float64)
        fit = regression.improved(values, searched, fit, 2 if stage else 8)
        if stage == STAGES or (stage > 1 and not fit.weights[len(kept) :].any()):
            break
        found = _search(data, views, terms, fit, regression, tried)
        tried.update(found)
        new = _terms(data, found)
    fit = regression.improved(values, searched, fit, 4)
    return Ensemble(prior, fit.offset, _cliques(views, terms, fit.weights))


def _terms(data: Coded, cliques: Sequence[Members]) -> list[Term]:
    tables = count_each(data, [(*members, 0) for members in cliques])
    pairs = zip(cliques, tables, strict=True)
    return [Term(members, at, table) for members, table in pairs for at in range(len(members))]


def _star(data: Coded) -> list[Term]:
    """A family for each view or, of very many, for those that depend most clearly on the target."""
    star = _terms(data, [(line,) for line in range(1, len(data.variables))])

    def clarity(term: Term) -> float:
        expected = np.outer(term.counts.sum(axis=1), term.counts.sum(axis=0)) / data.total
        freedom = (len(expected) - 1) * (expected.shape[1] - 1)
        return (((term.counts - expected) ** 2 / (expected + 0.5)).sum() - freedom) / freedom**0.5

    return star if len(star) <= MOST_STAR else sorted(star, key=clarity)[-MOST_STAR:]


def _search(
    data: Coded,
    views: Sequence[View],
    terms: Sequence[Term],
    fit: Fit,
    regression: Regression,
    tried: set[Members],
) -> list[Members]:
    """Search near the variables that carry weight; a random factor gives the others a turn."""
    sample, rng = regression.sample, regression.rng
    variables = np.array([view.variable for view in views])
    carried = np.full(variables.max() + 1, 0.01)
    for term, weight in zip(terms, fit.weights.tolist(), strict=True):
        for member in term.members if weight else ():
            carried[views[member].variable] += weight
    coarse = np.array([view.size <= 5 or view.size >= len(view.groups) for view in views])
    lines = np.flatnonzero(coarse)[1:]
    lines = lines[np.argsort(-carried[variables[lines]] * rng.exponential(size=len(lines)))]

    errors = regression.truth - fit.probabilities
    importance = np.sqrt(((errors**2).sum(axis=0) + 1e-12) * sample.weights)
    rows, stands_for = draw(importance, max(1000, len(importance) / 6), rng)
    errors = errors[:, rows] * (stands_for * sample.weights[rows])
    most_cells = int(np.clip(2 * data.total, 64, min(4096, 2**16 // len(errors))))
    search = Search(lines[:MOST_SEARCHED], data.sizes, variables, most_cells)
    return search.cliques(sample.codes.take(rows, axis=1), errors, lines, tried)


def _cliques(views: Sequence[View], terms: Sequence[Term], weights: Floats) -> tuple[Clique, ...]:
    counts = {term.members: term.counts for term in terms}
    by_child: dict[Members, list[float]] = {}
    for term, weight in zip(terms, weights.tolist(), strict=True):
        if weight:
            by_child.setdefault(term.members, [0.0] * len(term.members))[term.child] = weight
    return tuple(
        Clique(tuple(views[line] for line in members), counts[members].copy(), tuple(chosen))
        for members, chosen in by_child.items()
    )
