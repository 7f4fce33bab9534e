"""A response, and the page that a processor extracts from it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from bs4 import BeautifulSoup

BlockKind = Literal["heading", "paragraph", "item", "row", "code", "quote", "caption"]

#: The status codes of a response whose body is the page.
OK_STATUSES = (200, 203)
#: The heading level of a term that the text after it defines: a glossary word or a signature.
TERM_LEVEL = 7
#: The `empty_because` of a page that is empty until its scripts run.
RENDERED_BY_SCRIPT = 'the page is rendered by JavaScript; set render = "auto" under [fetch]'


@dataclass(frozen=True, slots=True)
class ItemValues:
    """What a Scrapy item says about its page. A non-empty value replaces the page's own."""

    #: Whether the response's body is the item's text, all of which is main content.
    is_body: bool = False
    title: str = ""
    description: str = ""
    lang: str = ""
    fields: Mapping[str, Any] = field(default_factory=dict)

    def apply(self, page: Page) -> Page:
        return replace(
            page,
            title=self.title or page.title,
            description=self.description or page.description,
            lang=self.lang or page.lang,
            fields={**page.fields, **self.fields},
        )


@dataclass(frozen=True, slots=True)
class Response:
    """The body and headers at a URL, from any source. Header names are lower case."""

    url: str
    body: bytes = b""
    headers: Mapping[str, str] = field(default_factory=dict)
    status: int = 200
    #: Whether it was fetched with credentials.
    private: bool = False
    #: Whether a crawl will follow its links. If not, a processor need not find them.
    followed: bool = False
    item: ItemValues | None = None

    @property
    def media_type(self) -> str:
        return self.headers.get("content-type", "").partition(";")[0].strip().lower()

    @staticmethod
    def join_headers(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
        """Return headers by name. X-Robots-Tag and Set-Cookie keep a line per value."""
        headers: dict[str, str] = {}
        for name, value in pairs:
            name = name.lower()
            earlier = headers.get(name) if name in ("x-robots-tag", "set-cookie") else None
            headers[name] = f"{earlier}\n{value}" if earlier else value
        return headers

    def text(self) -> str:
        """Decode the body as a browser would."""
        from w3lib.encoding import html_to_unicode

        content_type = self.headers.get("content-type", "")
        if self.media_type in ("text/plain", "text/markdown"):  # There, a <meta> tag is only text.
            content_type += "; charset=utf-8"
        return html_to_unicode(content_type, self.body)[1]


@dataclass(frozen=True, slots=True)
class Block:
    """One piece of main content. Only code holds line breaks."""

    text: str
    kind: BlockKind = "paragraph"
    #: The URL fragment of the section that holds this block, without its "#".
    anchor: str = ""
    #: For a heading, 1 to 6 or TERM_LEVEL.
    level: int = 0


@dataclass(frozen=True)
class Page:
    """A document's main content and metadata."""

    url: str
    blocks: tuple[Block, ...] = ()
    title: str = ""
    #: A BCP 47 tag. A processor gives the declared one, and the pipeline checks it.
    lang: str = ""
    description: str = ""
    canonical: str = ""
    #: ISO 8601 dates.
    published: str = ""
    modified: str = ""
    media_type: str = ""
    #: Searchable extras, as JSON values, from `[content.fields]` and from plugins.
    fields: Mapping[str, Any] = field(default_factory=dict)
    #: Its index among the pages that a plugin split one response into.
    part: int = 0
    #: Why there are no blocks, where the processor can tell.
    empty_because: str = ""
    #: The absolute URLs that a crawler may follow, each once and without a fragment. Not stored.
    links: tuple[str, ...] = field(default=(), repr=False)
    #: Robots directives in lower case, such as "noindex". Not stored.
    robots: frozenset[str] = frozenset()
    #: The source, if it was HTML. Not stored.
    html: str = field(default="", repr=False)

    #: Visible text that is neither main content nor boilerplate. Only search uses it.
    secondary_texts: tuple[str, ...] = field(default=(), repr=False)
    #: The site template that it matched, and the hashes of the boilerplate that was omitted.
    template_id: str = field(default="", compare=False)
    boilerplate_hashes: tuple[int, ...] = field(default=(), repr=False, compare=False)
    #: The target URL and the text of each link in the main content. Not stored.
    link_texts: tuple[tuple[str, str], ...] = field(default=(), repr=False, compare=False)
    #: The URLs of its translations, from `hreflang` links.
    translations: tuple[str, ...] = field(default=(), repr=False)

    @property
    def text(self) -> str:
        return "\n\n".join([block.text for block in self.blocks])

    @cached_property
    def soup(self) -> BeautifulSoup:
        """The whole source as a Beautiful Soup tree, built on first use."""
        from bs4 import BeautifulSoup

        return BeautifulSoup(self.html, "lxml")
