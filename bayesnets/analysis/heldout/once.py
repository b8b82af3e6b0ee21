"""A hundred folds need not say the same thing a hundred times."""

import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from bayesnets.core.notes import Note, say


@contextmanager
def said_once(notes: Iterable[str] = ()) -> Iterator[None]:
    """Hold back warnings, then issue these notes and one of each kind that differs in its words."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", Note)
        say(*notes)
        yield
    kinds = {re.sub(r"\d[\d,.]*", "", str(x.message)): x for x in reversed(caught)}
    for warning in sorted(kinds.values(), key=caught.index):
        if warning.category is Note:
            say(str(warning.message))
        else:
            warnings.warn_explicit(warning.message, None, warning.filename, warning.lineno)


@contextmanager
def silence() -> Iterator[None]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", Note)
        yield
