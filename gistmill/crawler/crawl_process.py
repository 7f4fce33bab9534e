"""Run a crawl in a child process, since Scrapy's reactor starts only once, in a main thread."""

import os
from dataclasses import dataclass
from typing import Any

from gistmill.child_process import ChildProcess, ParentConnection
from gistmill.config import load_crawl_config
from gistmill.errors import ConfigError, CrawlError, GistmillError, print_debug_traceback


@dataclass(frozen=True, slots=True)
class CrawlCounts:
    """The number of URLs with each outcome."""

    indexed: int
    unchanged: int
    removed: int
    skipped: int
    failed: int


def crawl(
    *sources: str | os.PathLike[str],
    config: str | os.PathLike[str] | None = None,
    index: str | os.PathLike[str] | None = None,
    summarizer: str | None = None,
    max_chars: int | None = None,
    max_words: int | None = None,
    max_sentences: int | None = None,
    max_ratio: float | None = None,
    lang: str | None = None,
    max_pages: int | None = None,
    workers: int | None = None,
    base_url: str | None = None,
    allow_mass_change: bool = False,
) -> CrawlCounts:
    """Do what `gistmill crawl` does with these flags, and block until it has finished.

    Raises ConfigError for an invalid setting, and CrawlError, whose `result` has the counts, for a
    run that finished with errors.
    """
    settings = load_crawl_config(
        [os.fspath(source) for source in sources],
        config,
        index=index and os.fspath(index),
        summarizer=summarizer,
        max_chars=max_chars,
        max_words=max_words,
        max_sentences=max_sentences,
        max_ratio=max_ratio,
        lang=lang,
        max_pages=max_pages,
        workers=workers,
        base_url=base_url,
    )
    child = ChildProcess(__name__)
    try:
        reply: Any = child.call((settings, allow_mass_change))
    except ChildProcessError as error:
        raise GistmillError(f"the crawl's process failed ({error})") from None
    finally:
        child.stop()
    if isinstance(reply, tuple):
        counts, errors = CrawlCounts(**reply[0]), reply[1]
        if errors:
            raise CrawlError("; ".join(errors), counts)
        return counts
    raise reply


def main() -> None:
    from gistmill.crawler.crawl import run_crawl

    parent = ParentConnection()
    config, allow_mass_change = parent.receive()
    try:
        report = run_crawl(config, allow_mass_change=allow_mass_change)
        parent.send((report.total.by_outcome, report.errors))
    except GistmillError as error:
        print_debug_traceback(error)
        parent.send((ConfigError if isinstance(error, ConfigError) else GistmillError)(str(error)))
    parent.receive()  # Wait for the parent to stop this process.


if __name__ == "__main__":
    main()
