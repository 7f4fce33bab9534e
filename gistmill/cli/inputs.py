"""Read command inputs: files, JSON Lines rows, URLs, and - for standard input."""

import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from gistmill.config import Config
from gistmill.entry import Entry, SummarizerSpec
from gistmill.errors import Drop, GistmillError, Unreadable, describe_error, print_debug_traceback
from gistmill.ingest.sources.files import read_file_response
from gistmill.ingest.sources.jsonl import InputDocument, is_jsonl, read_jsonl
from gistmill.page import Page, Response
from gistmill.pipeline import ParseResult, Pipeline
from gistmill.processors.formats import sniff_text_type
from gistmill.site_profile import Template
from gistmill.urls import is_http_url, strip_secrets


@dataclass(frozen=True, slots=True)
class InputResult:
    """An input's entries, or the reason that it has none."""

    name: str | int
    entries: Sequence[Entry] = ()
    reason: str = ""
    failed: bool = False
    from_row: bool = False

    def as_dict(self) -> dict[str, Any]:
        placeholder = Entry(
            Page(str(self.name)), "", "", None, self.reason, (), {}, SummarizerSpec("")
        )
        first, *parts = [entry.as_dict() for entry in self.entries or [placeholder]]
        identity = {"id": self.name, "url": None} if self.from_row else {}
        return first | identity | ({"parts": parts} if parts else {})


def iter_input_results(
    names: Sequence[str], config: Config, pipeline: Pipeline, templates: Sequence[Template] = ()
) -> Iterator[InputResult]:
    """Yield one result per document, in order. Errors become failed results."""
    fetched: dict[str, Response | GistmillError] = {}
    if urls := [name for name in names if is_http_url(name)]:
        from gistmill.crawler.fetch_urls import fetch_urls

        fetched = fetch_urls(urls, config, pipeline)

    def process_document(name: str) -> Sequence[Entry]:
        response = fetched[name] if name in fetched else _read_local_input(name)
        if isinstance(response, GistmillError):
            raise response
        return pipeline.build_entries(pipeline.parse_stage.parse(response), templates)

    def process_row(row: InputDocument) -> Sequence[Entry]:
        # A page hook may change the blocks, which the row's own sentences then do not match.
        sentences = None if pipeline.plugins else row.nonblank_sentences
        return pipeline.build_entries(ParseResult(row.to_page()), sentences=sentences)

    for name in names:
        if is_http_url(name) or not is_jsonl(name):
            yield _capture_result(strip_secrets(name), partial(process_document, name))
            continue
        for number, row in enumerate(read_jsonl(name, InputDocument), 1):
            if isinstance(row, Unreadable):
                yield InputResult(number, reason=str(row), failed=True, from_row=True)
            else:
                result = _capture_result(
                    number if row.id is None else row.id, partial(process_row, row)
                )
                yield replace(result, from_row=True)


def _capture_result(name: str | int, entries: Callable[[], Sequence[Entry]]) -> InputResult:
    try:
        return InputResult(name, entries())
    except Drop as drop:
        return InputResult(name, reason=str(drop))
    except Exception as error:
        print_debug_traceback(error)
        return InputResult(name, reason=f"{name}: {describe_error(error)}", failed=True)


def _read_local_input(name: str) -> Response:
    if name != "-":
        return read_file_response(
            Path(name), Path(name).resolve().as_uri(), default_type="text/plain"
        )
    body = sys.stdin.buffer.read()
    return Response("-", body, {"content-type": sniff_text_type(body)})
