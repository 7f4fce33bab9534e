"""A layout's container hierarchy as arrays, for vectorized feature extraction."""

import numpy as np
from numpy.typing import NDArray

from gistmill.processors.html.layout import Layout

Floats = NDArray[np.float32]
Ints = NDArray[np.intp]
Mask = NDArray[np.bool_]

#: How many of a block's ancestor groups have their own features.
ANCESTOR_COUNT = 4


class ContainerTree:
    """A tree of groups. A group is a container merged with its wrappers that add no text."""

    def __init__(self, layout: Layout) -> None:
        containers = layout.containers
        parent = np.array([container.parent for container in containers])
        start = np.array([container.start for container in containers])
        end = np.array([container.end for container in containers])
        outermost = (end - start) != (end - start)[parent]
        outermost[0] = True
        self.group_by_container: Ints = np.cumsum(outermost) - 1
        self.parent: Ints = self.group_by_container[parent[outermost]]
        self.start: Ints = start[outermost]
        self.end: Ints = end[outermost]
        #: Each block's innermost group, which contains other blocks only if it has loose text.
        self.block_group: Ints = self.group_by_container[
            [block.container for block in layout.blocks]
        ]
        is_single_block = (self.end - self.start)[self.block_group] == 1
        levels = [np.where(is_single_block, self.parent[self.block_group], self.block_group)]
        while len(levels) < ANCESTOR_COUNT:
            levels.append(self.parent[levels[-1]])
        #: Each block's nearest groups that contain other blocks too, innermost first.
        self.ancestors: Ints = np.stack(levels, axis=1)

    def sum_by_group(self, values: NDArray[np.generic]) -> NDArray[np.float64]:
        """Return, for each group, the sum of `values` over its blocks."""
        cumulative = np.zeros((len(values) + 1, *values.shape[1:]))
        np.cumsum(values, axis=0, out=cumulative[1:])
        return cumulative[self.end] - cumulative[self.start]

    def sum_over_ancestors(self, values: NDArray[np.generic]) -> Floats:
        """Return, for each group, the sum of `values` over itself and its ancestors."""
        total, ancestor = values.astype(np.float32), self.parent
        root = total[0].copy()
        total[0] = 0
        # Each pass doubles the number of ancestors that are summed.
        while ancestor.any():
            total += total.take(ancestor, axis=0)
            ancestor = ancestor[ancestor]
        total += root
        return total
