"""The crawl config, as plain data."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from msgspec import Meta

from gistmill.entry import SummarizerSpec
from gistmill.errors import ConfigError
from gistmill.urls import matches_glob

Count = Annotated[int, Meta(ge=1)]
Positive = Annotated[float, Meta(gt=0, le=1e9)]
#: Which pages are loaded in a browser. "auto" selects those that are empty without their scripts.
RenderMode = Literal["never", "auto", "always"]

DEFAULT_INDEX = "gistmill.db"


@dataclass(frozen=True, slots=True)
class Content:
    """Overrides for finding a page's main content."""

    #: CSS selectors that name the main content outright.
    select: tuple[str, ...] = ()
    #: CSS selectors of what to leave out.
    remove: tuple[str, ...] = ()
    #: Field names, each with the CSS or XPath expression that gives its value.
    fields: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Fetch:
    """Limits and credentials. Times are in seconds, and `${NAME}` is an environment variable."""

    max_pages: Count = 500_000
    max_depth: Annotated[int, Meta(ge=0)] = 200
    max_time: Positive | None = None
    #: Requests in flight, in all and to one host.
    concurrency: Count = 32
    per_host: Count = 4
    #: Requests a second to one host. None is 4, or no limit on loopback.
    rate: Positive | None = None
    timeout: Positive = 30
    #: The longest that `Retry-After` or `Crawl-delay` can make a request wait.
    max_wait: Positive = 60
    sitemaps: bool = True
    user_agent: str = ""
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    cookies: Mapping[str, str] = field(default_factory=dict, repr=False)
    auth: str = field(default="", repr=False)
    proxy: str = field(default="", repr=False)
    ca_bundle: str = ""
    render: RenderMode = "never"
    #: The Chromium executable for `render`, by name or path.
    browser: str = ""


@dataclass(frozen=True, slots=True)
class Rule:
    """All the settings for the pages whose URL matches a glob."""

    match: str
    summarizer: SummarizerSpec = field(default_factory=SummarizerSpec)
    content: Content = field(default_factory=Content)
    lang: str = ""
    store: bool = True
    #: A factor on the search scores of its pages.
    boost: Positive = 1
    render: RenderMode = "never"


@dataclass(frozen=True, slots=True)
class Search:
    #: Groups of words or phrases that find each other.
    synonyms: tuple[tuple[str, ...], ...] = ()
    #: A sentence-embedding model, by hub name or directory.
    model: str = ""

    def __post_init__(self) -> None:
        if any(len(group) < 2 for group in self.synonyms):
            raise ConfigError('search.synonyms must be lists of two or more, as in [["a", "b"]]')


@dataclass(frozen=True, slots=True)
class Config:
    start: tuple[str, ...] = ()
    index: str = DEFAULT_INDEX
    frontier: str = field(default="", repr=False)
    base_url: str = ""
    allow: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    #: The language of every page. By default each page's own.
    lang: str = ""
    #: Worker processes. None is one for each core, and 0 works in the crawl's own process.
    workers: Annotated[int, Meta(ge=0)] | None = None
    #: Seconds that a worker may spend on one page.
    page_timeout: Positive = 60
    plugins: tuple[str, ...] = ()
    #: Each plugin's options, by its name.
    plugin: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    summarizer: SummarizerSpec = field(default_factory=SummarizerSpec)
    fetch: Fetch = field(default_factory=Fetch)
    content: Content = field(default_factory=Content)
    search: Search = field(default_factory=Search)
    rule: tuple[Rule, ...] = ()
    scrapy: Mapping[str, Any] = field(default_factory=dict, repr=False)
    #: The file that it was read from, if any.
    file: str = field(default="", metadata={"hidden": True})
    #: The URLs whose origins receive the credentials: the file's start URLs, or else the command's.
    credential_urls: tuple[str, ...] = field(default=(), repr=False, metadata={"hidden": True})
    #: The URLs of the start directories. A path glob is also matched relative to them.
    root_urls: tuple[str, ...] = field(default=(), metadata={"hidden": True})

    @property
    def rules(self) -> tuple[Rule, ...]:
        """The configured rules, followed by a default rule that matches every URL."""
        return (
            *self.rule,
            Rule("*", self.summarizer, self.content, self.lang, render=self.fetch.render),
        )

    def get_rule(self, url: str) -> Rule:
        matches = (rule for rule in self.rule if matches_glob(url, rule.match, self.root_urls))
        return next(matches, None) or self.rules[-1]
