"""Small operations on Arrow columns of text."""

import sys
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bayesnets.core.arrays import Floats

Texts: TypeAlias = pa.ChunkedArray

TEXT = pa.large_string()  # what pandas holds, so that handing it over copies nothing
PADDING = " \t\r\n\0\x0b\x0c\x1a\xa0\u2003\u2007\u2009\u200b\u202f\u3000\ufeff"


def texts_of(cells: Sequence[str | None]) -> Texts:
    return pa.chunked_array([pa.array(cells, TEXT)])


def may_hold(texts: Texts, low: str, high: str) -> bool:
    """False only if no text has a byte in this range. Far quicker than a search of each text."""
    first, last = ord(low), ord(high)
    for chunk in texts.chunks:
        if (buffer := chunk.buffers()[2]) is not None and buffer.size:
            data = np.frombuffer(buffer, np.uint8)
            near = data.max() >= first if first > 127 else data.min() <= last
            if near and (data - np.uint8(first)).min() <= last - first:
                return True
    return False


def tidied(texts: Texts) -> Texts:
    """Without outer spaces, and with each accent joined to its letter."""
    if not may_hold(texts, "\x80", "\xff"):
        return pc.ascii_trim(texts, "".join(filter(str.isascii, PADDING)))
    texts = pc.utf8_trim(texts, PADDING)
    loose = pc.unique(texts.filter(pc.match_substring_regex(texts, r"[\pM\x{1100}-\x{11ff}]")))
    return renamed(texts, {text: unicodedata.normalize("NFC", text) for text in loose.to_pylist()})


def renamed(texts: Texts, names: dict[str, str]) -> Texts:
    if not names:
        return texts
    found = pc.index_in(texts, pa.array(list(names), TEXT))
    return pc.coalesce(texts_of(list(names.values())).take(found), texts)


def without(texts: Texts, blanks: Collection[str]) -> Texts:
    """With nulls in place of the blanks."""
    shortest = pc.min(pc.binary_length(texts)).as_py()
    if shortest is None or all(len(blank.encode()) < shortest for blank in blanks):
        return texts
    blank = pc.is_in(texts, pa.array(list(blanks), TEXT))
    return pc.if_else(blank, pa.scalar(None, TEXT), texts) if pc.any(blank).as_py() else texts


@dataclass(frozen=True, eq=False)
class Tally:
    """Distinct texts, and how many rows hold each."""

    texts: Texts
    counts: Floats

    @classmethod
    def of(cls, texts: Texts, counts: Floats | None = None) -> "Tally":
        """Counts the texts, each once or as often as `counts` says. Nulls are left out."""
        distinct, positions = dictionary_of(texts)
        return cls(distinct, counts_at(positions, len(distinct), counts))

    def as_dict(self) -> dict[str, float]:
        return dict(zip(self.texts.to_pylist(), self.counts.tolist(), strict=True))


def pooled(one: Tally | None, other: Tally | None, most: int = sys.maxsize) -> Tally | None:
    """Two tallies as one. None stands for a tally of more than `most` texts."""
    if one is None or other is None:
        return None
    texts = pa.chunked_array([*one.texts.chunks, *other.texts.chunks], TEXT)
    both = Tally.of(texts, np.concatenate([one.counts, other.counts]))
    return both if len(both.texts) <= most else None


def dictionary_of(texts: Texts) -> tuple[Texts, pa.ChunkedArray]:
    """The distinct texts, and each row's position among them."""
    chunks = pc.dictionary_encode(texts).chunks  # which all share one dictionary
    positions = pa.chunked_array([chunk.indices for chunk in chunks], pa.int32())
    return pa.chunked_array([chunks[-1].dictionary] if chunks else [], TEXT), positions


def counts_at(positions: pa.ChunkedArray, size: int, weights: Floats | None = None) -> Floats:
    counts, start = np.zeros(size + 1), 0
    for chunk in positions.chunks:  # one at a time, so that NumPy's copy of it stays in the cache
        filled = chunk.fill_null(size) if chunk.null_count else chunk
        amounts = None if weights is None else weights[start : start + len(chunk)]
        counts += np.bincount(filled.to_numpy(), amounts, size + 1)
        start += len(chunk)
    return counts[:size]
