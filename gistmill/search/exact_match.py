"""Features that stems cannot provide: whether a page has a short query exactly as it was typed.

They need the whole entry, so only the best few candidates get them.
"""

import re
from typing import NamedTuple

from gistmill.entry import Entry
from gistmill.search.ranking import SATURATION

#: Further mentions would add almost nothing.
MAX_MENTIONS = 20
_NAME_CHARACTER = re.compile("[A-Za-z0-9_]")
#: A section's number, and a signature's arguments.
_HEADING_DECORATION = re.compile(r"^[\d.]+ |\s*\(.*")


class ExactMatchFeatures(NamedTuple):
    #: Whether every word occurs uninflected.
    surface_forms: float = 0
    #: Mentions of the whole query, with its case and punctuation.
    verbatim: float = 0
    title: float = 0
    heading: float = 0
    anchor: float = 0
    anchor_suffix: float = 0
    #: The fraction of the text in paragraphs, since a page that explains beats one that lists.
    prose: float = 0


WEIGHTS = ExactMatchFeatures(3.0, 2.6, 1.8, 1.2, 3.0, 2.1, 1.3)


def extract_exact_match_features(query: str, entry: Entry) -> ExactMatchFeatures:
    text, blocks, lowered = entry.text, entry.page.blocks, query.lower()
    lowered_text = f"{entry.title}\n{text}".lower()
    mention_count = _count_mentions(query, text, MAX_MENTIONS)
    headings = [block for block in blocks if block.kind == "heading"]
    names = [block.text.lower() for block in headings]
    suffixes = (f".{query}", f"-{query.replace(' ', '-')}")
    prose_chars = sum([len(block.text) for block in blocks if block.kind in ("paragraph", "quote")])
    return ExactMatchFeatures(
        surface_forms=all(_count_mentions(word, lowered_text, 1) for word in lowered.split()),
        verbatim=mention_count / (mention_count + SATURATION),
        title=_count_mentions(lowered, entry.title.lower(), 1),
        heading=any(
            _HEADING_DECORATION.sub("", name) == lowered for name in names if lowered in name
        ),
        anchor=any(block.anchor == query for block in headings),
        anchor_suffix=any(block.anchor.endswith(suffixes) for block in headings),
        prose=prose_chars / (len(text) + 1),
    )


def _count_mentions(words: str, text: str, max_count: int) -> int:
    """Count the occurrences of `words` in `text` that are not part of a longer name."""
    count, end = 0, 0
    while count < max_count and words and (start := text.find(words, end)) >= 0:
        end = start + len(words)
        is_preceded = start and _NAME_CHARACTER.match(text, start - 1)
        count += not (is_preceded or _NAME_CHARACTER.match(text, end))
    return count
