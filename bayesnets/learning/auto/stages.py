"""The ensemble, grown in stages: weigh the star, then search, weigh and prune by turns."""

import math
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from bayesnets.core.arrays import Floats
from bayesnets.core.errors import TooLarge
from bayesnets.inference.ensemble import Clique, Ensemble
from bayesnets.learning.auto.search import Search, lanes_of
from bayesnets.learning.auto.terms import Term, held_out, sample_of
from bayesnets.learning.auto.views import Members, Views, views_of
from bayesnets.learning.auto.weights import Fit, Regression, draw
from bayesnets.tabular.count import Coded, count, count_each, distinct

STAGES = 6
MOST_CLASSES = 1000
WHOLE_STAR = 256  # families; a larger star is thinned
MOST_STAR = 1000
MOST_SEARCHED = 128  # views that one search considers
MOST_ROWS = 30_000  # that judge the families; the tables count every row
MOST_TERMS = 2**25  # numbers held for those rows
MANY_ROWS = 2000  # from here on, sharp bands are well filled and are offered beside blurred ones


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
    if classes == 1 or not views.star:
        return Ensemble(prior, np.zeros(classes), ())
    with _one_thread():
        return _grown(views.rows(data), views, prior)


def _one_thread() -> AbstractContextManager[Any]:
    """On matrices this small, BLAS threads only wait for each other, and change the rounding."""
    libraries = _blas()
    limited = all(library["num_threads"] == 1 for library in libraries.info())
    return nullcontext() if limited else libraries.limit(limits=1)  # never undo another fit's limit


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def _grown(data: Coded, views: Views, prior: Floats) -> Ensemble:
    new, classes, rng = _star(data, views), len(prior), np.random.default_rng(0)
    most_rows = min(MOST_ROWS, MOST_TERMS // (classes * (len(new) + 100)))
    sample = sample_of(data, views.every, max(most_rows, classes), rng)
    regression = Regression(sample, prior * sample.kept / (prior @ sample.kept), rng)
    # The best of so many cliques of pure noise stands out by about this many standard errors.
    features = len({view.variable for view in views.every[1:]})
    hurdle = math.sqrt(2 * math.log(min(2**features - features, 15 * features)))

    values = np.empty((0, *regression.truth.shape), np.float32)
    fit = regression.at(values, np.empty(0), np.zeros(classes))
    terms: list[Term] = []
    tried: set[Members] = set()
    for stage in range(STAGES + 1):
        # A family of the star stays even at weight zero, since later ones may come to need it.
        kept = [at for at, term in enumerate(terms) if fit.weights[at] or len(term.members) == 1]
        terms = [terms[at] for at in kept] + new
        old, values = values, np.empty((len(terms), *regression.truth.shape), np.float32)
        old.take(kept, axis=0, out=values[: len(kept)], mode="clip")
        held_out(new, sample, values[len(kept) :])
        fit = fit._replace(weights=np.concatenate([fit.weights[kept], np.zeros(len(new))]))
        hurdles = np.array([hurdle * (len(term.members) > 1) for term in terms])
        fit = regression.improved(values, hurdles, fit, 2 if stage else 8)
        if stage == STAGES or (stage > 1 and not fit.weights[len(kept) :].any()):
            break
        found = _search(data, views, terms, fit, regression, tried)
        tried.update(found)
        cliques = [*map(views.blurred, found), *(found if data.total >= MANY_ROWS else ())]
        held = {term.members for term, weight in zip(terms, fit.weights, strict=True) if weight}
        new = _terms(data, views, [m for m in dict.fromkeys(cliques) if m not in held])
    fit = regression.improved(values, hurdles, fit, 4)
    return Ensemble(prior, fit.offset, _weighted_cliques(terms, fit.weights))


def _terms(data: Coded, views: Views, cliques: Sequence[Members]) -> list[Term]:
    terms = []
    for members, counts in zip(cliques, count_each(data, [(*m, 0) for m in cliques]), strict=True):
        clique = Clique(tuple(views.every[line] for line in members), counts)
        terms += [Term(members, child, clique) for child in range(len(members))]
    return terms


def _star(data: Coded, views: Views) -> list[Term]:
    """A family for each view or, of very many, for those that stand out from chance.

    The cut is Benjamini and Hochberg's, set so that up to half of those kept may be noise. It
    keeps a few features if a few are strong, and many if many are weak.
    """
    star = _terms(data, views, [(line,) for line in views.star])
    if len(star) <= WHOLE_STAR:
        return star
    from scipy.special import chdtrc

    squares, freedom = np.array([_chi_square(term.clique.counts) for term in star]).T
    chances = chdtrc(freedom, squares)
    ranked = np.lexsort((-squares, chances))
    passing = np.flatnonzero(chances[ranked] <= np.arange(1, len(star) + 1) / (2 * len(star)))
    return [star[at] for at in ranked[: min(passing.max(initial=0) + 1, MOST_STAR)]]


def _chi_square(counts: Floats) -> tuple[float, int]:
    """Pearson's statistic and its degrees of freedom."""
    counts = counts[counts.any(axis=1)]
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0) / counts.sum())
    freedom = (len(counts) - 1) * (counts.shape[1] - 1)
    return ((counts - expected) ** 2 / expected).sum(), max(freedom, 1)


def _search(
    data: Coded,
    views: Views,
    terms: Sequence[Term],
    fit: Fit,
    regression: Regression,
    tried: set[Members],
) -> list[Members]:
    """Search near the variables that carry weight; a random factor gives the others a turn."""
    sample, rng = regression.sample, regression.rng
    variables = np.array([view.variable for view in views.every])
    carried = np.full(variables.max() + 1, 0.01)
    for term, weight in zip(terms, fit.weights.tolist(), strict=True):
        for view in term.clique.views if weight else ():
            carried[view.variable] += weight
    lines = np.array(list(views.searched))
    lines = lines[np.argsort(-carried[variables[lines]] * rng.exponential(size=len(lines)))]

    errors = regression.truth - fit.probabilities
    importance = np.sqrt(((errors**2).sum(axis=0) + 1e-12) * sample.weights)
    rows, stands_for = draw(importance, max(1000, len(importance) / 6), rng)
    lanes = lanes_of(errors[:, rows], sample.weights[rows], stands_for)
    most_cells = int(np.clip(2 * data.total, 64, views.most_cells // 2))
    search = Search(lines[:MOST_SEARCHED], data.sizes, variables, most_cells)
    return search.cliques(sample.codes.take(rows, axis=1), lanes, tried)


def _weighted_cliques(terms: Iterable[Term], weights: Floats) -> tuple[Clique, ...]:
    by_child: dict[Clique, list[float]] = {}
    for term, weight in zip(terms, weights.tolist(), strict=True):
        if weight:
            by_child.setdefault(term.clique, [0.0] * len(term.members))[term.child] = weight
    return tuple(replace(clique, weights=tuple(chosen)) for clique, chosen in by_child.items())
