"""Crawl a site into a search index, with a summary beside every entry."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.2.0"
#: For gistmill's own processes. A page makes many objects and few cycles, so frequent garbage
#: collections would find nothing.
GC_THRESHOLD = 50_000

if TYPE_CHECKING:
    from gistmill.api import process as process
    from gistmill.api import summarize as summarize
    from gistmill.config import Content as Content
    from gistmill.crawler.addon import Addon as Addon
    from gistmill.crawler.addon import entry_for as entry_for
    from gistmill.crawler.crawl_process import crawl as crawl
    from gistmill.entry import Budget as Budget
    from gistmill.entry import Entry as Entry
    from gistmill.errors import ConfigError as ConfigError
    from gistmill.errors import CrawlError as CrawlError
    from gistmill.errors import Drop as Drop
    from gistmill.errors import GistmillError as GistmillError
    from gistmill.errors import Unreadable as Unreadable
    from gistmill.page import Block as Block
    from gistmill.page import Page as Page
    from gistmill.page import Response as Response
    from gistmill.pipeline.hooks import hookimpl as hookimpl
    from gistmill.search import open_index as open_index
    from gistmill.summarizers import Document as Document
    from gistmill.summarizers import Edges as Edges
    from gistmill.summarizers import Ranking as Ranking
    from gistmill.summarizers import Summarizer as Summarizer
    from gistmill.summarizers import Table as Table
    from gistmill.summarizers import Terms as Terms

# Each name is imported on first use, so that searching loads neither Scrapy nor numpy.
_MODULES_BY_NAME = {
    "Addon": "crawler.addon",
    "Block": "page",
    "Budget": "entry",
    "ConfigError": "errors",
    "Content": "config",
    "CrawlError": "errors",
    "Document": "summarizers",
    "Drop": "errors",
    "Edges": "summarizers",
    "Entry": "entry",
    "GistmillError": "errors",
    "Page": "page",
    "Ranking": "summarizers",
    "Response": "page",
    "Summarizer": "summarizers",
    "Table": "summarizers",
    "Terms": "summarizers",
    "Unreadable": "errors",
    "crawl": "crawler.crawl_process",
    "entry_for": "crawler.addon",
    "hookimpl": "pipeline.hooks",
    "open_index": "search",
    "process": "api",
    "summarize": "api",
}
__all__ = list(_MODULES_BY_NAME)


def __getattr__(name: str) -> Any:
    if name not in _MODULES_BY_NAME:
        raise AttributeError(f"module 'gistmill' has no attribute {name!r}")
    return getattr(import_module(f"gistmill.{_MODULES_BY_NAME[name]}"), name)
