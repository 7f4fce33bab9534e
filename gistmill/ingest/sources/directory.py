"""A directory, or one file, as a source."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from copy import replace
from functools import cached_property, partial
from pathlib import Path
from urllib.parse import quote, urlsplit
from urllib.request import url2pathname

from gistmill.errors import GistmillError
from gistmill.index import CrawlRecord
from gistmill.ingest.crawl_run import SeedScope
from gistmill.ingest.robots_txt import DISALLOWED_REASON, PRODUCT_TOKEN, parse_robots_txt
from gistmill.ingest.sources.files import guess_media_type, iter_files, read_file_response
from gistmill.ingest.sources.local_source import LocalSourceReader
from gistmill.ingest.update_policy import CrawlResult, hash_body
from gistmill.page import Response
from gistmill.pipeline.parse import ParseStage
from gistmill.site_profile import hash_text
from gistmill.urls import get_root_url

#: The characters that a URL's path may contain unescaped, so that an HTTP crawl gets the same URLs.
_SAFE_CHARACTERS = "/!$&'()*+,;=:@"
#: Files of a built site that are not pages.
_ERROR_PAGES = ("404.html", "404.htm")
_INDEX_PAGE = "index.html"


class DirectorySource:
    def __init__(self, reader: LocalSourceReader, base_url: str, parse_stage: ParseStage) -> None:
        self._reader, self._parse_stage, self._is_published = reader, parse_stage, bool(base_url)
        self._store, self._run = reader.indexer.store, reader.indexer.run
        self._path = Path(reader.seed).resolve()
        self._directory = self._path if self._path.is_dir() else self._path.parent
        self._root_url = get_root_url(self._path, base_url)
        self._listing_errors: list[OSError] = []
        index_path = str(Path(self._store.location).resolve())
        sidecars = tuple(
            index_path + suffix for suffix in ("-", ".lock", ".queue", ".search", ".samples")
        )
        self._files = {
            self._get_url(file): file
            for file in iter_files(self._path, self._listing_errors)
            if str(file) != index_path and not str(file).startswith(sidecars)
        }

    def index_files(self) -> SeedScope:
        """Submit every file, report the deleted ones, and return the seed's scope."""
        records = {
            record.url: replace(record, outlinks=())
            for record in self._store.iter_records()
            if record.source == "directory"
        }
        error = self._find_collision(records)
        if not error:
            if self._listing_errors:  # A file that could not be listed is not known to be deleted.
                first = self._listing_errors[0]
                error = f"cannot list {first.filename}: {first.strerror}"
            else:
                self._report_deleted_files(records)
            self._submit_files(records)
            self._reader.flush()
        if self._path.is_file() and (record := self._store.get_record(self._get_url(self._path))):
            error = error or record.error
        return SeedScope((self._root_url,), error)

    def _get_url(self, file: Path) -> str:
        path = os.fsencode(file.relative_to(self._directory).as_posix())
        if not self._is_published:
            return self._root_url + quote(path)
        url = self._root_url + quote(path, safe=_SAFE_CHARACTERS)
        return url.removesuffix(_INDEX_PAGE) if file.name == _INDEX_PAGE else url

    def _find_collision(self, records: Mapping[str, CrawlRecord]) -> str:
        for url in self._files.keys() & records.keys() if self._is_published else ():
            if records[url].run_id == self._run.id and records[url].seed != self._reader.seed:
                return f"{records[url].seed} is published at the same URL, {url}"
        return ""

    def _submit_files(self, records: Mapping[str, CrawlRecord]) -> None:
        self._reader.indexer.writer.expected_count += len(self._files)
        robots_file = (
            self._files.get(self._root_url + "robots.txt") if self._path.is_dir() else None
        )
        rules = parse_robots_txt(read_file_response(robots_file, "").body if robots_file else b"")
        # Least recently checked first, for a run with a limit. Ties are in hash order, so that
        # the site profile's sample covers the whole directory.
        order = {url: record.checked_run_number for url, record in records.items()}
        for url in sorted(
            self._files, key=lambda url: (order.get(url, -1), hash_text(url[len(self._root_url) :]))
        ):
            file = self._files[url]
            site_url = url if self._is_published else url[len(self._root_url) - 1 :]
            if self._path.is_dir() and (file == robots_file or file.name in _ERROR_PAGES):
                self._reader.submit_result(
                    url, CrawlResult("skipped", "it is not a page", "configured")
                )
            elif robots_file and not rules.can_fetch(site_url, PRODUCT_TOKEN):
                self._reader.submit_result(
                    url, CrawlResult("skipped", DISALLOWED_REASON, "excluded")
                )
            else:
                self._reader.submit(url, partial(self._load_file, file, url))

    def _load_file(self, file: Path, url: str) -> Response:
        # Reject an unsupported type before reading the file.
        headers = {"content-type": guess_media_type(file)}
        self._parse_stage.resolve_media_type(Response(url, headers=headers))
        return read_file_response(file, url)

    def _report_deleted_files(self, records: Mapping[str, CrawlRecord]) -> None:
        entries_by_seed = defaultdict(list)
        for record in records.values():
            if record.has_entry:
                entries_by_seed[record.seed].append(record)
        for seed, entries in entries_by_seed.items():
            is_own = seed == self._reader.seed or self._is_predecessor(seed, entries)
            for record in entries:
                if record.url not in self._files and (is_own or self._is_deleted_below(record.url)):
                    target = next(self._iter_new_urls(record.url, records), "")
                    reason = f"the file is now at {target}" if target else "the file is gone"
                    result = CrawlResult("skipped", reason, "missing", redirect_url=target)
                    self._reader.submit_result(record.url, result)

    def _is_predecessor(self, seed: str, entries: Sequence[CrawlRecord]) -> bool:
        """Return whether `seed` is an earlier path of this directory, judging by its entries."""
        if seed in self._run.seeds or not self._path.is_dir():
            return False
        match_count = sum(record.url in self._files for record in entries)
        if Path(seed).exists():
            return self._is_published and 2 * match_count >= len(entries)
        if 2 * match_count < len(entries):
            match_count = sum(record.body_hash in self._body_hashes for record in entries)
        return 2 * match_count >= len(entries)

    @cached_property
    def _body_hashes(self) -> set[str]:
        hashes = set()
        for url, file in self._files.items():
            with suppress(GistmillError):
                hashes.add(hash_body(self._load_file(file, url)))
        return hashes

    def _is_deleted_below(self, url: str) -> bool:
        """Return whether `url` names a file below this directory that no longer exists."""
        is_below = not self._is_published and self._path.is_dir() and url.startswith(self._root_url)
        return is_below and not Path(url2pathname(urlsplit(url).path)).exists()

    def _iter_new_urls(self, old_url: str, records: Mapping[str, CrawlRecord]) -> Iterator[str]:
        """Yield the unindexed files whose relative path ends `old_url`, longest path first."""
        segments = old_url.split("/")
        for start in range(3, len(segments)):
            url = self._root_url + "/".join(segments[start:])
            for spelling in (url, url.removesuffix(_INDEX_PAGE), url + _INDEX_PAGE):
                if spelling in self._files and not (
                    spelling in records and records[spelling].has_entry
                ):
                    yield spelling
