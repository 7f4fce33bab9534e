"""Search: `open_index`, the query parser, rescoring and snippets."""

from gistmill.search.hits import Hit, Hits
from gistmill.search.reader import Index, open_index

__all__ = ["Hit", "Hits", "Index", "open_index"]
