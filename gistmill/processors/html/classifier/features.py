"""Language-independent features of each block: its text, its position and its ancestor groups."""

from dataclasses import dataclass
from typing import get_args

import numpy as np
from numpy.typing import NDArray

from gistmill.page import TERM_LEVEL, BlockKind
from gistmill.processors.html.classifier import label_hashing
from gistmill.processors.html.classifier.container_tree import (
    ANCESTOR_COUNT,
    ContainerTree,
    Floats,
    Ints,
    Mask,
)
from gistmill.processors.html.classifier.label_hashing import HashedLabels
from gistmill.processors.html.layout import Layout

_LETTER, _UPPER, _DIGIT, _SPACE, _COMMA, _STOP, _COLON, _SYMBOL, _WIDE = range(9)
#: A Chinese, Japanese or Korean character carries about as much information as three letters.
_WIDE_LETTERS = 3
#: A block's prose size is its size in excess of a typical menu entry or label.
_LABEL_SIZE = 40
#: The length of the block prefix that is searched for in the title and description.
_QUOTED_CHARS = 40
#: Sizes are clipped to these values, which keeps very long pages within the training range.
_MAX_BLOCK_SIZE, _MAX_TEXT_SIZE, _MAX_BLOCK_COUNT = 1500, 12_000, 80
KINDS = {kind: number for number, kind in enumerate(get_args(BlockKind))}


def _build_character_classes() -> NDArray[np.uint8]:
    classes = np.full(1 << 16, _LETTER, np.uint8)
    classes[:0xC0] = classes[0x2000:0x2C00] = classes[0xD800:0xE000] = _SYMBOL
    classes[0x3040:0xD800] = _WIDE
    cased = "".join(map(chr, range(0x530)))
    for number, members in (
        (_LETTER, "abcdefghijklmnopqrstuvwxyz'’-"),
        (_UPPER, filter(str.isupper, cased)),
        (_DIGIT, "0123456789"),
        (_SPACE, " \n"),
        (_COMMA, ",;，、；،"),
        (_STOP, '.!?。！？؟।"”“»」'),
        (_COLON, ":："),
    ):
        classes[list(map(ord, members))] = number
    return classes


_CLASSES = _build_character_classes()


#: Feature columns by name, each with one value per block.
type Columns = dict[str, NDArray[np.generic]]


@dataclass(frozen=True, slots=True)
class Features:
    tree: ContainerTree
    #: One row per block.
    numeric: Floats
    #: The name of each column of `numeric`.
    names: list[str]
    #: Each block's length in letters, and the fraction of it that is link text.
    size: Floats
    link_density: Floats
    kinds: Ints
    levels: Ints
    #: The index of the block that most likely contains the page's title.
    headline: int
    #: Blocks with the same id have the same markup, like the posts of a thread.
    template: Ints
    #: Each group's fraction of the page's text.
    text_ratios: Floats
    #: A mask of the blocks in each region of `regions.toml`.
    regions: dict[str, Mask]
    container_labels: HashedLabels
    inline_labels: HashedLabels

    @property
    def label_weights(self) -> Floats:
        """The weight of each group's labels: 0 for a wrapper that every block shares."""
        return 1 - self.text_ratios * self.text_ratios


def extract_features(layout: Layout, title: str, description: str) -> Features:
    """Return the features of a `layout` that has at least one block."""
    blocks, tree = layout.blocks, ContainerTree(layout)
    texts = [block.text for block in blocks]
    length, link_chars, link_count, image_count, control_count, level = np.array(
        [
            (len(b.text), b.link_chars, b.link_count, b.image_count, b.control_count, b.level)
            for b in blocks
        ]
    ).T
    kinds = np.array([KINDS[block.kind] for block in blocks])
    size, character_columns = _extract_character_features(texts, length)
    link_density = np.minimum(link_chars / length, 1).astype(np.float32)
    prose = np.maximum(size * (1 - link_density) - _LABEL_SIZE, 0)
    in_title = _find_quoted_blocks(texts, title)
    headline = int(np.argmax(in_title * (2 + (level > 0)) + 2 * (level == 1)))
    labels = label_hashing.hash_container_labels(layout, tree)
    group_sizes = tree.sum_by_group(size)
    text_ratios = (group_sizes / group_sizes[0]).astype(np.float32)
    regions = label_hashing.find_regions(tree, labels, text_ratios)
    is_headline = np.arange(len(blocks)) == headline
    summed = [size, size * link_density, prose, image_count, control_count, level > 0, is_headline]
    columns: Columns = {
        **character_columns,
        **{f"in {name} region": mask for name, mask in regions.items()},
        "page has main": np.full(len(blocks), regions["main"].any()),
        "link density": link_density,
        "is only links": link_density > 0.9,
        "log links": np.log1p(link_count),
        "log images": np.log1p(image_count),
        "has controls": control_count > 0,
        **{f"is {kind}": kinds == number for kind, number in KINDS.items()},
        **{f"is level {number}": level == number for number in (1, 2, 3, TERM_LEVEL)},
        "in title": in_title,
        "in description": _find_quoted_blocks(texts, description),
        **_extract_repetition_features(texts),
        **_extract_position_features(prose, size, headline),
    }
    neighbour_columns: Columns = {
        "log size": np.log(size),
        "link density": link_density,
        "is heading": level > 0,
        "is prose": prose > 0,
    }
    group_columns = _extract_group_features(tree, np.array(summed).T)
    padded = np.zeros((len(blocks) + 2, len(neighbour_columns)), np.float32)
    padded[1:-1] = stack_columns(neighbour_columns)
    ancestors = stack_columns(group_columns)[tree.ancestors].reshape(len(blocks), -1)
    return Features(
        tree=tree,
        numeric=np.hstack([stack_columns(columns), padded[:-2], padded[2:], ancestors]),
        names=[
            *columns,
            *(f"{side} {name}" for side in ("previous", "next") for name in neighbour_columns),
            *(f"ancestor {n} {name}" for n in range(ANCESTOR_COUNT) for name in group_columns),
        ],
        size=size,
        link_density=link_density,
        kinds=kinds,
        levels=level,
        headline=headline,
        template=_assign_template_ids(tree, labels),
        text_ratios=text_ratios,
        regions=regions,
        container_labels=labels,
        inline_labels=label_hashing.hash_inline_labels(layout),
    )


def stack_columns(columns: Columns) -> Floats:
    return np.array(list(columns.values()), np.float32).T


def _extract_character_features(texts: list[str], length: Ints) -> tuple[Floats, Columns]:
    """Return each block's size, and the features of its character classes."""
    codes = np.frombuffer("".join(texts).encode("utf-32-le"), "<u4")
    classes = _CLASSES.take(codes, mode="clip")
    bins = np.repeat(np.arange(len(texts)) * (_WIDE + 1), length) + classes
    counts = np.bincount(bins, minlength=len(texts) * (_WIDE + 1)).reshape(len(texts), -1).T
    size = (length + (_WIDE_LETTERS - 1) * counts[_WIDE]).astype(np.float32)
    ends = np.cumsum(length)
    first, last = classes[ends - length], classes[ends - 1]
    has_ellipsis = (codes[ends - 1] == ord("…")) | (codes[ends - 2 + (length < 2)] == ord("."))
    ratios, log_counts = counts / size, np.log1p(np.minimum(counts, 20))
    return size, {
        "log size": np.log(np.minimum(size, _MAX_BLOCK_SIZE)),
        "size": np.minimum(size / 200, 3),
        "upper case ratio": ratios[_UPPER],
        "digit ratio": ratios[_DIGIT],
        "symbol ratio": ratios[_SYMBOL],
        "log commas": log_counts[_COMMA],
        "log periods": log_counts[_STOP],
        "log colons": log_counts[_COLON],
        "starts with lower case": first == _LETTER,
        "starts with digit": first == _DIGIT,
        "starts with symbol": first == _SYMBOL,
        "ends with period": last == _STOP,
        "ends with colon": last == _COLON,
        "ends with digit": last == _DIGIT,
        "ends with symbol": last == _SYMBOL,
        "ends with ellipsis": has_ellipsis,
    }


def _find_quoted_blocks(texts: list[str], source: str) -> Mask:
    """Return the blocks whose prefix occurs in `source` and is a substantial part of it."""
    source = source[:1000]
    min_chars = min(len(source) / 3, _QUOTED_CHARS)
    return np.array([len(text) >= min_chars and text[:_QUOTED_CHARS] in source for text in texts])


def _extract_repetition_features(texts: list[str]) -> Columns:
    first_indices: dict[str, int] = {}
    first = np.array([first_indices.setdefault(text, index) for index, text in enumerate(texts)])
    return {
        "is repeat": first != np.arange(len(texts)),
        "log occurrences": np.log(np.bincount(first)[first]),
    }


def _extract_position_features(prose: Floats, size: Floats, headline: int) -> Columns:
    index = np.arange(len(size), dtype=np.float32)
    before = np.cumsum(prose) - prose
    total = prose.sum() + 1
    distance = abs(before - before[headline])
    return {
        "relative position": index / len(size),
        "prose before": before / total,
        "prose after": (total - before - prose) / total,
        "relative prose": prose / (prose.max() + 1),
        "is before headline": index < headline,
        "log blocks from headline": np.log1p(np.minimum(abs(index - headline), _MAX_BLOCK_COUNT)),
        "log prose from headline": np.log1p(np.minimum(distance, _MAX_TEXT_SIZE) / 100),
        "log page prose": np.full_like(index, np.log(np.minimum(total, _MAX_TEXT_SIZE))),
        "page prose ratio": np.full_like(index, total / size.sum()),
    }


def _extract_group_features(tree: ContainerTree, values: Floats) -> Columns:
    """Return columns with one value per group."""
    size, link_size, prose, images, controls, headings, headline = tree.sum_by_group(values).T
    block_count = tree.end - tree.start
    child_count = np.bincount(tree.parent, minlength=len(block_count))
    return {
        "log size": np.log(np.minimum(size, _MAX_TEXT_SIZE)),
        "log mean block size": np.log(size / block_count),
        "log children": np.log1p(np.minimum(child_count, _MAX_BLOCK_COUNT)),
        "link density": link_size / size,
        "prose ratio": prose / size,
        "fraction of page prose": prose / (prose[0] + 1),
        "images per block": np.minimum(images / block_count, 1),
        "controls per block": np.minimum(controls / block_count, 1),
        "headings per block": headings / block_count,
        "has headline": headline,
    }


def _assign_template_ids(tree: ContainerTree, labels: HashedLabels) -> Ints:
    label_sums = np.bincount(labels.owners, labels.words, len(tree.parent))
    parent_sums = label_sums[tree.ancestors[:, 0]] * (1 << label_hashing.HASH_BITS + 8)
    return np.unique(label_sums[tree.block_group] + parent_sums, return_inverse=True)[1]
