"""What a plugin can do. A hook takes only the arguments that it needs.

`options` is the plugin's `[plugin.NAME]` table: an instance of its `Options` dataclass if it has
one, and otherwise a dict.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import pluggy

from gistmill.entry import Entry
from gistmill.page import Page
from gistmill.processors.formats import Processor
from gistmill.summarizers import Summarizer

hookspec = pluggy.HookspecMarker("gistmill")
hookimpl = pluggy.HookimplMarker("gistmill")


@hookspec
def processors(options: Any) -> Mapping[str, Processor] | None:
    """Return processors by media type. They replace built-in ones for the same type."""


@hookspec
def summarizers(options: Any) -> Mapping[str, type[Summarizer]] | None:
    """Return summarizer classes by name."""


@hookspec
def process_page(page: Page, options: Any) -> Page | Sequence[Page] | None:
    """Return an edited page, several pages, or None to leave it. Raise `Drop` to drop it."""


@hookspec
def process_entry(entry: Entry, options: Any) -> Entry | None:
    """Return an edited entry, or None to leave it. Raise `Drop` to drop it."""


@hookspec
def crawl_finished(counts: Mapping[str, int], index: str, options: Any) -> None:
    """Run once, in the crawl's own process, after the last entry is written to `index`."""
