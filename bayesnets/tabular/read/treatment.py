"""From its survey, what a column becomes: numbers, truth values, dates or labels."""

import itertools
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, TypeAlias

import pyarrow as pa
import pyarrow.compute as pc

from bayesnets.core.errors import InvalidInput
from bayesnets.core.labels import Label, listed, spelling
from bayesnets.core.notes import counted
from bayesnets.tabular.binning import MOST_LABELS
from bayesnets.tabular.read.body import STATISTIC, TOTAL
from bayesnets.tabular.read.markers import BLANKS, among_codes, unguarded
from bayesnets.tabular.read.numbers import OTHER_MARK, dates_in, numbers_in, undressed
from bayesnets.tabular.read.survey import Cells, Hints, Reading, Survey
from bayesnets.tabular.read.texts import Tally, renamed, texts_of, tidied, without

Places: TypeAlias = Callable[[Collection[str]], Iterator[tuple[str, str]]]

STRAY_SHARE = 0.05  # of a column's cells; more words than that make it a column of codes
_STRAIGHT = str.maketrans("‘’“”–—", "''\"\"--")


@dataclass(frozen=True)
class Treatment:
    """`form` is the decimal mark of numbers, or the form of dates."""

    kind: Literal["labels", "whole", "numbers", "truths", "dates"]
    form: str = ""
    has_blanks: bool = False
    na_is_label: bool = False
    merged: dict[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    def apply(self, cells: Cells) -> pa.ChunkedArray:
        if self.kind == "labels":
            texts = cells.filled
            if self.na_is_label:
                texts = without(tidied(cells.values), cells.hints.blanks - {"NA"})
            values = renamed(unguarded(texts, BLANKS), self.merged)
        elif self.kind == "truths":
            values = pc.equal(pc.ascii_lower(cells.filled), "true")
        elif self.kind == "dates":
            values = dates_in(cells.filled, self.form)
        else:
            values = cells.numbers(self.form)
            values = values.cast(pa.int64(), safe=False) if self.kind == "whole" else values
        return cells.spread(values)


@dataclass(frozen=True)
class Evidence:
    """All that bears on one column. `places` finds cells in the files, for messages."""

    survey: Survey
    hints: Hints
    places: Places

    @cached_property
    def labels(self) -> dict[str, float] | None:
        """How often each label occurs, or None if there are too many to say."""
        if (written := self.survey.written) is None:
            return None
        texts = unguarded(without(tidied(written.texts), self.hints.blanks), BLANKS)
        return Tally.of(texts, written.counts).as_dict()

    def words_under(self, mark: str) -> float:
        """How many cells are no numbers under this decimal mark."""
        reading = self.survey.readings.get(mark)
        return reading.words.counts.sum() if reading else self.survey.filled

    @property
    def shown_mark(self) -> str | None:
        """The decimal mark that makes numbers of most cells, and of more than the other does."""
        best, other = sorted(".,", key=self.words_under)
        limit = min(self.words_under(other), self.survey.filled / 2)
        return best if self.words_under(best) < limit else None

    def where(self, texts: Collection[str], rows: float) -> str:
        found = list(itertools.islice(self.places(texts), int(min(rows, 3))))
        more = f"; and {rows - len(found):,.0f} more" if rows > len(found) else ""
        return "; ".join(f"{text[:40]!r} at {place}" for place, text in found) + more


@dataclass(frozen=True)
class Habits:
    """What the user and the rest of the file say about decimal marks."""

    given: str | None
    usual: str | None  # the one mark that other columns show
    separator: str | None
    mixed: bool  # they show both


def treatment_of(column: Evidence, habits: Habits) -> Treatment:
    survey, name = column.survey, column.hints.name
    mark = column.shown_mark or habits.given or habits.usual or "."
    if habits.given and 2 * column.words_under(habits.given) < survey.filled:
        mark = habits.given
    reading = survey.readings.get(mark)
    if reading and _is_numeric(column, reading, mark):
        notes = _strays(column, reading) + _about_marks(column, mark, habits)
        notes += [] if reading.whole else _same_numbers(column)
        if unit := column.hints.unit:
            notes.append(f"Read {name!r} as numbers, without {unit!r}; text= keeps it.")
        blanks = survey.filled < survey.rows or len(reading.words.texts) > 0
        whole = reading.whole and survey.filled > 0
        return Treatment("whole" if whole else "numbers", mark, blanks, notes=tuple(notes))
    labels = column.labels
    if (
        labels
        and not column.hints.text
        and not column.hints.keep & labels.keys()
        and {label.lower() for label in labels} <= {"true", "false"}
    ):
        return Treatment("truths", has_blanks=survey.filled < survey.rows)
    if len(survey.dates) == 1 and (labels is None or len(labels) > MOST_LABELS):
        return Treatment("dates", min(survey.dates))
    return _as_labels(column, reading)


def _is_numeric(column: Evidence, reading: Reading, mark: str) -> bool:
    survey, hints = column.survey, column.hints
    words = reading.words.as_dict()
    if reading.long or hints.keep & words.keys() or sum(words.values()) == survey.filled > 0:
        return False
    if reading.whole and reading.padded:
        digits = [label for label in column.labels or () if label.isdigit()]
        if column.labels is None or len({label.lstrip("0") for label in digits}) < len(digits):
            return False  # 007 and 7 are two codes
    few = survey.written is not None and len(survey.written.texts) <= MOST_LABELS + len(
        words
    ) + len(BLANKS)
    if few and len(labels := column.labels or {}) - len(words) <= MOST_LABELS:
        texts = texts_of(list(labels))  # these are labels either way, so "$5" may stay "$5"
        return not words and (hints.binned or undressed(texts, hints.unit).equals(texts))
    recurring = sum(words.values()) >= 2 * len(words) or not _any_digit(words)  # unlike tickets
    if _are_rare(words, survey) or (len(words) <= MOST_LABELS and recurring):
        return True
    return numbers_in(reading.words.texts, OTHER_MARK[mark]).null_count <= STRAY_SHARE * len(words)


def _are_rare(words: dict[str, float], survey: Survey) -> bool:
    return sum(words.values()) <= max(1, STRAY_SHARE * survey.filled)


def _any_digit(words: Iterable[str]) -> bool:
    return any(map(str.isdigit, "".join(words)))


def _strays(column: Evidence, reading: Reading) -> list[str]:
    """A few words among numbers are blanks. "90+" says more than that, so the user must choose."""
    words, name = reading.words.as_dict(), column.hints.name
    if not words:
        return []
    where = column.where(words, sum(words.values()))
    if sum(words.values()) <= max(3, column.survey.filled / 100) and not _any_digit(words):
        return [f"Took words among the numbers of {name!r} as blanks: {where}. text= keeps them."]
    raise InvalidInput(
        f"{name!r} is a column of numbers, but holds {where}. Mend those cells, take them as "
        f"blanks with blanks={next(iter(words))!r}, or keep them as labels with text={name!r}."
    )


def _same_numbers(column: Evidence) -> list[str]:
    """Versions such as 3.1 and 3.10 would merge. Among many values that is only sloppy typing."""
    written, name = column.survey.written, column.hints.name
    few = written is not None and len(written.texts) <= 2 * MOST_LABELS
    if alike := _groups((column.labels or ()) if few else (), spelling):
        return [f"Read {listed(alike[0])} in {name!r} as one number; text= keeps them apart."]
    return []


def _about_marks(column: Evidence, mark: str, habits: Habits) -> list[str]:
    """1,234 needs a sign from the rest of the file. So does 1.234, where commas may be decimal."""
    name, cell = column.hints.name, column.survey.two_ways
    if habits.given:
        return []
    if column.shown_mark == habits.separator == ",":
        return [f"Read the commas in {name!r} as decimal marks; text= keeps them as labels."]
    if cell is None or column.shown_mark or (habits.usual == "." and "." in cell):
        return []
    if not habits.usual and ("," in cell or habits.mixed or habits.separator == ";"):
        raise InvalidInput(
            f"{name!r} holds {column.where([cell], 1)}, which may be a fraction or thousands. "
            "Say which mark is the decimal one, with decimal='.' or decimal=','."
        )
    meaning = "a fraction" if mark in cell else "thousands"
    return [f"Read {cell!r} in {name!r} as {meaning}; decimal={OTHER_MARK[mark]!r} overrides."]


def _as_labels(column: Evidence, reading: Reading | None) -> Treatment:
    survey, hints, labels = column.survey, column.hints, column.labels
    name, notes = hints.name, []
    if len(survey.dates) > 1:
        notes.append(
            f"Kept the dates in {name!r} as text, since the day or the month may be first. "
            "Write them as 2024-01-31."
        )
    if labels is None or survey.written is None:
        return Treatment("labels", notes=tuple(notes))
    doubtful = "NA" in hints.blanks - hints.declared
    coded = (
        doubtful and tidied(survey.written.texts).index("NA").as_py() >= 0 and among_codes(labels)
    )
    if coded:
        notes.append(f"Kept 'NA' as a label among the codes of {name!r}; blanks='NA' overrides.")
    if hints.unmerged:
        return Treatment("labels", na_is_label=coded, notes=tuple(notes))
    merged: dict[str, str] = {}
    free = [x for x in labels if x not in hints.keep and not (x[0] == "0" and x.isdigit())]
    for group in _groups(free, spelling):
        commonest = min(group, key=lambda label: (-labels[label], label))
        merged |= {label: commonest for label in group if label != commonest}
    if merged:
        pairs = [f"{label!r} into {into!r}" for label, into in itertools.islice(merged.items(), 5)]
        more = f" and {counted(len(merged) - 5, 'more spelling')}" if len(merged) > 5 else ""
        notes.append(
            f"Merged {', '.join(pairs)}{more} in {name!r}; keep= or text= keeps them apart."
        )
    notes += _doubts(column, [label for label in free if label not in merged], reading)
    return Treatment("labels", na_is_label=coded, merged=merged, notes=tuple(notes))


def _doubts(column: Evidence, labels: list[str], reading: Reading | None) -> list[str]:
    """Labels that are kept as they are, but that the user may not have meant."""
    name, notes, counts = column.hints.name, [], column.labels or {}
    if 2 * len(labels) <= column.survey.filled and (alike := _groups(labels, _loosely)):
        notes.append(f"Kept {listed(alike[0])} apart in {name!r}; if they are one, mend the file.")
    rare = max(1, column.survey.filled / 4)
    odd = [label for label in labels if TOTAL.fullmatch(label) and counts[label] <= rare]
    if len(labels) <= MOST_LABELS:
        odd += [label for label in labels if counts[label] == 1 and STATISTIC.fullmatch(label)]
    if reading and column.survey.filled >= 20 and _are_rare(reading.words.as_dict(), column.survey):
        odd = [word for word in reading.words.as_dict() if word in labels]
    if odd:
        where = column.where(odd, sum(counts[label] for label in odd))
        notes.append(f"Kept odd cells of {name!r} as labels: {where}. Check them.")
    return notes


def _loosely(label: str) -> Label:
    """A key that also overlooks a full stop, curly quotes, odd spaces and ligatures."""
    text = " ".join(unicodedata.normalize("NFKC", label).translate(_STRAIGHT).split())
    return spelling(text.removesuffix("."))


def _groups(labels: Iterable[str], key: Callable[[str], Label]) -> list[list[str]]:
    groups = defaultdict(list)
    for label in labels:
        groups[key(label)].append(label)
    return [group for group in groups.values() if len(group) > 1]
