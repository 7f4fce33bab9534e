"""The HTML and XHTML processor. One parse yields the metadata, outlinks and main content."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from gistmill.config import Content
from gistmill.errors import Unreadable
from gistmill.page import Page, Response
from gistmill.processors.cleaning import get_declared_language
from gistmill.processors.html import boilerplate, selectors
from gistmill.processors.html.content import (
    apply_template,
    fill_content,
    observe_layout,
    select_content,
)
from gistmill.processors.html.layout import Layout
from gistmill.processors.html.links import extract_links, find_redirect_url, get_base_url
from gistmill.processors.html.metadata import extract_metadata
from gistmill.processors.html.segmenter import segment_text
from gistmill.processors.html.selectors import validate_selectors
from gistmill.processors.html.tree import Element, parse_html
from gistmill.processors.limits import decode_text_body
from gistmill.site_profile import Observation, Template

__all__ = ["is_client_rendered", "process", "validate_selectors"]


@dataclass(frozen=True)
class ParsedHtml:
    page: Page
    root: Element
    base_url: str
    #: The CSS selectors that name the main content, overriding the classifier.
    select: tuple[str, ...]
    redirect_url: str

    def classify(self, page: Page, templates: Sequence[Template] = ()) -> Page:
        if not (elements := selectors.find_outermost(self.root, self.select)):
            return select_content(page, self._layout, self.base_url, templates)
        layouts = list(map(segment_text, elements))
        blocks = tuple(b for layout in layouts for text in layout.blocks for b in text.to_blocks())
        links = [(href, text) for layout in layouts for _, href, text in layout.links]
        reason = "" if blocks else "the elements that `select` names have no text"
        # The site's template still provides the title, the recurring sentences and the IDF.
        page = apply_template(page, self._layout, templates) if templates else page
        return replace(fill_content(page, blocks, links, self.base_url), empty_because=reason)

    def observe(self) -> Observation:
        return observe_layout(self.page, self._layout)

    @cached_property
    def _layout(self) -> Layout:
        layout = boilerplate.strip_boilerplate(self.root)
        if boilerplate.is_client_rendered(self.root, layout):
            return Layout([], layout.containers[:1])
        return layout


def is_client_rendered(response: Response) -> bool:
    """Return whether the page has no text but a notice until its scripts run."""
    try:
        root = parse_html(decode_text_body(response))
    except Unreadable:
        return False
    return boilerplate.is_client_rendered(root, boilerplate.strip_boilerplate(root))


def process(response: Response, content: Content) -> ParsedHtml:
    source = decode_text_body(response)
    root = parse_html(source)
    base_url = get_base_url(root, response.url)
    metadata = extract_metadata(root, base_url)
    page = Page(
        url=response.url,
        title=metadata.title,
        lang=get_declared_language(response, *metadata.languages),
        description=metadata.description,
        canonical=metadata.canonical,
        published=metadata.published,
        modified=metadata.modified,
        media_type=response.media_type,
        fields=selectors.extract_fields(root, content.fields),
        links=extract_links(root, base_url, skip_logout=response.private)
        if response.followed
        else (),
        robots=metadata.robots,
        html=source,
        translations=metadata.translations,
    )
    selectors.remove_elements(root, content.remove)
    redirect_url = find_redirect_url(root, base_url, response.url)
    return ParsedHtml(page, root, base_url, content.select, redirect_url)
