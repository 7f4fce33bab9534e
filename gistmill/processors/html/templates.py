"""Observe a page for the site profile, and select its content by a template."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from zlib import crc32

from gistmill.processors.cleaning import CELL_SEPARATOR
from gistmill.processors.html import markup
from gistmill.processors.html.layout import Layout, TextBlock
from gistmill.site_profile import ObservedBlock, Template, hash_text
from gistmill.site_profile.template import MIN_PAGER_LINKS, MIN_PROSE_CHARS

EXCERPT_CHARS = 120
#: A page fits its template if at most this fraction of its own prose is outside the container.
MAX_OUTSIDE_PROSE_RATIO = 0.25


class PageStructure:
    """The paths of a layout's containers, and the hashes of its blocks."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        # A page's heading must not recur just because every page's menu has a link with its text.
        self.text_hashes = [
            hash_text("#" * (block.level == 1) + block.text) for block in layout.blocks
        ]

    @cached_property
    def paths(self) -> list[int]:
        paths: list[int] = []
        for container in self.layout.containers:
            element = container.element
            attributes = (element.get("id"), element.get("class")) if element.keys() else ()
            step = _build_path_step(str(element.tag), *attributes)
            paths.append(crc32(step, paths[container.parent] if paths else 0))
        return paths

    def list_observed_blocks(self, selected: Sequence[bool]) -> list[ObservedBlock]:
        chains: list[tuple[int, ...]] = []
        for container, path in zip(self.layout.containers, self.paths, strict=True):
            chains.append((*(chains[container.parent] if chains else ()), path))
        link_texts = defaultdict(list)
        for index, _, text in self.layout.links:
            link_texts[index].append(text)
        return [
            ObservedBlock(
                text_hash,
                block.text[:EXCERPT_CHARS],
                len(block.text),
                _is_prose(block),
                is_selected,
                chains[block.container],
                tuple(link_texts.get(index, ())),
            )
            for index, (block, text_hash, is_selected) in enumerate(
                zip(self.layout.blocks, self.text_hashes, selected, strict=True)
            )
        ]

    def find_unique_paths(self) -> frozenset[int]:
        return frozenset(path for path, count in Counter(self.paths).items() if count == 1)

    def find_template(self, templates: Sequence[Template]) -> Template | None:
        """Return the template that shares the most blocks with the page, or the first of equals."""
        hashes = set(self.text_hashes)
        matches = (
            t
            for t in templates
            if t.has_common_blocks(hashes) and self.paths.count(t.content_path) == 1
        )
        return max(matches, key=lambda t: len(t.common_blocks.keys() & hashes), default=None)

    def select_content(self, template: Template) -> list[bool]:
        """Return whether each block is in the content container, and not its boilerplate."""
        blocks, containers = self.layout.blocks, self.layout.containers
        content_index = self.paths.index(template.content_path)
        content = containers[content_index]
        selected = [
            content.start <= index < content.end and text_hash not in template.boilerplate_hashes
            for index, text_hash in enumerate(self.text_hashes)
        ]
        for container, path in zip(
            containers[content_index + 1 :], self.paths[content_index + 1 :], strict=True
        ):
            is_hidden = markup.is_hidden_block(container.element)
            if is_hidden or path in template.excluded_paths or container.element.tag == "nav":
                for index in range(container.start, container.end):
                    selected[index] &= not is_hidden and self._is_own_prose(index, template)
        for index in self._find_pagers(template):
            selected[index] = False
        # The headline is often in a header that precedes the container.
        if not any(block.level == 1 for block in blocks[content.start : content.end]):
            for index in reversed(range(content.start)):
                if (
                    blocks[index].level == 1
                    and self.text_hashes[index] not in template.recurring_hashes
                ):
                    selected[index] = True
                    break
        return selected

    def _find_pagers(self, template: Template) -> Iterator[int]:
        """Yield the blocks that are one of the template's pager links, or a line of several."""
        links = {(i, text) for i, _, text in self.layout.links if text in template.pager_links}
        for index, count in Counter(index for index, _ in links).items():
            for block in self.layout.blocks[index : index + 1]:
                is_pager = count >= MIN_PAGER_LINKS or block.text in template.pager_links
                if is_pager and not (block.level or _is_prose(block)):
                    yield index

    def covers_page_prose(self, template: Template, selected: Sequence[bool]) -> bool:
        """Return whether `selected` has nearly all of the page's own prose."""

        def measure_prose(is_selected: bool) -> int:
            return sum(
                len(block.text)
                for index, block in enumerate(self.layout.blocks)
                if selected[index] == is_selected and self._is_own_prose(index, template)
            )

        outside = measure_prose(False)
        return any(selected) and (
            not outside or outside <= MAX_OUTSIDE_PROSE_RATIO * (outside + measure_prose(True))
        )

    def _is_own_prose(self, index: int, template: Template) -> bool:
        is_recurring = self.text_hashes[index] in template.recurring_hashes
        return not is_recurring and _is_prose(self.layout.blocks[index])


def _is_prose(block: TextBlock) -> bool:
    """A table row must be as long in each cell, on average."""
    min_chars = MIN_PROSE_CHARS * (1 + (block.kind == "row") * block.text.count(CELL_SEPARATOR))
    return len(block.text) - block.link_chars >= max(min_chars, block.link_chars)


@lru_cache(maxsize=1 << 12)
def _build_path_step(tag: str, element_id: str | None = None, classes: str | None = None) -> bytes:
    """Describe an element without what varies by page: digits, and classes after the first."""
    if tag in ("html", "body"):
        return tag.encode()
    step = f"/{tag}#{element_id or ''}.{''.join((classes or '').split()[:1])}"
    return step.encode().translate(None, b"0123456789")
