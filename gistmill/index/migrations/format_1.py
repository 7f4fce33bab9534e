"""Convert the values of index format 1, which both stores share."""

import json
import time
import zlib
from pathlib import PurePosixPath, PureWindowsPath
from typing import Any

import msgspec

from gistmill.entry import Entry
from gistmill.index.records import CrawlRecord, SourceType
from gistmill.urls import is_http_url

_RECORD_KEYS = {"run": "run_id", "start": "seed", "links": "outlinks"}
_RUN_KEYS = {"started": "started_at", "finished": "finished_at"}


def convert_entry(packed: bytes) -> Entry | None:
    """Return the entry, or None if it is damaged."""
    try:
        return msgspec.json.decode(zlib.decompress(packed), type=Entry)
    except zlib.error, msgspec.DecodeError:
        return None


def convert_record(url: str, serialized: str, *, is_private: bool) -> CrawlRecord:
    try:
        old = json.loads(serialized)
        values = {_RECORD_KEYS.get(key, key): value for key, value in old.items()}
        values["source"] = _infer_source(old["start"])
        values["removal"] = "excluded" if old["withheld"] else ""
        values["is_removal_pending"] = old["status"] in (401, 403)
        return msgspec.convert(values | {"is_private": is_private}, CrawlRecord)
    except ValueError, KeyError:
        return CrawlRecord(url, "indexed", text_hash="damaged")


def convert_metadata(notes: dict[str, str]) -> dict[str, str]:
    metadata = {"id": notes.get("id", ""), "change_log_start": str(time.time())}
    if "run" in notes:
        run: dict[str, Any] = {_RUN_KEYS.get(k, k): v for k, v in json.loads(notes["run"]).items()}
        run["seeds"] = {
            seed: {"prefixes": scope["roots"], "error": scope["problem"]}
            for seed, scope in run.pop("starts").items()
        }
        metadata["run"] = json.dumps(run)
    return metadata


def _infer_source(seed: str) -> SourceType:
    if is_http_url(seed):
        return "http"
    if not (PurePosixPath(seed).is_absolute() or PureWindowsPath(seed).is_absolute()):
        return "addon" if seed else "import"
    return "warc" if seed.lower().removesuffix(".gz").endswith(".warc") else "directory"
