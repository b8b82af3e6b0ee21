"""Model files on disk: plain or gzipped, within limits, and named in every error."""

import gzip
import io
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from bayesnets.core.errors import BayesNetsError, InvalidInput, TooLarge
from bayesnets.core.files import PathLike, replacing

MAX_BYTES = 2**28  # once unpacked; the largest standard network has under 6 million
MAX_ITEMS = 2**22  # names, rows, comments, XML elements, JSON lists: all that is not a number
MAX_DEPTH = 100


def extension(path: PathLike) -> str:
    """The extension that says which format a file has.

    >>> extension("Asia.BIF.gz")
    '.bif'
    """
    try:
        return Path(Path(path).name.lower().removesuffix(".gz")).suffix
    except TypeError:
        raise InvalidInput(f"Give the path of a file, not a {type(path).__name__}.") from None


def _is_packed(path: PathLike) -> bool:
    return Path(path).name.lower().endswith(".gz")


def check_limit(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise TooLarge(
            f"The file has more than {limit:,} {what}, which is the limit. "
            "Check that it holds a network, or make the network smaller."
        )


@contextmanager
def reading(path: PathLike) -> Iterator[None]:
    """Put the file's name in front of any error."""
    try:
        yield
    except BayesNetsError as error:
        joint = ", " if str(error).startswith("line ") else ": "
        message = str(error)
        if len(message) > 1000:  # it quotes the file, where a word can have any length
            message = f"{message[:500]} ... {message[-300:]}"
        raise type(error)(f"{path}{joint}{message}") from None
    except MemoryError:
        raise TooLarge(f"{path}: There is not enough free memory to read this file.") from None


def read_bytes(path: PathLike) -> bytes:
    data = io.BytesIO()
    try:
        with (gzip.open if _is_packed(path) else open)(Path(path).expanduser(), "rb") as file:
            while data.tell() <= MAX_BYTES and data.write(file.read(2**18)):
                pass
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InvalidInput(
            f"Cannot unpack it: {error}. Get a whole copy, or drop .gz from a plain file's name."
        ) from None
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise InvalidInput(f"Cannot read it: {reason}. Check the path.") from None
    check_limit(data.tell(), MAX_BYTES, "bytes")
    return data.getvalue()


def write_bytes(pieces: Iterable[bytes], path: PathLike) -> None:
    """Write all of it or nothing, and never a file too large to be read again."""
    with (
        replacing(path) as scratch,
        scratch.open("wb") as plain,
        # Without a name or a date in the header, equal models give equal bytes.
        gzip.GzipFile("", "wb", 6, plain, 0) if _is_packed(path) else nullcontext(plain) as file,
    ):
        size = 0
        for piece in pieces:
            size += len(piece)
            check_limit(size, MAX_BYTES, "bytes")
            file.write(piece)
