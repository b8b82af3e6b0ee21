"""For tests that a fit in parts equals a fit in memory."""

import itertools

import numpy as np
import pandas as pd

from bayesnets.core.model import JointModel
from bayesnets.tabular.frames import column_names
from bayesnets.tabular.parts import Sequential, Workers
from bayesnets.tabular.split import Split


def people(rows=600, seed=0):
    """A table with a column of each kind that the rules tell apart."""
    random = np.random.default_rng(seed)
    sick = random.random(rows) < 0.4
    frame = pd.DataFrame(
        {
            "id": np.arange(rows),
            "name": [f"person {at}" for at in range(rows)],
            "town": random.choice(["Oslo", "Bern", "Riga"], rows),
            "size": pd.Categorical(
                random.choice(["low", "high"], rows), ["low", "mid", "high"], ordered=True
            ),
            "legs": random.choice([4, 0, 2], rows),
            "age": (random.normal(40, 12, rows) + 15 * sick).round(1),
            "fever": sick ^ (random.random(rows) < 0.1),
            "cough": np.where(sick ^ (random.random(rows) < 0.2), "yes", "no"),
            "nothing": np.nan,
            "sick": np.where(sick, "yes", "no"),
        }
    )
    frame.loc[rows - 3 :, "town"] = "Athens"  # first seen at the very end, and first in order
    frame.loc[random.random(rows) < 0.1, "cough"] = None
    frame.loc[random.random(rows) < 0.05, "sick"] = None
    return frame


def split(frames, threads=1):
    return Split(column_names(frames[0]), lambda names: Sequential.of(frames, Workers(threads)))


def cut(frame, *at, threads=1):
    bounds = itertools.pairwise([0, *at, len(frame)])
    return split([frame.iloc[start:stop] for start, stop in bounds], threads)


def assert_same(found, expected, *, notes=True):
    ours, theirs = found.model, expected.model
    assert ours.variables == theirs.variables
    assert repr(found.states) == repr(expected.states)  # 1 is not 1.0
    assert (ours.parents, ours.target) == (theirs.parents, theirs.target)
    assert not notes or found.notes == expected.notes
    if isinstance(theirs, JointModel):
        np.testing.assert_array_equal(ours.rows, theirs.rows)
        np.testing.assert_allclose(ours.counts, theirs.counts, rtol=1e-12)
        return
    assert ours.by_em == theirs.by_em
    for a, b in zip(ours.families, theirs.families, strict=True):
        np.testing.assert_allclose(a.counts, b.counts, rtol=1e-12)
        np.testing.assert_allclose(a.table, b.table, atol=1e-9)
