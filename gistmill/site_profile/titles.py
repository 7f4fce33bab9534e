"""Find the constant prefix and suffix of a site's titles."""

import re
from collections import Counter
from collections.abc import Sequence

#: An affix must occur in this fraction of the titles.
MIN_AFFIX_RATIO = 0.6
_SEPARATOR = re.compile(r"\s+(?:[-–—|·•»«›‹/]+|::)\s+|:\s+|[｜|]|\s(?=\([^()]+\)$)")


def find_title_affixes(titles: Sequence[str]) -> tuple[str, str]:
    """Return the longest common prefix and suffix that end at a separator, or "" for each."""
    distinct = set(filter(None, titles))
    splits = [(title, match) for title in distinct for match in _SEPARATOR.finditer(title)]
    min_count = max(3, MIN_AFFIX_RATIO * len(distinct))

    def find_longest(counts: Counter[str]) -> str:
        return max((affix for affix, n in counts.items() if n >= min_count), key=len, default="")

    prefix = find_longest(Counter(title[: match.end()] for title, match in splits))
    return prefix, find_longest(Counter(title[match.start() :] for title, match in splits))
