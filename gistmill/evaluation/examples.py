"""Pages with reference summaries, from JSON Lines, directories or an index's descriptions."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from msgspec import UNSET, UnsetType

from gistmill.errors import Drop, Unreadable
from gistmill.evaluation.measures import count_ngrams
from gistmill.ingest.sources.files import read_file_response
from gistmill.ingest.sources.jsonl import InputDocument, read_jsonl
from gistmill.locales import locale_for, validate_tag
from gistmill.page import Page, Response
from gistmill.pipeline import ParseResult, Pipeline
from gistmill.search import Index

#: N-grams of this size rarely match by chance.
NGRAM_SIZE = 4
#: A description is an excerpt if this fraction of its n-grams is on the page. It is below 1 because
#: generators truncate the last word, join blocks, and append "Read more".
MIN_EXCERPT_OVERLAP = 0.7
_NAME_SEPARATOR = re.compile(r"[._/ -]")


@dataclass(frozen=True, slots=True)
class Example:
    #: A row's `id` or number, or a page's URL.
    id: str | int
    page: Page
    references: Sequence[str]
    #: The page's sentences, if the input provides them.
    sentences: Sequence[str] | None = None
    #: Other systems' summaries, by their name.
    summaries: Mapping[str, str | None] = field(default_factory=dict)
    #: False if the input has only `summaries` and references.
    has_text: bool = True


@dataclass(frozen=True, slots=True)
class SkippedExample:
    """Why a document is not scored."""

    reason: str
    #: Whether the cause is invalid input.
    failed: bool = False


@dataclass(frozen=True, slots=True)
class _ReferencedRow(InputDocument):
    summary: str | UnsetType | None = UNSET
    summaries: dict[str, str | None] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not self.provided_summaries:
            InputDocument.__post_init__(self)
        if not self.nonblank_references:
            raise ValueError("the row has no `references` to score against")

    @property
    def provided_summaries(self) -> dict[str, str | None]:
        return self.summaries | ({} if self.summary is UNSET else {"summary": self.summary})

    @property
    def nonblank_references(self) -> list[str]:
        references = (
            [self.references] if isinstance(self.references, str) else self.references or []
        )
        return list(filter(str.strip, references))


def iter_file_examples(name: str, pipeline: Pipeline) -> Iterator[Example | SkippedExample]:
    """Yield an example or a skip reason for each row of a JSON Lines file."""
    for number, row in enumerate(read_jsonl(name, _ReferencedRow), 1):
        if isinstance(row, Unreadable):
            yield SkippedExample(str(row), failed=True)
            continue
        try:
            page = pipeline.classify_stage.classify(ParseResult(row.to_page()))[0]
        except Drop as drop:
            yield SkippedExample(str(drop))
            continue
        yield Example(
            number if row.id is None else row.id,
            page,
            row.nonblank_references,
            # A page hook may have changed the blocks.
            None if pipeline.plugins else row.nonblank_sentences,
            row.provided_summaries,
            has_text=row.text is not None or row.sentences is not None,
        )


def iter_directory_examples(
    directory: Path, reference_directory: Path, pipeline: Pipeline
) -> Iterator[Example | SkippedExample]:
    """Yield an example for each file of `directory`, such as NAME.txt.

    Its references are NAME.txt, NAME.1.txt, NAME_a.txt or NAME/1.txt in `reference_directory`.
    """
    paths = {path: _get_name(path, directory) for path in _list_files(directory)}
    references: dict[str, list[str]] = {name: [] for name in paths.values()}
    for path in _list_files(reference_directory):
        name = _get_name(path, reference_directory)
        ends = [len(name), *(match.start() for match in _NAME_SEPARATOR.finditer(name))]
        if known := [name[:end] for end in ends if name[:end] in references]:
            references[max(known, key=len)].append(_read_response(path).text())
    for path, name in paths.items():
        if not (texts := list(filter(str.strip, references[name]))):
            yield SkippedExample(f"{path} has no reference in {reference_directory}", failed=True)
            continue
        try:
            parsed = pipeline.parse_stage.parse(_read_response(path))
            page = pipeline.classify_stage.classify(parsed)[0]
        except (Drop, Unreadable) as error:
            yield SkippedExample(f"{path}: {error}", failed=isinstance(error, Unreadable))
        else:
            yield Example(path.relative_to(directory).as_posix(), page, texts)


def _list_files(directory: Path) -> list[Path]:
    return sorted(path for path in directory.rglob("[!.]*") if path.is_file())


def _get_name(path: Path, directory: Path) -> str:
    return path.relative_to(directory).with_suffix("").as_posix().casefold()


def _read_response(path: Path) -> Response:
    return read_file_response(path, path.resolve().as_uri(), default_type="text/plain")


def iter_index_examples(index: Index, lang: str = "") -> Iterator[Example | SkippedExample]:
    """Yield each stored page, with its meta description as the reference.

    The index is read twice, so that only the descriptions are kept in memory.
    """
    description_counts = Counter(_normalize_description(entry.page) for entry in index.entries())
    for entry in index.entries():
        page = replace(entry.page, lang=validate_tag(lang)) if lang else entry.page
        if not _normalize_description(page):
            yield SkippedExample("no description")
        elif description_counts[_normalize_description(page)] > 1:
            yield SkippedExample("a description that other pages share")
        elif not page.blocks:
            yield SkippedExample("no text")
        elif _is_excerpt(page):
            yield SkippedExample("a description that is an excerpt")
        else:
            yield Example(page.url, replace(page, description=""), [page.description])


def _normalize_description(page: Page) -> str:
    return " ".join(locale_for("").units(page.description))


def _is_excerpt(page: Page) -> bool:
    """Return whether the description is copied from the page's text."""
    locale = locale_for(page.lang)
    words = locale.units(page.description)
    size = min(NGRAM_SIZE, len(words))
    description_ngrams = count_ngrams(words, size)
    page_ngrams = count_ngrams(locale.units(f"{page.title} {page.text}"), size)
    return len(description_ngrams.keys() & page_ngrams.keys()) >= MIN_EXCERPT_OVERLAP * len(
        description_ngrams
    )
