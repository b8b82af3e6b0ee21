"""A cursor over the text of a format that has comments and quoted strings, as BIF and NET do."""

import io
import itertools
import re

from bayesnets.core.errors import InvalidInput
from bayesnets.core.limits import MAX_STATES
from bayesnets.formats.draft import problem
from bayesnets.formats.storage import MAX_ITEMS, check_limit

STRING = r'"[^"\\]*(?:\\[\s\S][^"\\]*){0,100000}"'  # bounded, since each turn takes memory
_WORD = re.compile(rf'{STRING}|[^\s,|"]+')
_SPACE = re.compile(r"\s*")


class Scanner:
    """Each alternative of `comment` starts with a fixed character, which makes searching fast."""

    def __init__(self, data: bytes, encoding: str, comment: str) -> None:
        try:
            # Stray bytes are harmless in a comment. In a label they are refused later.
            text = io.TextIOWrapper(io.BytesIO(data), encoding, "surrogateescape").read()
        except (LookupError, UnicodeError) as error:
            raise InvalidInput(f"Cannot read it as {encoding!r}: {error}.") from None
        self.text, self.at = text, int(text.startswith("\ufeff"))
        self._comment = re.compile(comment)
        self._marks = re.compile(rf'{STRING}|{comment}|"|;|\{{|\}}')
        self._line = 1
        self._counted = self._items = 0

    @property
    def line(self) -> int:
        self._line += self.text.count("\n", self._counted, self.at)
        self._counted = self.at
        return self._line

    def peek(self) -> str:
        """Move past spaces and comments, and give the next character, or '' at the end."""
        while self._match(_SPACE) or self._match(self._comment):
            self.count()
        return self.text[self.at : self.at + 1]

    def take(self, pattern: re.Pattern[str]) -> str:
        """Move past what comes next if it matches, and give it; else give ''."""
        self.peek()
        self.count()
        return self._match(pattern)

    def skip(self, mark: str) -> bool:
        """Move past this character if it comes next."""
        found = self.peek() == mark
        self.at += found
        return found

    def until(self, stop: str, within: str = "") -> str:
        """The text up to `stop`, one of ; { }, with only their line breaks left of comments.

        The other two are mistakes, unless listed as allowed `within` it.
        """
        pieces: list[str] = []
        start = self.at
        for found in self._marks.finditer(self.text, start):
            self.count()
            mark = found.group()
            if mark == stop:
                self.at = found.end()
                return "".join([*pieces, self.text[start : found.start()]])
            if mark in ('"', ";", "{", "}"):
                if mark not in within:
                    self.at = found.start()
                    break
            elif mark[0] != '"':
                pieces += [self.text[start : found.start()], " " + "\n" * mark.count("\n")]
                start = found.end()
        else:
            self.at = len(self.text)
        raise self.unexpected(repr(stop))

    def unexpected(self, wanted: str) -> InvalidInput:
        found = self.text[self.at : self.at + 30].partition("\n")[0]
        if not found:
            return problem(self.line, f"Expected {wanted}, but the file ends. Get a whole copy.")
        return problem(self.line, f"Expected {wanted}, but found {found!r}.")

    def _match(self, pattern: re.Pattern[str]) -> str:
        found = pattern.match(self.text, self.at)
        self.at = found.end() if found else self.at
        return found.group() if found else ""

    def count(self, items: int = 1) -> None:
        self._items += items
        check_limit(self._items, MAX_ITEMS, "names, rows, strings and comments")


def words(text: str) -> list[str]:
    """The names in a list, quoted or not; at most one more than a variable can have as states.

    >>> words('low, "very high" | none')
    ['low', 'very high', 'none']
    """
    found = itertools.islice(_WORD.finditer(text), MAX_STATES + 1)
    return [unquoted(word.group()) for word in found]


def unquoted(word: str) -> str:
    return word[1:-1].replace('\\"', '"') if word.startswith('"') else word
