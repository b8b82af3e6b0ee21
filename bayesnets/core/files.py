"""Writing a file whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

from bayesnets.core.errors import InvalidInput

PathLike: TypeAlias = str | os.PathLike[str]


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """A scratch path with the same file name, which takes the place of `path` on success."""
    final = Path(path).expanduser()
    try:
        if final.exists() and not final.is_file() and not final.is_dir():
            yield final  # a device or a pipe, which must be written to and not replaced
            return
        name, final = final.name, final.resolve()
        with tempfile.TemporaryDirectory(prefix=".partial-", dir=final.parent) as folder:
            scratch = Path(folder, name)
            yield scratch
            if final.is_file():
                shutil.copymode(final, scratch)
            with scratch.open("rb+") as written:
                os.fsync(written.fileno())
            scratch.replace(final)
    except OSError as error:
        raise InvalidInput(
            f"Cannot write {path}: {error.strerror or error}. "
            "Choose a file in a folder that exists and that you may write to."
        ) from error
