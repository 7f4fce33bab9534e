"""A template, and the observations of pages that it is learned from.

A path is a hash of the tags, ids and classes from a page's root to one of its containers.
"""

from collections.abc import Mapping, Set
from typing import NamedTuple
from zlib import crc32

from msgspec import Struct

#: A block is prose from this many characters outside links.
MIN_PROSE_CHARS = 60
#: A pager has at least this many links that most pages have.
MIN_PAGER_LINKS = 2
#: The content path of a format without markup, in which all text is content.
WHOLE_DOCUMENT = 0


def hash_text(text: str) -> int:
    return crc32(text.encode(errors="replace"))


class ObservedBlock(NamedTuple):
    text_hash: int
    #: The start of its text.
    excerpt: str
    char_count: int
    is_prose: bool
    #: Whether the classifier selected it as main content.
    is_selected: bool
    #: The paths of its containers, from the root inwards.
    paths: tuple[int, ...]
    link_texts: tuple[str, ...] = ()


class Observation(Struct, frozen=True):
    media_type: str
    title: str
    description: str
    blocks: list[ObservedBlock]
    #: The paths that exactly one container has.
    unique_paths: frozenset[int]
    #: The hashes of the main content's sentences, and of its terms.
    sentence_hashes: frozenset[int] = frozenset()
    term_hashes: frozenset[int] = frozenset()


class Boilerplate(Struct, frozen=True, array_like=True):
    excerpt: str
    #: The number of sampled pages that have it.
    page_count: int


class Template(Struct, frozen=True):
    id: str
    media_type: str
    #: The number of distinct pages that it was learned from.
    page_count: int
    #: The container of the main content, and the containers in it that are not content.
    content_path: int
    excluded_paths: frozenset[int]
    #: The blocks that most pages have, by their hash. A page must have half of them to match.
    common_blocks: Mapping[int, Boilerplate]
    #: The common blocks that are boilerplate even inside the content container.
    boilerplate_hashes: frozenset[int]
    #: The blocks, sentences and descriptions that several pages have.
    recurring_hashes: frozenset[int]
    title_prefix: str
    title_suffix: str
    #: The number of pages with each term, by its hash, for the terms on more than one page.
    document_frequencies: Mapping[int, int]
    #: The texts of the links that most pages have inside the content container, such as "Next".
    pager_links: frozenset[str] = frozenset()

    def has_common_blocks(self, text_hashes: Set[int]) -> bool:
        return 2 * len(self.common_blocks.keys() & text_hashes) >= len(self.common_blocks)

    def is_recurring(self, text: str) -> bool:
        return hash_text(text) in self.recurring_hashes

    def strip_title(self, title: str) -> str:
        return title.removesuffix(self.title_suffix).removeprefix(self.title_prefix) or title
