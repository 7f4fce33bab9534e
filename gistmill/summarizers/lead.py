"""The first sentences of the page: the baseline that every other summarizer is measured against."""

from dataclasses import dataclass

import numpy as np

from gistmill.analysis.document import Document
from gistmill.entry import Budget
from gistmill.summarizers.base import Ranking, Summarizer


@dataclass(frozen=True)
class Lead(Summarizer):
    def select_candidates(self, document: Document, budget: Budget) -> Document:
        return document.get_lead(3 * document.estimate_sentence_count(budget))

    def rank(self, document: Document, budget: Budget) -> Ranking:
        return Ranking(
            1 / np.arange(1.0, len(document.sentences) + 1),
            describe_score=lambda index: "comes early in the page",
        )
