"""The crawl state of a URL, and an update to it."""

from collections.abc import Sequence
from compression import zstd
from typing import Literal

from msgspec import DecodeError, Struct, msgpack

from gistmill.index.documents import IndexDocument
from gistmill.index.serialization import compress
from gistmill.page import OK_STATUSES

#: "pending" marks a URL that a run discovered but did not fetch within its limits.
Outcome = Literal["indexed", "unchanged", "removed", "skipped", "failed", "pending"]
SourceType = Literal["http", "directory", "warc", "import", "addon"]
#: Why an entry is removed: its page is "missing", the site or a plugin "excluded" it, or the
#: config did, which is "configured".
Removal = Literal["", "missing", "excluded", "configured"]


class CrawlRecord(Struct, frozen=True, omit_defaults=True):
    url: str
    outcome: Outcome = "pending"
    reason: str = ""
    #: The name of the limit that it reached.
    limit: str = ""
    status: int = 0
    #: Set if the last result was a removal, whether or not the URL had an entry.
    removal: Removal = ""
    #: Whether the last result, such as a 401, removes the entry if the next run repeats it.
    is_removal_pending: bool = False
    #: Whether the last result was rejected as part of a mass change.
    was_loss_rejected: bool = False
    redirect_url: str = ""
    #: The last run that discovered it.
    run_id: str = ""
    run_number: int = 0
    #: The number of the last run that tried to fetch it. Unlike a time, it never goes backwards.
    checked_run_number: int = 0
    source: SourceType = "import"
    #: A digest of the config file's path, or "" if the source had no config file.
    config_id: str = ""
    #: Its seed, its distance from the seed in links, and one page that links to it.
    seed: str = ""
    depth: int = 0
    referrer: str = ""
    # The remaining fields describe the last successful fetch, and a failure leaves them unchanged.
    is_private: bool = False
    #: Whether its request URL had a secret parameter, which is not stored.
    has_url_secret: bool = False
    etag: str = ""
    last_modified: str = ""
    body_hash: str = ""
    fingerprint: str = ""
    text_hash: str = ""
    #: Stored so that a crawl can continue from an unchanged page.
    outlinks: tuple[str, ...] = ()
    #: The target URL and the text of each link in the page's main content.
    link_texts: tuple[tuple[str, str], ...] = ()

    @property
    def has_entry(self) -> bool:
        return bool(self.text_hash)

    @property
    def error(self) -> str:
        """Why the URL could not be read, or "" if it was read or is pending."""
        is_ok = (self.removal and self.status in OK_STATUSES) or self.outcome in (
            "indexed",
            "unchanged",
            "pending",
        )
        return "" if is_ok else self.reason


class IndexUpdate(Struct, frozen=True):
    record: CrawlRecord
    #: The documents that replace all of the URL's, or None to keep them.
    documents: tuple[IndexDocument, ...] | None = None
    #: Whether it takes effect only when its run is committed.
    is_staged: bool = False


#: Who may see a URL's entry. It is "" if there is none.
Visibility = Literal["", "private", "public"]


class LoggedChange(Struct, frozen=True):
    """A row of the change log: a write that changed a URL's entries."""

    url: str
    time: float
    previous_visibility: Visibility


def get_visibility(documents: Sequence[IndexDocument]) -> Visibility:
    return "" if not documents else "private" if documents[0].stored_fields.is_private else "public"


def serialize_record(record: CrawlRecord) -> bytes:
    return compress(msgpack.encode(record))


def deserialize_record(url: str, serialized: bytes) -> CrawlRecord:
    """Return the record, or if it is damaged, one that makes the next crawl process `url` again."""
    try:
        return _decode_record(zstd.decompress(serialized))
    except zstd.ZstdError, DecodeError:
        return CrawlRecord(url, "indexed", text_hash="damaged")


_decode_record = msgpack.Decoder(CrawlRecord).decode
