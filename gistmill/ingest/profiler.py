"""Learn each site's profile during a run, from a sample of the pages that it processes.

A sampled page is indexed immediately, and its response is saved in a sidecar directory. If its
sample yields a new template, it is processed again at the end of the run. The saved responses
survive a kill.
"""

import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import replace
from dataclasses import dataclass, field
from pathlib import Path

from msgspec import DecodeError, msgpack

from gistmill.errors import GistmillError
from gistmill.index import CrawlStore
from gistmill.index.documents import compute_digest
from gistmill.index.profiles import extend_profile, load_profile
from gistmill.ingest.lock import get_sidecar_path
from gistmill.ingest.processing import ProfilePlan
from gistmill.page import Response
from gistmill.site_profile import Observation, Template
from gistmill.site_profile.learning import learn_templates

SAMPLE_SIZE = 48
#: A site's unmatched pages are no longer sampled after this many samples without a new template.
MAX_FAILED_SAMPLES = 3
#: The samples of all sites are limited to this many pages, and a sampled body to this size.
MAX_SAMPLED_PAGES, MAX_SAMPLED_BYTES = 1000, 1 << 20


@dataclass
class _Site:
    templates: Sequence[Template]
    #: The observation of each sampled page, by its file.
    sample: dict[Path, Observation] = field(default_factory=dict)
    #: Whether to sample pages that match a template too, which detects a changed template.
    samples_all: bool = True
    failure_count: int = 0


class SiteProfiler:
    def __init__(self, store: CrawlStore) -> None:
        self._store = store
        self._directory = get_sidecar_path(store, "samples")
        self._sites: dict[str, _Site] = {}
        self._sampled_count = 0
        #: Incremented whenever any site's templates change.
        self.revision = 0
        self._lock = threading.RLock()

    def get_templates(self, site_key: str) -> Sequence[Template]:
        with self._lock:
            return self._get_site(site_key).templates

    def get_plan(self, site_key: str, response: Response) -> ProfilePlan:
        """Return how a worker must process `response`, as of now."""
        with self._lock:
            site = self._get_site(site_key)
            may_sample = (
                len(response.body) <= MAX_SAMPLED_BYTES and site.failure_count < MAX_FAILED_SAMPLES
            )
            return ProfilePlan(site.templates, may_sample, may_sample and site.samples_all)

    def add_observation(
        self, site_key: str, response: Response, observation: Observation, plan: ProfilePlan
    ) -> None:
        with self._lock:
            site = self._get_site(site_key)
            file = self._directory / compute_digest(response.url)
            try:
                self._directory.mkdir(0o700, exist_ok=True)
                file.write_bytes(msgpack.encode((site_key, response)))
            except OSError as error:
                raise GistmillError(f"cannot write {file}: {error.strerror}") from None
            if plan.templates != site.templates:  # The profile has changed meanwhile.
                return
            self._sampled_count += file not in site.sample
            site.sample[file] = observation
            if self._sampled_count > MAX_SAMPLED_PAGES:
                self._learn(max(self._sites, key=lambda key: len(self._sites[key].sample)))
            elif len(site.sample) >= SAMPLE_SIZE:
                self._learn(site_key)

    def iter_outdated_pages(self) -> Iterator[tuple[str, Response]]:
        """Yield the site and the response of each saved page that is in no current sample.

        Its sample has yielded a new template, or else an interrupted run saved it.
        """
        with self._lock:
            sampled = {file for site in self._sites.values() for file in site.sample}
        yield from filter(None, map(_read_sample, sorted(set(self._directory.glob("*")) - sampled)))

    def learn_remaining(self) -> None:
        """Learn from the incomplete samples, at the end of a run."""
        with self._lock:
            for site_key in [key for key, site in self._sites.items() if site.sample]:
                self._learn(site_key)

    def discard_response(self, url: str) -> None:
        """Delete a reprocessed page's saved response, unless it has been sampled again."""
        file = self._directory / compute_digest(url)
        with self._lock:
            if not any(file in site.sample for site in self._sites.values()):
                self._delete_file(file)

    def _delete_file(self, file: Path) -> None:
        with suppress(OSError):
            file.unlink(missing_ok=True)
            self._directory.rmdir()  # It fails unless this was the last file.

    def _get_site(self, site_key: str) -> _Site:
        if site_key not in self._sites:
            self._sites[site_key] = _Site(load_profile(self._store, site_key))
        return self._sites[site_key]

    def _learn(self, site_key: str) -> None:
        site = self._sites[site_key]
        sample, site.sample, site.samples_all = site.sample, {}, False
        self._sampled_count -= len(sample)
        known = load_profile(self._store, site_key)
        new_templates = [
            replace(template, id=compute_digest(f"{site_key} {template.id}")[:12])
            for template in learn_templates([sample[file] for file in sorted(sample)])
            if not any(_is_covered(template, old) for old in known)
        ]
        old_templates, site.templates = (
            site.templates,
            extend_profile(self._store, site_key, new_templates),
        )
        has_changed = site.templates != old_templates
        site.failure_count += not has_changed
        self.revision += has_changed
        for file in () if has_changed else sample:
            self._delete_file(file)


def _is_covered(new: Template, old: Template) -> bool:
    """Return whether `old` already describes the pages that `new` was learned from."""
    return (
        new.media_type == old.media_type
        and new.common_blocks.keys() <= old.recurring_hashes
        and old.has_common_blocks(new.common_blocks.keys())
        and (new.content_path == old.content_path or new.page_count < old.page_count / 2)
        and (new.title_suffix in ("", old.title_suffix))
    )


def _read_sample(file: Path) -> tuple[str, Response] | None:
    try:
        return msgpack.decode(file.read_bytes(), type=tuple[str, Response])
    except OSError, DecodeError:  # Another process has finished with it, or a kill truncated it.
        file.unlink(missing_ok=True)
        return None
