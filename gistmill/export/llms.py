"""Format an index as an llms.txt file: a title, a summary, and lists of links under headings."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, filterfalse, groupby
from urllib.parse import quote, unquote

from gistmill.index.documents import StoredFields
from gistmill.urls import get_directory_url, get_origin

_MARKDOWN_SYNTAX = re.compile(r"[\\`\[\]<>]")


def iter_llms_lines(iter_pages: Callable[[], Iterable[StoredFields]]) -> Iterator[str]:
    """`iter_pages` is called once for each pass, so that no list of all pages is kept."""
    root, home = "", None
    for page in iter_pages():
        root = root or get_directory_url(page.url)
        while root.count("/") > 2 and not page.url.startswith(root):
            root = get_directory_url(root[:-1])
        home = min(home or page, page, key=lambda each: len(each.url.removesuffix("index.html")))
    if not home:
        yield "# Empty index"
        return
    has_home = home.url.removesuffix("index.html") == root
    yield f"# {_escape((has_home and home.title) or _get_site_name(root, home.url))}"
    if has_home and home.summary:
        yield f"\n> {_escape(home.summary)}"

    def get_heading(page: StoredFields) -> str:
        directory, slash, _ = page.url.removeprefix(root).partition("?")[0].partition("/")
        return unquote(directory) if slash else ""

    pages = chain(filterfalse(get_heading, iter_pages()), filter(get_heading, iter_pages()))
    for heading, group in groupby(pages, get_heading):
        yield f"\n## {_escape(heading or 'Pages')}\n"
        for page in group:
            link = quote(page.url, safe="%/:?#@!$&'*+,;=~")
            summary = f": {_escape(page.summary)}" if page.summary else ""
            yield f"- [{_escape(page.title or unquote(page.url))}]({link}){summary}"


def _get_site_name(root: str, url: str) -> str:
    return unquote(root.partition("://")[2].strip("/") or get_origin(url).partition("://")[2])


def _escape(text: str) -> str:
    """Return `text` on one line, where it cannot start or end a link, a tag or a code span."""
    return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", " ".join(text.split()))
