"""An open index, as users see it."""

from collections.abc import Callable, Iterator
from os import PathLike, fspath
from typing import TYPE_CHECKING, Self

from gistmill.config.model import DEFAULT_INDEX
from gistmill.entry import Entry
from gistmill.index.documents import StoredFields
from gistmill.index.factory import open_store
from gistmill.index.search_index import DamagedSearchIndexError
from gistmill.index.store import CrawlStore
from gistmill.search.hits import Hits
from gistmill.search.searcher import Searcher
from gistmill.urls import get_index_page_alias

if TYPE_CHECKING:
    from gistmill.search.semantic import SemanticIndex

#: More than any index on one machine holds, and less than SQLite can count.
MAX_HITS = 10**9


class Index:
    def __init__(self, store: CrawlStore) -> None:
        self.store = store
        self._semantic_index: SemanticIndex | None = None

    def search(
        self,
        query: str,
        limit: int = 10,
        offset: int = 0,
        *,
        public: bool = False,
        prefer_lang: str | None = None,
    ) -> Hits:
        """Return the best hits. Of a page's translations, the one in `prefer_lang` is preferred.

        If `public` is true, private entries are excluded.
        """

        def search_index(*, rebuild: bool) -> Hits:
            index = self.store.open_search_index(rebuild=rebuild)
            searcher = Searcher(
                self.store,
                index,
                self._get_semantic_index(),
                is_public=public,
                prefer_lang=prefer_lang or "",
            )
            return searcher.search(query, min(limit, MAX_HITS), min(offset, MAX_HITS))

        try:
            return search_index(rebuild=False)
        except DamagedSearchIndexError:
            return search_index(rebuild=True)

    def get(self, url: str) -> Entry | None:
        """Return the entry at `url`, or its first part if a plugin split the page."""
        return next(iter(self.parts(url)), None)

    def parts(self, url: str) -> list[Entry]:
        return self.store.load_entries(url) or self.store.load_entries(get_index_page_alias(url))

    def iter_stored_fields(self, *, public: bool = False) -> Iterator[StoredFields]:
        """Yield each entry's stored fields, sorted by URL, with duplicates collapsed."""
        return filter(self._build_filter(public), self.store.iter_stored_fields())

    def entries(self, *, duplicates: bool = False, public: bool = False) -> Iterator[Entry]:
        """Yield the entries sorted by URL. Duplicates are collapsed unless `duplicates` is true."""
        is_shown = self._build_filter(public, keeps_duplicates=duplicates)
        for fields, serialized in self.store.iter_entries():
            if is_shown(fields) and (entry := self.store.decode_entry(fields.url, serialized)):
                yield entry

    def close(self) -> None:
        self.store.close()

    def _build_filter(
        self, is_public: bool, *, keeps_duplicates: bool = False
    ) -> Callable[[StoredFields], bool]:
        preferred = (
            {} if keeps_duplicates else self.store.find_preferred_duplicates(is_public=is_public)
        )
        return lambda fields: (
            not (is_public and fields.is_private)
            and preferred.get(fields.digest, fields.preference) == fields.preference
        )

    def _get_semantic_index(self) -> SemanticIndex | None:
        if not ((table := self.store.vectors) and (info := table.get_info()).model):
            return None
        if not (self._semantic_index and self._semantic_index.info == info):
            from gistmill.search.semantic import SemanticIndex

            self._semantic_index = SemanticIndex(table, info)
        return self._semantic_index

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def open_index(location: str | PathLike[str] = DEFAULT_INDEX) -> Index:
    """Open an index file, or an opensearch+https:// address. Raises GistmillError if it cannot."""
    return Index(open_store(fspath(location)))
