"""Feature hashing of labels. A label is an element's tag, role, class names and id."""

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from gistmill.processors.html.classifier.container_tree import ContainerTree, Floats, Ints, Mask
from gistmill.processors.html.layout import Layout
from gistmill.processors.html.tree import Element

HASH_BITS = 20
#: Words are truncated to this prefix, so "comment" and "commentlist" have the same hash.
_STEM_BYTES = 6
_STEM_MASKS = np.array([(1 << 8 * size) - 1 for size in range(_STEM_BYTES + 1)], np.uint64)
#: Fibonacci hashing: 2**64 divided by the golden ratio.
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
#: Longer class attributes are lists of utility classes.
_MAX_LABEL_CHARS = 96
_MIN_WRAPPER_RATIO = 0.8
#: The first two regions, <main> and <article>, may legitimately contain the whole page.
_WHOLE_PAGE_REGIONS = 2
_NAME_ATTRIBUTES = frozenset(("class", "id", "itemprop", "data-testid"))
_LABEL_ATTRIBUTES = _NAME_ATTRIBUTES | {"role", "hidden", "aria-hidden", "style"}
#: Each ARIA role maps to the tag with the same meaning.
_ROLE_TAGS = {"navigation": "nav", "banner": "header", "contentinfo": "footer",
              "complementary": "aside", "search": "form"}  # fmt: skip
_LETTERS = bytes(
    byte if byte >= 0x80 else ord(chr(byte).lower()) if chr(byte).isalpha() or byte in b"<@" else 0
    for byte in range(256)
)


@dataclass(frozen=True, slots=True)
class HashedLabels:
    """Word hashes in order, each with the index of the block or group that owns it."""

    words: Ints
    owners: Ints


def hash_container_labels(layout: Layout, tree: ContainerTree) -> HashedLabels:
    hashed = _hash_words([build_label(container.element) for container in layout.containers])
    return HashedLabels(hashed.words, tree.group_by_container[hashed.owners])


def hash_inline_labels(layout: Layout) -> HashedLabels:
    return _hash_words(
        [
            "" if block.first_inline is None else build_label(block.first_inline)
            for block in layout.blocks
        ]
    )


def find_regions(tree: ContainerTree, labels: HashedLabels, text_ratios: Floats) -> dict[str, Mask]:
    """Return a mask of the blocks in each region of `regions.toml`."""
    names, table = _load_region_table()
    region_ids = table[labels.words]
    # A <form> or "has-sidebar" that contains nearly the whole page is a wrapper, not a region.
    region_ids[
        (text_ratios[labels.owners] > _MIN_WRAPPER_RATIO) & (region_ids > _WHOLE_PAGE_REGIONS)
    ] = 0
    groups, region = labels.owners[region_ids > 0], region_ids[region_ids > 0] - 1
    changes = np.zeros((len(names), len(tree.block_group) + 1), np.intp)
    np.add.at(changes, (region, tree.start[groups]), 1)
    np.add.at(changes, (region, tree.end[groups]), -1)
    return dict(zip(names, changes.cumsum(axis=1)[:, :-1] > 0, strict=True))


@cache
def _load_region_table() -> tuple[list[str], NDArray[np.uint8]]:
    """Return the region names, and a table from word hash to 1-based region id."""
    definitions = tomllib.loads(files(__package__).joinpath("regions.toml").read_text("utf-8"))
    hashed = _hash_words(list(definitions.values()))
    table = np.zeros(1 << HASH_BITS, np.uint8)
    table[hashed.words] = hashed.owners + 1
    return list(definitions), table


def build_label(element: Element) -> str:
    """Return the element's tag, role, naming attributes and visibility as one string."""
    label = f"<{element.tag!s}"
    # Read values only for the relevant attributes, since the others are often long.
    for name in element.keys():  # noqa: SIM118
        if name not in _LABEL_ATTRIBUTES:
            continue
        value = element.get(name, "")
        if name in _NAME_ATTRIBUTES:
            label += " " + value[:_MAX_LABEL_CHARS]
        elif name == "role":
            label += " <" + _ROLE_TAGS.get(value, value[:_MAX_LABEL_CHARS])
        elif name == "hidden" or value == "true" or ":none" in value or ": none" in value:
            label += " @hidden"
    return label


def _hash_words(texts: list[str]) -> HashedLabels:
    """Split `texts` at non-letters and camelCase boundaries, and hash each word."""
    data = ("\0" + "\0".join(texts)).encode() + b" " * 8
    raw = np.frombuffer(data, np.uint8)
    folded = data.translate(_LETTERS)
    letters = np.frombuffer(folded, np.uint8)
    is_letter = letters != 0
    is_camel_case = (letters != raw)[1:] & (raw[:-1] >= ord("a"))
    is_boundary = (is_letter[1:] != is_letter[:-1]) | (is_camel_case & is_letter[1:])
    boundaries = np.flatnonzero(is_boundary) + 1
    word_boundaries = np.flatnonzero(is_letter[boundaries])
    starts, ends = boundaries[word_boundaries], boundaries[word_boundaries + 1]
    # A view of the text as overlapping 64-bit integers, one at each byte offset.
    numbers = np.ndarray(len(folded) - 7, "<u8", folded, strides=(1,))
    stems = numbers[starts] & _STEM_MASKS[np.minimum(ends - starts, _STEM_BYTES)]
    words = (stems * _MULTIPLIER) >> np.uint64(64 - HASH_BITS)
    return HashedLabels(
        words.astype(np.intp), np.searchsorted(np.flatnonzero(raw == 0), starts) - 1
    )
