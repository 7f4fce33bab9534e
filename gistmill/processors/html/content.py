"""Select an HTML page's main content, by its site's template or else by the classifier."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import compress

from gistmill.page import Block, Page
from gistmill.processors.html import boilerplate, markup
from gistmill.processors.html.classifier.features import extract_features
from gistmill.processors.html.classifier.model import load_classifier
from gistmill.processors.html.classifier.selection import select_main_content
from gistmill.processors.html.layout import Layout
from gistmill.processors.html.links import resolve_link_texts
from gistmill.processors.html.templates import PageStructure
from gistmill.site_profile import Observation, Template

#: A page with more blocks is a data table or a dump. It is all content, without classification.
MAX_CLASSIFIED_BLOCKS = 100_000
#: Shorter text outside the main content is a label, which is not worth searching.
MIN_SECONDARY_CHARS = 20


def select_content(
    page: Page, layout: Layout, base_url: str, templates: Sequence[Template]
) -> Page:
    """Return `page` with its blocks. The classifier runs only if no template fits."""
    structure = PageStructure(layout) if templates else None
    template = structure and structure.find_template(templates)
    if not (structure and template):
        return fill_page(page, layout, _classify_blocks(page, layout), base_url)
    selected, hashes = structure.select_content(template), structure.text_hashes
    if not structure.covers_page_prose(template, selected):
        selected = [
            is_inside or (is_classified and text_hash not in template.common_blocks)
            for is_inside, is_classified, text_hash in zip(
                selected, _classify_blocks(page, layout), hashes, strict=True
            )
        ]
    recurring = [text_hash in template.recurring_hashes for text_hash in hashes]
    omitted = (h for h, is_selected in zip(hashes, selected, strict=True) if not is_selected)
    page = replace(
        page,
        title=template.strip_title(page.title),
        template_id=template.id,
        boilerplate_hashes=tuple(dict.fromkeys(h for h in omitted if h in template.common_blocks)),
    )
    return fill_page(page, layout, selected, base_url, recurring)


def apply_template(page: Page, layout: Layout, templates: Sequence[Template]) -> Page:
    """Return `page` with the id of its template, and without the site's part of its title."""
    if not (template := PageStructure(layout).find_template(templates)):
        return page
    return replace(page, title=template.strip_title(page.title), template_id=template.id)


def observe_layout(page: Page, layout: Layout) -> Observation:
    structure = PageStructure(layout)
    blocks = structure.list_observed_blocks(_classify_blocks(page, layout))
    return Observation(
        "text/html", page.title, page.description, blocks, structure.find_unique_paths()
    )


def fill_page(
    page: Page,
    layout: Layout,
    selected: Sequence[bool],
    base_url: str,
    recurring: Sequence[bool] = (),
) -> Page:
    """Return `page` with the `selected` blocks, their links' texts and the secondary texts."""
    blocks = tuple([b for block in compress(layout.blocks, selected) for b in block.to_blocks()])
    links = [
        (href, text) for index, href, text in layout.links if selected[index : index + 1] == [True]
    ]
    return replace(
        fill_content(page, blocks, links, base_url),
        empty_because=""
        if blocks
        else boilerplate.explain_empty_page(layout.containers[0].element),
        secondary_texts=_list_secondary_texts(layout, selected, recurring),
    )


def fill_content(
    page: Page, blocks: tuple[Block, ...], links: Iterable[tuple[str, str]], base_url: str
) -> Page:
    """Return `page` with `blocks` as its main content, whose links are (href, text) pairs."""
    return replace(
        page,
        blocks=blocks,
        title=page.title or next((block.text for block in blocks if block.level == 1), ""),
        link_texts=resolve_link_texts(links, base_url, page.url),
    )


def _classify_blocks(page: Page, layout: Layout) -> list[bool]:
    if not layout.blocks or len(layout.blocks) > MAX_CLASSIFIED_BLOCKS:
        return [True] * len(layout.blocks)
    if layout.selection is None:
        features = extract_features(layout, page.title, page.description)
        layout.selection = select_main_content(features, load_classifier()).tolist()
        _restore_sibling_sections(layout, layout.selection)
    return layout.selection


def _restore_sibling_sections(layout: Layout, selected: list[bool]) -> None:
    """Select a section that differs from its selected siblings only in its id."""
    sections: dict[object, list[range]] = {}
    for container in layout.containers:
        element = container.element
        if layout.blocks[container.start].level and element.get("id"):
            key = (container.parent, element.tag, element.get("class"))
            sections.setdefault(key, []).append(range(container.start, container.end))
    for siblings in sections.values():
        selected_count = sum(
            all(selected[i] for i in indices[1:]) for indices in siblings if indices[1:]
        )
        if selected_count and 2 * selected_count >= len(siblings):
            for indices in siblings:
                if not all(layout.blocks[index].is_link for index in indices[1:]):
                    selected[indices.start : indices.stop] = [True] * len(indices)


def _list_secondary_texts(
    layout: Layout, selected: Sequence[bool], recurring: Sequence[bool]
) -> tuple[str, ...]:
    """Without a template, the markup alone tells boilerplate from other text."""
    is_omitted_container = markup.is_hidden_block if recurring else markup.is_marked_boilerplate
    is_omitted_by_index = {0: False}

    def is_omitted(index: int) -> bool:
        chain = []
        while index not in is_omitted_by_index:
            chain.append(index)
            index = layout.containers[index].parent
        for child in reversed(chain):
            is_omitted_by_index[child] = is_omitted_by_index[index] or is_omitted_container(
                layout.containers[child].element
            )
            index = child
        return is_omitted_by_index[index]

    texts = (
        block.text
        for index, block in enumerate(layout.blocks)
        if not (selected[index] or (recurring and recurring[index]))
        and len(block.text) >= MIN_SECONDARY_CHARS
        and not (block.is_link or is_omitted(block.container))
    )
    return tuple(dict.fromkeys(texts))
