"""Score summarizers with ROUGE, and compare them with the lead baseline."""

from gistmill.evaluation.bootstrap import Interval
from gistmill.evaluation.comparison import (
    BASELINE,
    DocumentScores,
    MeanScores,
    compute_mean_scores,
    list_summarizer_specs,
    score_documents,
)
from gistmill.evaluation.examples import (
    Example,
    SkippedExample,
    iter_directory_examples,
    iter_file_examples,
    iter_index_examples,
)
from gistmill.evaluation.measures import MEASURES, Rouge, compute_rouge

__all__ = [
    "BASELINE",
    "MEASURES",
    "DocumentScores",
    "Example",
    "Interval",
    "MeanScores",
    "Rouge",
    "SkippedExample",
    "compute_mean_scores",
    "compute_rouge",
    "iter_directory_examples",
    "iter_file_examples",
    "iter_index_examples",
    "list_summarizer_specs",
    "score_documents",
]
