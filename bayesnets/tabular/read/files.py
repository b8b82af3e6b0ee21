"""From what the user named to files that can be read more than once, and their lines."""

import glob
import io
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, TypeAlias

import pyarrow as pa

from bayesnets.core.errors import InvalidInput, TooLarge
from bayesnets.core.files import PathLike
from bayesnets.core.labels import printable

Readable: TypeAlias = PathLike | IO[Any]

MAX_LINE = 2**24  # characters
_SIGNATURES = {
    b"\x1f\x8b": "gzip",
    b"PAR1\x15": "Parquet",
    b"PK\x03\x04": "Excel",
    b"\xd0\xcf\x11\xe0": "Excel",
}


@dataclass(frozen=True)
class File:
    """`name` is what messages call the file."""

    path: Path
    name: str
    encoding: str | None = None

    @contextmanager
    def _failing_clearly(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InvalidInput(
                f"Cannot read {self.name}: {error.strerror or error}. "
                "Check the path, and that the file is whole."
            ) from None

    def signature(self) -> str | None:
        """What the first bytes say that the file is. A name can lie, and a pipe has none."""
        if self.path.is_dir():
            return "Parquet"
        with self._failing_clearly(), self.path.open("rb") as stream:
            start = stream.read(8)
        kind = next((kind for mark, kind in _SIGNATURES.items() if start.startswith(mark)), None)
        return "Parquet" if self.path.suffix.lower() == ".parquet" else kind

    def open(self, mapped: bool = False) -> pa.NativeFile:
        """Mapping spares a copy, but keeps what was read in the process's memory."""
        if self.signature() == "gzip":
            return pa.input_stream(self.path, "gzip")
        return pa.memory_map(str(self.path)) if mapped else pa.input_stream(self.path, None)

    def lines(self) -> Iterator[str]:
        """Each line with its line end, of whichever kind."""
        number, encoding = 1, self.encoding or "utf-8"
        with self._failing_clearly(), io.TextIOWrapper(self.open(), encoding, newline="") as text:
            try:
                while line := text.readline(MAX_LINE):
                    if len(line) == MAX_LINE:
                        raise TooLarge(
                            f"{self.name}, line {number} passes the limit of {MAX_LINE:,} "
                            "characters. Check that the file is a table."
                        )
                    if number == 1 and "\0" in line.rstrip("\0\r\n")[:8]:
                        raise self._not_text(number)
                    yield line.removeprefix("\ufeff") if number == 1 else line
                    number += 1
            except UnicodeError as error:
                before = (
                    error.object[: error.start] if isinstance(error, UnicodeDecodeError) else b""
                )
                raise self._not_text(number + before.count(b"\n")) from None

    def _not_text(self, line: int) -> InvalidInput:
        return InvalidInput(
            f"{self.name}, line {line} is not {self.encoding or 'UTF-8'} text. If the file is "
            "text, name its encoding, such as encoding='cp1252' or encoding='utf-16'. The only "
            "binary files that can be read are Parquet, Excel and gzip."
        )


@contextmanager
def files_of(source: Readable, encoding: str | None) -> Iterator[list[File]]:
    """A file, a folder or a pattern's matches. What can be read only once is copied aside."""
    if not isinstance(source, str | os.PathLike):
        if not hasattr(source, "read"):
            raise InvalidInput(f"Give a path or an open file, not a {type(source).__name__}.")
        with _spooled(source, "the open file", encoding) as file:
            yield [file]
        return
    name, path = printable(os.fspath(source)), Path(os.path.expanduser(source))  # noqa: PTH111
    if name == "-":
        with _spooled(getattr(sys.stdin, "buffer", sys.stdin), "standard input", encoding) as file:
            yield [file]
    elif name and os.path.exists(path):  # noqa: PTH110 (this one never raises)
        if path.is_fifo() or name == "/dev/stdin":
            with path.open("rb") as pipe, _spooled(pipe, name, encoding) as file:
                yield [file]
        else:
            yield [File(path, name, encoding)]
    else:
        matches = sorted(map(Path, glob.glob(str(path), recursive=True)))  # noqa: PTH207
        found = [File(match, printable(match), encoding) for match in matches if match.is_file()]
        if not found:
            raise InvalidInput(f"There is no file {name!r}. Check the path.")
        yield found


@contextmanager
def _spooled(stream: IO[Any], name: str, encoding: str | None) -> Iterator[File]:
    decoded = isinstance(stream.read(0), str)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "input")
        with path.open("w", encoding="utf-8", newline="") if decoded else path.open("wb") as copy:
            shutil.copyfileobj(stream, copy)
        yield File(path, name, None if decoded else encoding)
