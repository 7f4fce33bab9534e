"""A fingerprint is a digest of every input to an entry other than the response.

It has two parts: the inputs to the stored page, and those to its summary alone.
"""

from collections.abc import Iterable, Sequence
from functools import cache
from hashlib import sha256
from pathlib import Path

import gistmill
from gistmill.config import Config, Rule
from gistmill.pipeline.plugins import Plugin

#: The packages whose data files are weights, rules and word lists.
MODEL_PACKAGES = ("analysis", "locales", "processors", "summarizers")
MODEL_SUFFIXES = (".npz", ".toml", ".txt")
#: Embedding files reach gigabytes. A larger file is identified by its size and this prefix.
MAX_HASHED_BYTES = 8 << 20


def compute_fingerprint(
    config: Config, rule: Rule, plugins: Sequence[Plugin], option_paths: Iterable[Path]
) -> str:
    fetch = config.fetch
    summary_inputs = (
        rule.summarizer,
        [_hash_file(path) for path in option_paths if path.is_file()],
    )
    page_inputs = (
        gistmill.__version__,
        _hash_bundled_files(),
        (rule.content, rule.lang, rule.store, rule.render),
        [plugin.fingerprint for plugin in plugins],
        (fetch.user_agent, fetch.headers, sorted(fetch.cookies), bool(fetch.auth)),
        # An entry hook may read the page's HTML, which is not stored.
        summary_inputs if any(plugin.has_hook("process_entry") for plugin in plugins) else None,
    )
    parts = (
        sha256(repr(inputs).encode()).hexdigest()[:12] for inputs in (page_inputs, summary_inputs)
    )
    return " ".join(parts)


def get_page_fingerprint(fingerprint: str) -> str:
    return fingerprint.partition(" ")[0]


@cache
def _hash_bundled_files() -> list[tuple[int, bytes]]:
    root = Path(gistmill.__file__).parent
    paths = sorted(path for package in MODEL_PACKAGES for path in (root / package).rglob("*.*"))
    return [_hash_file(path) for path in paths if path.suffix in MODEL_SUFFIXES]


def _hash_file(path: Path) -> tuple[int, bytes]:
    with path.open("rb") as stream:
        return path.stat().st_size, sha256(stream.read(MAX_HASHED_BYTES)).digest()
