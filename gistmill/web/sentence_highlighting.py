"""Split a page's text into spans, so that each sentence can be shaded by its score."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from gistmill.page import Block
from gistmill.pipeline.explanation import Explanation, SentenceScore

#: A page with more blocks shows only those that contain its top sentences.
MAX_EXPANDED_BLOCKS = 60
TOP_SENTENCE_COUNT = 24
#: Collapsing fewer blocks saves no space.
MIN_COLLAPSED_BLOCKS = 3
#: Collapsed text beyond this length is omitted. The longest manual chapters fit.
MAX_COLLAPSED_CHARS = 600_000
#: About what a block's markup adds to its text.
MARKUP_CHARS = 50


@dataclass(frozen=True, slots=True)
class HighlightedBlock:
    block: Block
    #: The block's text in order, with None for text that is not a ranked sentence.
    pieces: Sequence[tuple[str, SentenceScore | None]]


@dataclass(frozen=True, slots=True)
class BlockGroup:
    """Consecutive blocks."""

    blocks: Sequence[HighlightedBlock]
    is_collapsed: bool = False
    #: How many blocks it has, which is more than `blocks` if they were left out.
    size: int = 0


def build_block_groups(explanation: Explanation) -> list[BlockGroup]:
    blocks, open_blocks = explanation.page.blocks, _find_expanded_blocks(explanation)
    sentence_scores = defaultdict(list)
    for scored in explanation.sentence_scores:
        if scored.chosen or scored.score is not None:
            sentence_scores[scored.sentence.block].append(scored)
    passages, remaining_chars = [], MAX_COLLAPSED_CHARS
    for is_open, group in groupby(range(len(blocks)), open_blocks.__contains__):
        run = list(group)
        is_collapsed = not is_open and len(run) >= MIN_COLLAPSED_BLOCKS
        highlighted = []
        for i in run:
            remaining_chars -= len(blocks[i].text) + MARKUP_CHARS if is_collapsed else 0
            if remaining_chars >= 0 or not is_collapsed:
                highlighted.append(
                    HighlightedBlock(
                        blocks[i], list(_split_by_sentence(blocks[i].text, sentence_scores[i]))
                    )
                )
        passages.append(BlockGroup(highlighted, is_collapsed, len(run)))
    return passages


def _find_expanded_blocks(explanation: Explanation) -> set[int]:
    blocks = explanation.page.blocks
    if len(blocks) <= MAX_EXPANDED_BLOCKS:
        return set(range(len(blocks)))
    leading = {
        v.sentence.block
        for v in (*explanation.chosen, *explanation.get_top_sentences(TOP_SENTENCE_COUNT))
    }
    headings = {i - 1 for i in leading if i and blocks[i - 1].kind == "heading"}
    return leading | headings or set(range(MAX_EXPANDED_BLOCKS))


def _split_by_sentence(
    text: str, sentence_scores: Sequence[SentenceScore]
) -> Iterator[tuple[str, SentenceScore | None]]:
    at = 0
    for scored in sentence_scores:
        yield text[at : scored.sentence.start], None
        yield scored.sentence.text, scored
        at = scored.sentence.start + len(scored.sentence.text)
    yield text[at:], None
