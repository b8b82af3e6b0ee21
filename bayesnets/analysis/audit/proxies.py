"""The model that tries to recover the protected column from the clues in a fold's training rows.

Each clue multiplies each group's odds by a factor for the row's value. The factors are fitted by
iterative scaling, strongest clue first, so a column that repeats another is not counted twice, as
it is in the star. The decision treats the groups as equally common: otherwise a small group would
never be chosen, and would seem well hidden.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bayesnets.analysis.audit.clues import Clue, Search, clear
from bayesnets.analysis.heldout.learners import Learner
from bayesnets.analysis.heldout.problem import Fold
from bayesnets.analysis.heldout.scoring import Prediction
from bayesnets.core.arrays import BLANK, Codes, Floats, Ints
from bayesnets.inference.decision import decide
from bayesnets.tabular.count import Coded, blanks_as_states, count, distinct, frequencies

MOST_TERMS = 50
SWEEPS = 3
PULL = 1.0  # imaginary rows in each cell, which keep a rare value's factor near one


class Term(NamedTuple):
    """A clue's counts as groups by cells, and the cell of each training and test row."""

    clue: Clue
    counts: Floats
    trained: Ints
    tested: Ints


class Terms(NamedTuple):
    """A fold's clues, strongest first, with its training rows and the number of test rows."""

    terms: list[Term]
    train: Coded
    tested: int

    @classmethod
    def of(cls, fold: Fold, pairs: Ints, searched: int, most: int) -> "Terms":
        """A pair must stand out in these training rows as if all `searched` were tried there."""
        train, test = fold.coded
        train = distinct(blanks_as_states(train))
        blanks = [v.size - 1 if v.has_blank_state else BLANK for v in train.variables]
        codes = np.where(test.codes == BLANK, np.array(blanks, np.int16)[:, None], test.codes)
        found = Search.of(train, pairs)
        joined = clear(found.beyond_both, searched, 0.5)
        clues = [[at] for at in range(len(found.gain))] + pairs[joined].tolist()
        evidence = np.append(found.evidence, found.beyond_both[joined])
        best = np.argsort(-evidence, kind="stable")[: min(most, int((evidence > 0).sum()))]
        return cls([_term(clues[at], train, codes) for at in best], train, test.rows)


def _term(clue: Clue, train: Coded, test: Codes) -> Term:
    """A test row with a value that training lacks goes to one more cell, which is empty."""
    shape = train.sizes[clue].tolist()
    counts = count(train, [0, *clue]).reshape(train.sizes[0], -1)
    tested = np.ravel_multi_index(tuple(test[clue]), shape, mode="clip")
    tested[(test[clue] == BLANK).any(axis=0)] = counts.shape[1]
    trained = np.ravel_multi_index(tuple(train.codes[clue]), shape)
    return Term(clue, np.pad(counts, ((0, 0), (0, 1))), trained, tested)


@dataclass(frozen=True, eq=False)
class Proxies(Learner):
    terms_of: Callable[[Fold], Terms]
    dropped: Collection[int] = ()

    def predict(self, fold: Fold) -> Prediction:
        every, train, rows = self.terms_of(fold)
        terms = [x for x in every if not any(at in self.dropped for at in x.clue)][:MOST_TERMS]
        shares = np.maximum(fold.trained, 0.5)
        shares /= shares.sum()
        logs = np.zeros((len(shares), rows))
        for term, factors in zip(terms, _factors(terms, train, shares), strict=True):
            logs += np.log(factors).take(term.tested, axis=1)
        lifts = np.exp(logs - logs.max(axis=0)).T
        odds = lifts * shares
        return Prediction(odds / odds.sum(axis=1, keepdims=True), decide(lifts, shares))


def _factors(terms: Sequence[Term], train: Coded, shares: Floats) -> list[Floats]:
    """In turn, each term scales the counts that the model expects to those that were seen."""
    factors = [np.ones_like(term.counts) for term in terms]
    weights = frequencies(train)
    expected = np.outer(shares, weights)
    for _ in range(SWEEPS):
        for term, factor in zip(terms, factors, strict=True):
            sums = np.array([np.bincount(term.trained, x, factor.shape[1]) for x in expected])
            step = (term.counts + PULL) / (sums + PULL * factor)
            factor *= step
            expected *= step.take(term.trained, axis=1)
            expected *= weights / expected.sum(axis=0)
    return factors
