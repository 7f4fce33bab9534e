"""Process one response, or one stored page, into its crawl result."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from gistmill.config import Config
from gistmill.entry import Entry
from gistmill.errors import Drop, print_debug_traceback
from gistmill.index import CrawlRecord
from gistmill.index.documents import build_document, hash_entry_text
from gistmill.index.serialization import deserialize_entry
from gistmill.ingest.update_policy import (
    CrawlResult,
    classify_error,
    classify_redirect,
    rebuild_result,
)
from gistmill.page import Page, Response
from gistmill.pipeline import ParseResult, Pipeline
from gistmill.pipeline.exclusion import get_exclusion_reason
from gistmill.pipeline.observation import observe_page
from gistmill.processors.limits import MEGABYTE
from gistmill.processors.robots import parse_header_directives
from gistmill.site_profile import Template
from gistmill.urls import normalize_url, strip_secrets

#: The memory that a worker may allocate beyond its interpreter and loaded models.
MAX_PAGE_MEMORY = 860 * MEGABYTE
OUT_OF_MEMORY = CrawlResult(
    "failed", f"processing needs over {MAX_PAGE_MEMORY // MEGABYTE} MB of memory", limit="memory"
)


class ProfilePlan(NamedTuple):
    templates: Sequence[Template] = ()
    #: Whether to observe the page if it matches no template, and if it matches one.
    observes_unmatched: bool = False
    observes_matched: bool = False


class StoredPage(NamedTuple):
    """The entries of an unchanged page, which need only new summaries."""

    serialized_entries: Sequence[bytes]
    record: CrawlRecord


type Task = Response | StoredPage


def process_task(task: Task, plan: ProfilePlan, config: Config, pipeline: Pipeline) -> CrawlResult:
    """Parse and summarize a page. Any error becomes its result."""
    outlinks = None
    try:
        if not isinstance(task, Response):
            return _resummarize_page(task, plan, pipeline)
        parsed = pipeline.parse_stage.parse(task)
        outlinks = _normalize_links(parsed.outlinks)
        result = _build_result(parsed, task, plan, config, pipeline)
    except Drop as drop:
        result = CrawlResult("skipped", str(drop), "excluded")
    except MemoryError:
        result = OUT_OF_MEMORY
    except Exception as error:
        if (result := classify_error(error)).outcome == "failed":
            print_debug_traceback(error)
    return replace(result, outlinks=outlinks)


def classify_exclusion(
    config: Config, response: Response, page: Page | None = None
) -> CrawlResult | None:
    """Return a removal if the site or the config forbids an entry for `response`."""
    if not (reason := get_exclusion_reason(config, response, page)):
        return None
    is_stored = config.get_rule(response.url).store
    return CrawlResult("skipped", reason, "excluded" if is_stored else "configured")


def recover_outlinks(result: CrawlResult, response: Response) -> CrawlResult:
    """Return `result` with the outlinks of an HTML page whose parsing failed."""
    if result.outlinks is not None or not response.followed or "html" not in response.media_type:
        return result
    from gistmill.processors.html.links import scan_links

    if "nofollow" in parse_header_directives(response.headers):
        return result
    return replace(result, outlinks=_normalize_links(scan_links(response)) or None)


def _build_result(
    parsed: ParseResult, response: Response, plan: ProfilePlan, config: Config, pipeline: Pipeline
) -> CrawlResult:
    if target := parsed.redirect_url:
        return classify_redirect(normalize_url(target) or target, is_permanent=True)
    if exclusion := classify_exclusion(config, response, parsed.page):
        return exclusion
    entries = [
        _apply_privacy(entry, response) for entry in pipeline.build_entries(parsed, plan.templates)
    ]
    page = entries[0].page
    is_observed = plan.observes_matched if page.template_id else plan.observes_unmatched
    return CrawlResult(
        "indexed",
        page.empty_because,
        documents=tuple(map(build_document, entries)),
        text_hash=hash_entry_text(entries),
        link_texts=tuple((normalize_url(url) or url, text) for url, text in page.link_texts),
        observation=observe_page(parsed, page) if is_observed and page.blocks else None,
    )


def _resummarize_page(stored: StoredPage, plan: ProfilePlan, pipeline: Pipeline) -> CrawlResult:
    pipeline.summarize_stage.add_templates(plan.templates)
    old_entries = map(deserialize_entry, stored.serialized_entries)
    entries = list(map(pipeline.summarize_stage.rebuild_entry, old_entries))
    documents = tuple(map(build_document, entries))
    return rebuild_result(stored.record, documents, entries[0].page.empty_because)


def _normalize_links(links: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(normalize_url, links))))


def _apply_privacy(entry: Entry, response: Response) -> Entry:
    page = replace(entry.page, canonical=strip_secrets(entry.page.canonical))
    return replace(entry, page=page, private=response.private)
