"""The lock that allows one crawl of an index at a time. Searching needs no lock."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from platformdirs import user_cache_path

from gistmill.errors import GistmillError
from gistmill.index import CrawlStore
from gistmill.index.documents import compute_digest
from gistmill.index.factory import is_remote_index


@contextmanager
def lock_index(store: CrawlStore) -> Iterator[None]:
    """Hold the index's lock, which the operating system releases if the process dies."""
    lock = FileLock(get_sidecar_path(store, "lock"), blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise GistmillError(
            f"{store.location} is busy: another gistmill is writing to it"
        ) from None
    except OSError as error:
        raise GistmillError(f"cannot lock {store.location}: {error.strerror}") from None
    try:
        yield
    finally:
        lock.release()


def get_sidecar_path(store: CrawlStore, kind: str) -> Path:
    """Return the path of a local working file for the index."""
    if is_remote_index(store.location):
        return (
            user_cache_path("gistmill", ensure_exists=True)
            / f"{compute_digest(store.location)}.{kind}"
        )
    return Path(f"{Path(store.location).resolve()}.{kind}")
