"""Small documents for the summarizers' tests."""

import numpy as np

from gistmill.analysis.matrix import Matrix
from gistmill.entry import Budget, SummarizerSpec
from gistmill.page import Block, Page
from gistmill.summarizers import SUMMARIZERS, Document, create_summarizer, summarize

FLOOD = (
    "Welcome back, everyone. Coffee is served upstairs. Parking costs nothing today."
    " The river flood damaged the mill and the bridge. Engineers say the flood weakened the bridge."
    " The mill closed after the river rose."
    " Repairs to the bridge and the mill start once the flood recedes."
)


def build_document(*blocks, lang="en", **metadata):
    """Each block is a Block, or the text of a paragraph."""
    user_input = tuple(Block(block) if isinstance(block, str) else block for block in blocks)
    return Document(Page("https://example.org/", user_input, lang=lang, **metadata))


def build_summarizer(name, **options):
    return create_summarizer(SummarizerSpec(name, options), SUMMARIZERS)


def summarize_text(text, name="learned", budget=Budget(), **options):  # noqa: B008
    page = build_document(text) if isinstance(text, str) else text
    return summarize(page, build_summarizer(name, **options), budget)


def to_dense(matrix):
    cells = np.zeros(matrix.shape)
    cells[matrix.rows, matrix.columns] = matrix.values
    return cells


def build_matrix(*rows):
    cells = np.array(rows, float)
    return Matrix(*np.nonzero(cells), cells[cells != 0], cells.shape)
