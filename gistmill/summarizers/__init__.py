"""One summarizer per algorithm, and the function that turns a ranking into a summary."""

from gistmill.analysis.document import Document, Sentence
from gistmill.analysis.idf import iter_idf_lines
from gistmill.summarizers.base import Edges, Ranking, Reason, Summarizer, Table, Terms
from gistmill.summarizers.registry import SUMMARIZERS, create_summarizer
from gistmill.summarizers.summary import Summary, summarize

__all__ = [
    "SUMMARIZERS",
    "Document",
    "Edges",
    "Ranking",
    "Reason",
    "Sentence",
    "Summarizer",
    "Summary",
    "Table",
    "Terms",
    "create_summarizer",
    "iter_idf_lines",
    "summarize",
]
