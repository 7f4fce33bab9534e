"""Fuse the rankings of several summarizers."""

from dataclasses import dataclass, field
from typing import Annotated

import numpy as np
from msgspec import Meta

from gistmill.analysis.document import Document
from gistmill.entry import Budget
from gistmill.summarizers.base import Ranking, SamplingSummarizer, Summarizer, Table


@dataclass(frozen=True)
class Consensus(SamplingSummarizer):
    """Reciprocal rank fusion (Cormack, Clarke and Büttcher 2009): Σ 1 / (k + rank)."""

    #: Summarizers by name, each with its default options.
    members: tuple[str, ...] = ("centroid", "graph", "fuzzy", "lsa")
    #: A larger value reduces the weight of one member's top rank relative to the others' ranks.
    k: Annotated[float, Meta(ge=0)] = 60
    #: Set by `create_summarizer`, which has the registry that includes plugins.
    instances: dict[str, Summarizer] = field(default_factory=dict, init=False, compare=False)

    def rank(self, document: Document, budget: Budget) -> Ranking:
        ranks = {
            name: 1 + np.argsort(member.rank_with_prior(document, budget).get_full_order())
            for name, member in self.instances.items()
        }

        def describe_score(index: int) -> str:
            positions = ", ".join(f"{rank[index]} by {name}" for name, rank in ranks.items())
            return f"is ranked {positions}"

        return Ranking(
            np.sum([1 / (self.k + rank) for rank in ranks.values()], axis=0),
            reasons=lambda: [
                Table(
                    "Rank by each summarizer, where 1 is best",
                    {name: r.tolist() for name, r in ranks.items()},
                )
            ],
            describe_score=describe_score,
        )
