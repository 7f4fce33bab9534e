"""Entries made to order, for tests of what is done with them."""

from gistmill.entry import Entry, SummarizerSpec
from gistmill.index.bulk_write import write_entries
from gistmill.page import Block, Page

SITE = "https://example.org/"


def build_entry(
    path, *blocks, title="", lang="en", summary=None, fields=None, private=False, **page
):
    blocks = tuple(Block(block) if isinstance(block, str) else block for block in blocks)
    url = path if "://" in path else SITE + path
    page = Page(
        url, blocks, title, lang, fields=fields or {}, **{"media_type": "text/html", **page}
    )
    reason = None if summary else "not summarized"
    return Entry(
        page, title, "", summary, reason, (), page.fields, SummarizerSpec("lead"), (), private
    )


def add_entries(index, *entries):
    write_entries(index.store, [[entry] for entry in entries])


def get_hit_paths(hits):
    return [hit.url.removeprefix(SITE) for hit in hits]
