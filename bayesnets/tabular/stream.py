"""`encode` for a table in parts: the same rules, applied to the summary of all of them."""

import itertools
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from bayesnets.core.arrays import Ints
from bayesnets.core.compiled import threaded
from bayesnets.core.errors import TooLarge
from bayesnets.core.labels import Label, listed
from bayesnets.core.limits import MAX_STATES
from bayesnets.core.variable import Variable
from bayesnets.tabular import screening
from bayesnets.tabular.count import Coded
from bayesnets.tabular.encode import Part, Request, write_codes
from bayesnets.tabular.parts import Parts, unchanged
from bayesnets.tabular.profile import Profile
from bayesnets.tabular.rows import Rows, joined
from bayesnets.tabular.split import Split
from bayesnets.tabular.summary import Members, Summary, summarise

SAMPLE_ROWS = 100_000
SEED = 0


@dataclass(frozen=True, eq=False)
class Surveyed:
    """A table after the first pass."""

    table: Split
    request: Request
    summary: Summary

    @classmethod
    def of(cls, table: Split, request: Request, families: Sequence[Members]) -> "Surveyed":
        request = replace(request, coded=table.coded)
        names, every = list(table.names.labels), None
        if request.weights is None and screening.named_like_counts(names, request.named):
            every = table.parts(names)  # the widest pass first, so that all are cut alike
        summaries = _frames(table, request).map(partial(summarise, request, families))
        found = cls(table, request, summaries.merged(operator.add, "Reading"))
        if every is not None:
            screening.check_not_frequencies(found.sample(every), request.named)
        return found

    @cached_property
    def sample_name(self) -> str | None:
        """What notes call the sample, or None if it is the whole table."""
        rows = sum(self.summary.lengths)
        name = f"a seeded sample of {SAMPLE_ROWS:,} of the {rows:,} rows"
        return name if rows > SAMPLE_ROWS else None

    def sample(self, frames: Parts[pd.DataFrame]) -> pd.DataFrame:
        parts = self._sampled(frames, unchanged)
        return pd.concat([part for part in parts if len(part)] or parts[:1], ignore_index=True)

    def variables(self, kept: Sequence[int]) -> tuple[tuple[Variable, ...], list[str]]:
        """A variable for each of these wanted columns, and a note if bins needed the sample."""
        request, profiles = self.request, [self.summary.profiles[at] for at in kept]
        rules = [request.rule_for(profile.column) for profile in profiles]
        due = [
            profile.column.name
            for profile, rule in zip(profiles, rules, strict=True)
            if isinstance(rule, str) or (profile.sampled and isinstance(rule, Integral))
        ]
        sample = self._sample_of(due) if due else None
        variables: list[Variable] = []
        for profile, rule in zip(profiles, rules, strict=True):
            name = profile.column.name
            if rule is None and name not in request.states:
                check_few_enough(profile)
            if sample is not None and name in due:
                variables.append(self._binned(sample, profile, rule, variables[:1]))
            else:
                variables.append(request.variable(profile.column, rule, profile.frequencies, None))
        if not (due and self.sample_name):
            return tuple(variables), []
        note = f"Took the bin edges of {listed(due)} from {self.sample_name}."
        return tuple(variables), [note]

    def _sample_of(self, names: list[Label]) -> Part:
        """These columns in the sampled rows, after the target if there is one."""
        first = [] if self.request.target is None else [self.request.target]
        request = replace(self.request, wanted=list(dict.fromkeys([*first, *names])))
        return request.read(self.sample(_frames(self.table, request)))

    def _binned(self, sample: Part, profile: Profile, rule: Any, first: list[Variable]) -> Variable:
        column = next(x for x in sample.columns if x.name == profile.column.name)
        if not len(column.values) and not isinstance(rule, str):  # so sparse that it was missed
            return self.request.variable(profile.column, rule, profile.frequencies, None)
        classes = None
        if first and self.request.target is not None:
            classes = np.empty(sample.totals.kept, np.int16)
            write_codes(sample.columns[0], first[0], classes)
        return self.request.variable(column, rule, sample.weights, classes)

    def rows(self, kept: Sequence[int], variables: tuple[Variable, ...]) -> Rows:
        """The rows of these wanted columns, as codes of these variables."""
        summary = self.summary
        request = replace(self.request, wanted=[self.request.wanted[at] for at in kept])
        frames, code = _frames(self.table, request), partial(_coded, request, variables)
        return Rows(
            variables,
            summary.totals.kept_weight,
            frames.map(code),
            lambda at: summary.profiles[kept[at]].filled < summary.totals.kept,
            lambda: (joined(self._sampled(frames, code)), self.sample_name),
            summary.counts_by_state(kept, variables),
        )

    def _sampled(
        self, frames: Parts[pd.DataFrame], function: Callable[[pd.DataFrame], Any]
    ) -> list[Any]:
        """The function of each part's sampled rows. Which those are depends only on row numbers."""
        bounds = np.cumsum([0, *self.summary.lengths])
        random = np.random.default_rng(SEED)
        chosen = np.sort(random.choice(bounds[-1], min(bounds[-1], SAMPLE_ROWS), replace=False))
        spans = itertools.pairwise(np.searchsorted(chosen, bounds))
        each = [chosen[a:b] - start for (a, b), start in zip(spans, bounds, strict=False)]
        found: list[Any] = frames.map(partial(_taken, function), each).merged(
            operator.add, "Sampling"
        )
        return found


def stream(
    table: Split, request: Request, families: Sequence[Members]
) -> tuple[Rows, tuple[str, ...]]:
    """The rows and notes that `encode` would give. `families` are worth counting at once."""
    found = Surveyed.of(table, request, families)
    notes = request.notes_on_rows(found.summary.totals)
    kept, left_out = request.screened(lambda at: screening.reason_from(found.summary.profiles[at]))
    variables, sampled = found.variables(kept)
    notes += left_out + request.notes_on_bins(variables) + sampled
    return found.rows(kept, variables), tuple(notes)


def check_few_enough(profile: Profile) -> None:
    if profile.sampled:
        raise TooLarge(
            f"{profile.column.name!r} has more states than the limit of {MAX_STATES:,}. "
            "Group its values, bin it with bins=, or leave it out."
        )


def _frames(table: Split, request: Request) -> Parts[pd.DataFrame]:
    named_weights = request.weights is not None and np.ndim(request.weights) == 0
    return table.parts([*request.wanted, *([request.weights] if named_weights else [])])


def _coded(request: Request, variables: tuple[Variable, ...], frame: pd.DataFrame) -> Coded:
    columns, weights, totals, threads = request.read(frame)
    codes = np.empty((len(variables), totals.kept), np.int16)
    threaded(lambda job: write_codes(*job), zip(columns, variables, codes, strict=True), threads)
    return Coded(variables, codes, weights)


def _taken(function: Callable[[pd.DataFrame], Any], frame: pd.DataFrame, rows: Ints) -> list[Any]:
    return [function(frame.take(rows))]
