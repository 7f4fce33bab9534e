"""From a response to its entries: the parse, classify and summarize stages, and the plugins."""

from gistmill.pipeline.parse import ParseResult
from gistmill.pipeline.pipeline import Pipeline

__all__ = ["ParseResult", "Pipeline"]
