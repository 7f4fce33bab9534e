"""The rows of an export, and their import into an index."""

from collections.abc import Iterable, Iterator, Mapping
from copy import replace
from dataclasses import asdict, dataclass, field
from typing import Any
from urllib.parse import urlsplit

from gistmill.config import override_summarizer
from gistmill.entry import DEFAULT_BUDGET, Budget, Entry, SummarizerSpec
from gistmill.index import CrawlRecord, CrawlStore
from gistmill.index.bulk_write import write_entries
from gistmill.locales import language_of
from gistmill.page import Block, Page
from gistmill.urls import is_http_url, normalize_document_url, split_secrets

#: An entry hook can change these, in which case the page's own values are exported too.
_EDITABLE_FIELDS = ("title", "description", "fields")
_PAGE_ONLY_FIELDS = (
    "empty_because",
    "secondary_texts",
    "translations",
    "template_id",
    "boilerplate_hashes",
)


def export_entry(entry: Entry) -> dict[str, Any]:
    """Return the whole entry, in the form that `ExportedEntry` reads."""
    page = entry.page
    page_values = {
        **{name: getattr(page, name) for name in _PAGE_ONLY_FIELDS if getattr(page, name)},
        **{n: getattr(page, n) for n in _EDITABLE_FIELDS if getattr(page, n) != getattr(entry, n)},
    }
    return entry.as_dict() | {
        "blocks": page.blocks,
        "budget": {k: v for k, v in asdict(entry.choice.budget).items() if v or k != "max_ratio"},
        "plugins": entry.plugins,
        "private": entry.private,
        **({"options": entry.choice.options} if entry.choice.options else {}),
        **({"page": page_values} if page_values else {}),
    }


@dataclass(frozen=True, slots=True)
class _ExportedPage:
    title: str | None = None
    description: str | None = None
    fields: Mapping[str, Any] | None = None
    empty_because: str = ""
    secondary_texts: tuple[str, ...] = ()
    translations: tuple[str, ...] = ()
    template_id: str = ""
    boilerplate_hashes: tuple[int, ...] = ()


@dataclass(frozen=True, slots=True)
class ExportedEntry:
    """A line of an export. Only `url` is required, and `text` is used if `blocks` is missing."""

    url: str
    part: int = 0
    title: str = ""
    lang: str = ""
    summary: str | None = None
    summarizer: str = "learned"
    options: Mapping[str, Any] = field(default_factory=dict)
    reason: str | None = None
    description: str = ""
    keywords: tuple[str, ...] = ()
    canonical: str = ""
    published: str = ""
    modified: str = ""
    media_type: str = ""
    fields: Mapping[str, Any] = field(default_factory=dict)
    text: str = ""
    blocks: tuple[Block, ...] = ()
    budget: Budget = DEFAULT_BUDGET
    plugins: tuple[str, ...] = ()
    private: bool = False
    page: _ExportedPage = field(default_factory=_ExportedPage)

    def __post_init__(self) -> None:
        if not (urlsplit(self.url).scheme and self._normalize_url()):
            raise ValueError(f"url is {self.url.partition('?')[0]!r}; expected an absolute URL")

    def to_entry(self) -> Entry:
        url, secrets = split_secrets(self._normalize_url())
        blocks = self.blocks or tuple(map(Block, filter(None, self.text.split("\n\n"))))
        page_values = {
            name: getattr(self.page, name) for name in (*_EDITABLE_FIELDS, *_PAGE_ONLY_FIELDS)
        }
        page = Page(
            url,
            blocks,
            lang=self.lang or language_of(" ".join([self.title, *(b.text for b in blocks)])),
            canonical=self.canonical,
            published=self.published,
            modified=self.modified,
            media_type=self.media_type,
            part=self.part,
            **{
                name: getattr(self, name) if value is None else value
                for name, value in page_values.items()
            },
        )
        spec = override_summarizer(SummarizerSpec(budget=self.budget), self.summarizer)
        return Entry(
            page,
            self.title,
            self.description,
            self.summary,
            self.reason,
            self.keywords,
            self.fields,
            replace(spec, options=self.options or spec.options),
            self.plugins,
            self.private or bool(secrets),
        )

    def _normalize_url(self) -> str:
        if not is_http_url(self.url):
            return self.url
        url, fragment = normalize_document_url(self.url), self.url.partition("#")[2]
        # Only an export has blocks, and there a fragment distinguishes the items of one listing.
        return f"{url}#{fragment}" if url and fragment and self.blocks and "#" not in url else url


def import_entries(store: CrawlStore, rows: Iterable[ExportedEntry], errors: list[str]) -> int:
    """Replace the entries at the rows' URLs, and return their count. Collisions go to `errors`."""
    run_number = store.allocate_run_number()

    def build_record(record: CrawlRecord) -> CrawlRecord:
        """Drop the fingerprint, so that the next crawl does not take the entry for its own."""
        return replace(record, fingerprint="", run_number=run_number)

    return write_entries(store, _group_by_url(rows, errors), build_record)


def _group_by_url(rows: Iterable[ExportedEntry], errors: list[str]) -> Iterator[list[Entry]]:
    """Yield each URL's entries, which must be adjacent. Of rows that collide, the first is kept."""
    seen_urls: set[str] = set()
    group: list[Entry] = []
    for number, entry in enumerate(map(ExportedEntry.to_entry, rows), 1):
        if group and entry.url == group[0].url and all(entry.part != e.part for e in group):
            group.append(entry)
        elif entry.url in seen_urls:
            errors.append(f"row {number} was not imported: an earlier row has its URL, {entry.url}")
        else:
            yield from [group] if group else []
            seen_urls.add(entry.url)
            group = [entry]
    yield from [group] if group else []
