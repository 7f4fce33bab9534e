"""Data augmentation: a variant of a page with less boilerplate.

Nearly all labelled pages have much boilerplate. A classifier trained only on those would classify
the last lines of a plain page as a footer.
"""

from dataclasses import replace

import numpy as np

from gistmill.processors.html.layout import Container, Layout

#: The fractions of a page's boilerplate containers that a variant may retain.
BOILERPLATE_FRACTIONS = (0, 0.1, 0.2, 0.4)
MAX_BOILERPLATE_BLOCKS = 6


def build_plain_variant(layout: Layout, content: np.ndarray, rng) -> tuple[np.ndarray, Layout]:
    """Return a mask of the retained blocks, and their layout."""
    kept = content | _sample_boilerplate(layout, content, rng.choice(BOILERPLATE_FRACTIONS), rng)
    return kept, _filter_layout(layout, kept)


def _sample_boilerplate(layout: Layout, content: np.ndarray, fraction: float, rng) -> np.ndarray:
    """Return the first blocks of a sample of the outermost containers without content."""
    kept = np.zeros_like(content)
    is_boilerplate = [
        not content[container.start : container.end].any() for container in layout.containers
    ]
    for number, container in enumerate(layout.containers):
        if (
            is_boilerplate[number]
            and not is_boilerplate[container.parent]
            and rng.random() < fraction
        ):
            kept[
                container.start : min(
                    container.end, container.start + rng.integers(1, MAX_BOILERPLATE_BLOCKS)
                )
            ] = True
    return kept


def _filter_layout(layout: Layout, kept: np.ndarray) -> Layout:
    new_indices = np.append(0, np.cumsum(kept)).tolist()
    filled = [
        n
        for n, container in enumerate(layout.containers)
        if new_indices[container.start] < new_indices[container.end]
    ]
    renumbered = {old: new for new, old in enumerate(filled)}
    blocks = [layout.blocks[number] for number in np.flatnonzero(kept)]
    containers = [layout.containers[number] for number in filled]
    return Layout(
        [replace(block, container=renumbered[block.container]) for block in blocks],
        [
            Container(b.element, renumbered[b.parent], new_indices[b.start], new_indices[b.end])
            for b in containers
        ],
    )
