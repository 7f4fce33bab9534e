"""The destination of an export, which replaces an existing file only once it is complete."""

import gzip
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from gistmill.errors import ConfigError, GistmillError


@contextmanager
def open_output(name: str) -> Iterator[TextIO]:
    """Yield standard output for "-", or else a file, which is gzipped if `name` ends with .gz."""
    if name == "-":
        yield sys.stdout
        return
    path = Path(name)
    is_stream = path.exists() and not path.is_file()
    target = path if is_stream else path.resolve()
    partial = target if is_stream else target.with_name(f".{target.name}.{os.getpid()}.partial")
    try:
        _check_overwritable(path)
        if not is_stream:
            partial.touch(target.stat().st_mode if target.exists() else 0o666)
        opener = gzip.open if name.lower().endswith(".gz") else open
        with opener(partial, "wt", encoding="utf-8", newline="") as file:
            yield file
        if not is_stream:
            partial.replace(target)
    except OSError as error:
        raise GistmillError(f"cannot write {name}: {error.strerror}") from None
    finally:
        if not is_stream and partial.exists():
            partial.unlink()


def _check_overwritable(path: Path) -> None:
    if path.suffix.lower() == ".toml":
        raise ConfigError(f"{path} is a config; to export its index, give --config {path}")
    if path.is_file():
        with path.open("rb") as file:
            if file.read(15) == b"SQLite format 3":
                raise ConfigError(f"{path} is a database; to export from it, give --index {path}")
