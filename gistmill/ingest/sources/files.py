"""Local files as responses."""

import mimetypes
import os
from collections.abc import Iterator
from pathlib import Path

from gistmill.errors import GistmillError
from gistmill.page import Response
from gistmill.processors.formats import get_media_type
from gistmill.processors.limits import MAX_BYTES


def iter_files(path: Path, errors: list[OSError]) -> Iterator[Path]:
    """Yield the file `path`, or the files below it except hidden ones and external symlinks."""
    if not path.is_dir():
        yield path
        return
    for parent, directories, names in os.walk(path, onerror=errors.append):
        directories[:] = sorted(name for name in directories if not name.startswith("."))
        for file in [Path(parent, name) for name in sorted(names) if not name.startswith(".")]:
            if file.is_file() and (not file.is_symlink() or _is_internal_link(file, path)):
                yield file


def _is_internal_link(link: Path, directory: Path) -> bool:
    target = link.resolve()
    return target.is_relative_to(directory) and not any(
        part.startswith(".") for part in target.relative_to(directory).parts
    )


def read_file_response(file: Path, url: str, default_type: str = "") -> Response:
    """Return a file as a response. It reads at most one byte beyond the size limit."""
    try:
        with file.open("rb") as stream:
            body = stream.read(min(file.stat().st_size or MAX_BYTES, MAX_BYTES) + 1)
    except OSError as error:
        raise GistmillError(f"cannot read the file: {error.strerror}") from None
    return Response(url, body, {"content-type": guess_media_type(file) or default_type})


def guess_media_type(file: Path) -> str:
    """Return the media type for the file's extension, even if no processor supports it."""
    return get_media_type(file.name) or mimetypes.guess_type(f"file{file.suffix}")[0] or ""
