"""Rule-based detection of boilerplate elements and of pages without content."""

import re
from itertools import islice

from gistmill.page import RENDERED_BY_SCRIPT
from gistmill.processors.html.layout import Layout
from gistmill.processors.html.segmenter import segment_text
from gistmill.processors.html.tree import Element, get_text

#: A <nav> or <footer> with more paragraphs may be mislabelled content.
_MAX_PARAGRAPHS = 10
#: A client-rendered page shows only a short notice, such as "Loading" or "Enable JavaScript".
_MAX_NOTICES, _MAX_NOTICE_CHARS = 3, 200
_NOTICE = re.compile(r"loading\W*|.*\b(?:enable|turn on) javascript\b.*", re.IGNORECASE)
_MIN_HIDDEN_TEXT_FACTOR = 4
_HEADINGS = ("h1", "h2", "h3")


def strip_boilerplate(root: Element) -> Layout:
    """Return the layout without the site's <nav>, <header> and <footer> elements."""
    has_content = _contains_tag(root, "main", "article")
    boilerplate = {
        element
        for element in root.iter("nav", "footer", *["header"] * has_content)
        if next(element.iterancestors("main", "article"), None) is None
        and (element.tag != "header" or next(element.iterancestors("section"), None) is None)
        # An unclosed element contains the rest of the page.
        and not _contains_tag(element, "main", "article", "h1", "pre")
        and next(islice(element.iter("p"), _MAX_PARAGRAPHS, None), None) is None
    }
    layout = segment_text(root, boilerplate)
    if layout.hidden_elements:
        # If nearly all the text is hidden, a script reveals it.
        largest = max(layout.hidden_elements, key=lambda element: len(get_text(element)))
        visible_chars = sum(len(block.text) for block in layout.blocks)
        if len(" ".join(get_text(largest).split())) > _MIN_HIDDEN_TEXT_FACTOR * visible_chars:
            layout = segment_text(root, boilerplate, {largest})
    if boilerplate and all(block.level for block in layout.blocks):
        # A menu under a heading, on a page with nothing else, is a table of contents.
        return segment_text(
            root, {element for element in boilerplate if not _is_headed_menu(element)}
        )
    return layout


def is_client_rendered(root: Element, layout: Layout) -> bool:
    """Return whether the page shows only a notice until its scripts run."""
    if len(layout.blocks) > _MAX_NOTICES or not _has_script(root):
        return False
    return all(
        len(block.text) <= _MAX_NOTICE_CHARS
        and (
            _NOTICE.fullmatch(block.text)
            or _is_in_noscript(layout.containers[block.container].element)
        )
        for block in layout.blocks
    )


def explain_empty_page(root: Element) -> str:
    if any(meta.get("http-equiv", "").lower() == "refresh" for meta in root.iter("meta")):
        return "the page only redirects to another"
    if _contains_tag(root, "frame"):
        return "the page contains only frames, which are indexed separately"
    if _has_script(root):
        return RENDERED_BY_SCRIPT
    return "the page has no text of its own"


def _contains_tag(element: Element, *tags: str) -> bool:
    return next(element.iter(*tags), None) is not None


def _is_headed_menu(element: Element) -> bool:
    previous = element.getprevious()
    follows_heading = previous is not None and previous.tag in _HEADINGS
    return element.tag == "nav" and (follows_heading or _contains_tag(element, *_HEADINGS))


def _has_script(root: Element) -> bool:
    return any("json" not in script.get("type", "") for script in root.iter("script"))


def _is_in_noscript(element: Element) -> bool:
    return any(node.tag == "noscript" for node in (element, *element.iterancestors()))
