"""Documents as JSON Lines: one object a line, gzipped or not."""

import gzip
import io
import sys
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import msgspec

from gistmill.errors import Unreadable
from gistmill.page import Block, Page


@dataclass(frozen=True, slots=True)
class InputDocument:
    """A document given as plain `text` or as ready `sentences`."""

    id: str | int | None = None
    title: str | None = None
    lang: str | None = None
    text: str | None = None
    sentences: list[str] | None = None
    references: list[str] | str | None = None

    def __post_init__(self) -> None:
        if self.text is None and self.sentences is None:
            raise ValueError("the row has neither `text` nor `sentences`")

    @property
    def nonblank_sentences(self) -> list[str] | None:
        """The given sentences, one for each block of the page."""
        if self.sentences is None:
            return None
        return [" ".join(words) for words in map(str.split, self.sentences) if words]

    def to_page(self) -> Page:
        from gistmill.processors.text import parse_text_blocks

        nonblank_sentences = self.nonblank_sentences
        blocks = (
            parse_text_blocks(self.text or "")
            if nonblank_sentences is None
            else tuple(map(Block, nonblank_sentences))
        )
        return Page("", blocks, self.title or "", self.lang or "", media_type="text/plain")


def is_jsonl(name: str) -> bool:
    return name.lower().removesuffix(".gz").endswith((".jsonl", ".ndjson"))


def read_jsonl[T](name: str, cls: type[T]) -> Iterator[T | Unreadable]:
    """Yield each line of a file, or of standard input for "-", as a `cls` or as an error."""
    try:
        with _open_input(name) as raw, io.TextIOWrapper(raw, encoding="utf-8-sig") as lines:
            for number, line in enumerate(lines, 1):
                if number == 1 and line.lstrip().startswith("["):
                    yield Unreadable(f"{name} is a JSON array; JSON Lines has one object a line")
                    return
                if line.strip():
                    try:
                        yield msgspec.json.decode(line, type=cls)
                    except (msgspec.DecodeError, RecursionError) as error:
                        yield Unreadable(f"{name}, line {number}: {error}")
    except UnicodeDecodeError:
        yield Unreadable(f"{name}: JSON Lines must be saved as UTF-8")
    except (OSError, EOFError, zlib.error) as error:
        yield Unreadable(f"{name}: {getattr(error, 'strerror', None) or error}")


def _open_input(name: str) -> IO[bytes] | gzip.GzipFile:
    if name == "-":
        return sys.stdin.buffer
    return gzip.open(name) if name.lower().endswith(".gz") else Path(name).open("rb")
