"""The page's description, then its prose in order of the weight of its markup, after Yioop."""

from dataclasses import dataclass

from gistmill.analysis.document import Document
from gistmill.entry import Budget
from gistmill.page import Block
from gistmill.summarizers.base import Ranking, SamplingSummarizer, Table

#: Paragraphs contain the main points, lists contain details, and quotes are by others.
BLOCK_WEIGHTS = {"paragraph": 1.0, "item": 0.5, "quote": 0.4}
#: A summary contains no headings, so a heading's weight applies to the block after it.
HEADING_WEIGHTS = {1: 4.0, 2: 3.0, 3: 2.0, 4: 1.5}


@dataclass(frozen=True)
class Basic(SamplingSummarizer):
    #: Whether to start with the page's description.
    description: bool = True

    def rank(self, document: Document, budget: Budget) -> Ranking:
        blocks, first = document.page.blocks, document.sentences[0].block
        block = [BLOCK_WEIGHTS[blocks[s.block].kind] for s in document.sentences]
        # The first prose block is weighted as if it followed the title.
        heading = [
            HEADING_WEIGHTS[1] if s.block == first else _get_heading_weight(blocks[s.block - 1])
            for s in document.sentences
        ]

        def describe_score(index: int) -> str:
            if document.sentences[index].block == first:
                return "is in the page's first text"
            return "follows a heading" if heading[index] > 1 else "is in running text"

        return Ranking(
            [
                block_weight * heading_weight
                for block_weight, heading_weight in zip(block, heading, strict=True)
            ],
            reasons=lambda: [
                Table(
                    "Markup weights, which are multiplied",
                    {"Kind of block": block, "Heading above": heading},
                )
            ],
            starts_with_description=self.description,
            describe_score=describe_score,
        )


def _get_heading_weight(block: Block) -> float:
    return HEADING_WEIGHTS.get(block.level, 1) if block.kind == "heading" else 1
