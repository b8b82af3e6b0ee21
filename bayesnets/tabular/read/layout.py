"""Where a table starts, and what its columns are called.

A header is told from a row of data by asking each cell how surprising it would be in its column:
a word above numbers or a label that never recurs speaks for a header, and a number or a label
that recurs speaks against. The votes are log odds, so they add.
"""

import math
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from bayesnets.core.errors import InvalidInput
from bayesnets.core.labels import Label, listed, spelling
from bayesnets.core.notes import counted
from bayesnets.tabular.read.grid import Grid, Record
from bayesnets.tabular.read.markers import BLANKS, unguarded
from bayesnets.tabular.read.texts import texts_of, tidied

NUMERAL = re.compile(r"[(+−$€£-]{0,2}[.,]?\d[\d.,:/\s-]*([eE][+-]?\d+)?[)%€]?")  # dates too
REMARK = re.compile(r"#(\s|$)|```|sep=.?$|(?i:sources?|notes?):")
_ASKS = re.compile(r"\w\?$|^(Open-Ended )?Response$")
MOST_TITLES = 30
_USUAL, _STRONG, _SURE = math.log(10), math.log(5), math.log(100)


@dataclass(frozen=True)
class Layout:
    """The data starts after `skip` lines. `sample` is its first rows, cut to the named columns."""

    names: list[Label]
    header: list[str] | None
    skip: int
    width: int  # of a usual row, with any trailing separators
    sample: list[list[str]]
    notes: tuple[str, ...]


def layout_of(
    grid: Grid,
    names: Sequence[Label] | None,
    skip: int | None,
    header: int | None,
    expected: Collection[Label] = (),
) -> Layout:
    """`expected` are names that the caller hopes to find, which settle what is a header."""
    head = grid.head(skip or 0)
    if not head:
        raise InvalidInput(f"{grid.name} is empty: a table should start at line {(skip or 0) + 1}.")
    known = {spelling(name) for name in (*expected, *(names or ()))}
    notes = []
    if skip is None and (titles := _title_rows([cells for _, cells in head], known)):
        notes.append(f"Skipped {_lines(head[:titles], grid)}, above the table; skip= overrides.")
        head = head[titles:]
    if header is None:
        header = _header_rows(head, grid, known, names is not None, notes)
    rows = [cells for _, cells in head]
    body = rows[header:]
    width = _usual_width(body or rows)
    titled = _with_row_names(rows[0], body) if header else None
    used = _used(rows[:1] if header else [row for row in body if len(row) == width])
    if names is not None and not used <= len(names) <= max(width, len(rows[0])):
        raise InvalidInput(
            f"{grid.place(head[0][0])} has {counted(len(rows[0]), 'cell')}, but names= has "
            f"{counted(len(names), 'name')}: {listed(names)}. Give one for each column."
        )
    if names is None and titled:
        names = _distinct_names(titled[: _used([titled, *body])], notes)
    elif names is None:
        names = [f"column{at + 1}" for at in range(used)]
    start = _last_line(grid, head[:header][-1][0]) if header else head[0][0] - 1
    sample = [row[: len(names)] for row in body if len(row) >= len(names)]
    return Layout(list(names), titled, start, max(width, len(names)), sample, tuple(notes))


def _header_rows(
    head: list[Record], grid: Grid, known: set[Label], named: bool, notes: list[str]
) -> int:
    """In doubt a file has a header, unless the user has `named` its columns."""
    rows = [cells for _, cells in head]
    if _header_odds(rows, known) + (-_SURE if named else _USUAL) <= 0:
        if not named:
            notes.append(
                f"{grid.name} has no header, so its columns are column1, column2 and so on; "
                "names= names them, and header=1 takes the first row."
            )
        return 0
    if named and not known >= {spelling(cell) for cell in rows[0] if cell}:
        notes.append(f"Replaced the header, {_lines(head[:1], grid)}; header=0 keeps it as data.")
    count = 1 + _lists_boxes(rows[0], rows[1:])
    while count < 3 and _continues_header(rows[count:]):
        count += 1
    if count == 1 and not named and (labels := _recurring(rows)):
        notes.append(
            f"Took {_lines(head[:1], grid)} as the header, though {labels[0]!r} is a label below "
            "too; header=0 keeps it as data."
        )
    if count > 1:
        lines = _lines(head[1:count], grid)
        notes.append(f"Skipped {lines}, as more of the header; header=1 keeps it as data.")
    return count


def _last_line(grid: Grid, line: int) -> int:
    """Where the row that starts on this line ends: in text, a quoted cell may span lines."""
    cells = next(cells for number, cells in grid.records() if number == line)
    return line + sum(len(re.findall("\r\n?|\n", cell)) for cell in cells if grid.separator)


def _lines(records: Sequence[Record], grid: Grid) -> str:
    more = f" to {records[-1][0]}" if len(records) > 1 else ""
    return f"{grid.place(records[0][0])}{more} ({next(filter(None, records[0][1]))[:40]!r})"


def _usual_width(rows: Sequence[list[str]]) -> int:
    return Counter(map(len, rows)).most_common(1)[0][0]


def _used(rows: Sequence[list[str]]) -> int:
    """How many columns there are, up to the last that holds anything."""
    return max(
        (len(row) - next(at for at, x in enumerate(reversed(row)) if x) for row in rows), default=0
    )


def _title_rows(rows: list[list[str]], known: set[Label]) -> int:
    """How many rows lie above the table: remarks, or sparse rows above what is clearly a header."""
    remarks = next((at for at, row in enumerate(rows) if not _is_remark(row, rows)), 0)
    widest = max(sum(map(bool, row)) for row in rows[remarks:][: MOST_TITLES + 1])
    for at in range(remarks, min(len(rows) - 1, MOST_TITLES)):
        filled = [cell for cell in rows[at] if cell]
        if len(filled) >= max(widest - 1, 0.7 * widest) or len(filled) > 2 + widest / 2:
            if (
                at == remarks
                or len(set(filled)) < len(filled)
                or any(map(NUMERAL.fullmatch, filled[:1]))
            ):
                break
            alone = all(row[0] and not any(row[1:]) for row in rows[remarks:at])
            return at if _header_odds(rows[at:], known) > (-0.1 if alone else _STRONG) else remarks
    return remarks


def _is_remark(row: list[str], rows: list[list[str]]) -> bool:
    """A comment, and not a header whose first name is "#" or "# of legs"."""
    return bool(REMARK.match(row[0])) and (
        sum(map(bool, row)) < _usual_width(rows) or row[0].startswith(("```", "sep="))
    )


def _votes(rows: list[list[str]]) -> list[tuple[float, bool]]:
    """For each filled cell of the first row: its log odds of being a name, and whether it stands
    above numbers."""
    first = rows[0]
    rest = [row for row in rows[1:] if row != first]
    if len(rows) - len(rest) > 2 + len(rows) / 10:  # too many twins to be a repeated header
        rest = rows[1:]
    numerals = [cell for cell in first if NUMERAL.fullmatch(cell)]
    counting = len(numerals) > 1 and (
        numerals == list(map(str, range(len(first))))
        or (
            numerals == sorted(set(numerals))
            and all(re.fullmatch(r"(19|20)\d\d", x) for x in numerals)
        )
    )
    votes = []
    for at, cell in enumerate(first[:200]):
        if not cell:
            continue
        below = Counter(row[at] for row in rest if at < len(row) and row[at] not in BLANKS)
        numeric = sum(n for x, n in below.items() if NUMERAL.fullmatch(x)) > 0.8 * below.total()
        if cell in below:
            vote = -min(4, 1 + math.log2(1 + below[cell]))
        elif cell in BLANKS:
            vote = -1.0
        elif NUMERAL.fullmatch(cell) and (numeric or not below):
            vote = 0.0 if counting else -3.0
        elif numeric:
            vote = _SURE
        else:  # the chance of a new label is about the share of labels seen once (Good and Turing)
            once = sum(count == 1 for count in below.values())
            vote = min(_SURE, math.log((below.total() + 1) / (once + 1)))
        votes.append((vote, numeric))
    return votes


def _header_odds(rows: list[list[str]], known: set[Label]) -> float:
    filled = [cell for cell in rows[0] if cell]
    named = sum(spelling(cell) in known for cell in set(filled))
    repeats = len(set(filled)) < len(filled)
    gaps = min(3, rows[0][1 : _used(rows[:30])].count(""))
    return sum(vote for vote, _ in _votes(rows)) + 2 * _SURE * named - _STRONG * repeats - gaps


def _continues_header(rows: list[list[str]]) -> bool:
    """Whether the first row is units or a survey's "Response, Response", and no respondent."""
    if rows and all(re.fullmatch(r"(:?---+:?)?", cell) for cell in rows[0]):  # a rule
        return True
    votes = _votes(rows) if len(rows) > 2 else []
    if not votes or any(vote < 0 for vote, _ in votes):
        return False
    strong = sum(vote >= _STRONG for vote, _ in votes)
    above_numbers = sum(numeric and vote > 0 for vote, numeric in votes)
    filled = [cell for cell in rows[0] if cell]
    hinted = above_numbers > 0 or len(set(filled)) < len(filled) or any(map(_ASKS.search, filled))
    if len(votes) > 2 and all(vote >= _USUAL for vote, _ in votes):
        return True
    return strong >= (2 if hinted else 4) or (above_numbers == len(votes) and len(rows[0]) > 1)


def _lists_boxes(header: list[str], rows: list[list[str]]) -> bool:
    """Whether the first row names a survey's tick boxes, under a question that spans them."""
    gaps = [at for at, name in enumerate(header[: _used(rows[:1])]) if at and not name]
    spanned = {*gaps, *(at - 1 for at in gaps)}
    return bool(gaps) and all(
        rows[0][at] and {row[at] for row in rows if at < len(row)} == {rows[0][at], ""}
        for at in spanned
    )


def _recurring(rows: list[list[str]]) -> list[str]:
    """The first row's cells that come again in their own column, as not all of that column."""
    first, rest = rows[0], [row for row in rows[1:] if row != rows[0]]
    columns = ({row[at] for row in rest if at < len(row)} - BLANKS for at in range(len(first)))
    return [x for x, below in zip(first, columns, strict=True) if {x} < below and x.isalpha()]


def _with_row_names(header: list[str], body: list[list[str]]) -> list[str]:
    """R leaves the column of row numbers out of the header."""
    numbered = all(
        len(row) == len(header) + 1 and row[0] == str(at) for at, row in enumerate(body, 1)
    )
    return (
        ["", *header]
        if min(len(body), len(header)) > 1 and numbered and any(row[-1] for row in body)
        else header
    )


def _distinct_names(header: list[str], notes: list[str]) -> list[Label]:
    names: dict[Label, None] = {}
    repeats, changed = Counter[str](), []
    for at, cell in enumerate(unguarded(tidied(texts_of(header))).to_pylist()):
        name = cell = cell or f"Unnamed: {at}"
        while name in names:
            repeats[cell] += 1
            name = f"{cell} ({repeats[cell] + 1})"
        names[name] = None
        changed += [name] if name != cell else []
    if changed:
        notes.append(f"Numbered column names that repeat: {listed(changed)}; names= sets others.")
    return list(names)
