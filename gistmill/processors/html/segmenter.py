"""Segment an element's text into typed blocks, in one traversal of the tree."""

import sys
from collections.abc import Iterable, Set

from gistmill.page import TERM_LEVEL, BlockKind
from gistmill.processors.cleaning import clean_text
from gistmill.processors.html import markup
from gistmill.processors.html.layout import Container, Layout, TextBlock
from gistmill.processors.html.lines import LINE_BREAK, parse_preformatted, split_lines
from gistmill.processors.html.tables import join_row
from gistmill.processors.html.tree import MAX_DEPTH, Element, get_text

_CONTAINER, _INLINE, _LINK, _LITERAL, _SUPERSCRIPT, _BREAK = range(6)
_IMAGE, _CONTROL, _IGNORED = range(6, 9)
_TAGS = {
    _CONTAINER: """address article aside blockquote body button caption center dd details dialog
        dir div dl dt fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 head header hgroup hr
        html legend li listing main menu nav ol p plaintext pre section summary table tbody td tfoot
        th thead tr ul xmp""",
    # libxml2 does not know that <embed>, <source> and <wbr> are empty, and nests text in them.
    _INLINE: """abbr acronym b bdi bdo big cite data del dfn em embed font i ins label mark math
        nobr picture q ruby s small source span strike strong sub time track u var wbr""",
    _LINK: "a",
    _LITERAL: "code kbd samp tt",
    _SUPERSCRIPT: "sup",
    _BREAK: "br",
    _IMAGE: "audio canvas iframe img svg video",
    _CONTROL: "input select textarea",
    _IGNORED: """annotation annotation-xml area base datalist link meta noembed noframes rp rt
        script style template title""",
}
_ROLES = {tag: role for role, tags in _TAGS.items() for tag in tags.split()}

#: The kind and level of the text in these elements. Other containers inherit their parent's.
_KINDS: dict[str, tuple[BlockKind, int]] = {
    **{f"h{level}": ("heading", level) for level in range(1, 7)},
    "dt": ("heading", TERM_LEVEL),
    "summary": ("heading", TERM_LEVEL),
    "li": ("item", 0),
    "blockquote": ("quote", 0),
    **dict.fromkeys(("caption", "figcaption", "legend", "th", "button"), ("caption", 0)),
    **dict.fromkeys(("article", "dd", "main", "td"), ("paragraph", 0)),
}
#: After one of these elements, the anchor reverts to that of the enclosing section.
_SECTIONS = frozenset(("dl", "section", "details", "aside"))
#: A literal that contains one of these is a listing, and not a word in a sentence.
_LISTING_TAGS = frozenset(("pre", "div", "p", "br"))
_PRE_TAGS = frozenset(("listing", "plaintext", "pre", "xmp"))
#: The traversal uses up to five Python frames for each level of nesting, and no C stack.
_RECURSION_LIMIT = 6 * MAX_DEPTH


def segment_text(
    root: Element, skipped: Set[Element] = frozenset(), revealed: Set[Element] = frozenset()
) -> Layout:
    """Return the layout of all text in `root`, without `skipped` and with hidden `revealed`."""
    try:
        return _BlockSegmenter(root, skipped, revealed).segment()
    except RecursionError:
        sys.setrecursionlimit(max(sys.getrecursionlimit(), _RECURSION_LIMIT))
        return _BlockSegmenter(root, skipped, revealed).segment()


def get_rendered_text(element: Element) -> str:
    """Return an element's text on one line, with a space at each rendered line break."""
    return clean_text(
        " ".join([block.text for block in segment_text(element).blocks]) or get_text(element)
    )


class _BlockSegmenter:
    def __init__(self, root: Element, skipped: Set[Element], revealed: Set[Element]) -> None:
        self.root, self.skipped, self.revealed = root, skipped, revealed
        self.layout = Layout([], [Container(root, 0, 0)])
        self.container, self.level, self.anchor = 0, 0, ""
        self.kind: BlockKind = "paragraph"
        #: The text of the current block.
        self.parts: list[str] = []
        self.link_chars = self.link_count = self.image_count = self.control_count = (
            self.literal_chars
        ) = 0
        self.first_inline: Element | None = None
        #: Where the open link's text starts in `parts`.
        self.link_start: int | None = None

    def segment(self) -> Layout:
        self._read_elements([self.root])
        self._end_block()
        self.layout.containers[0].end = len(self.layout.blocks)
        return self.layout

    def _read_elements(self, elements: Iterable[Element]) -> None:
        """Read sibling `elements`, and the text that follows each."""
        parts, root = self.parts, self.root
        for element in elements:
            tag: str = element.tag  # type: ignore[assignment]
            role = _ROLES.get(tag)
            if role == _CONTAINER:
                self._read_container(element, tag)
            elif role is None:
                self._read_custom_element(element, tag)
            elif role <= _LITERAL:
                if not parts:
                    self.first_inline = element
                if role == _INLINE:
                    self._read_inline(element)
                elif role == _LINK:
                    self._read_link(element)
                else:
                    self._read_literal(element)
            else:
                self._read_special_element(element, role)
            if (tail := element.tail) and (parts or not tail.isspace()) and element is not root:
                parts.append(tail)

    def _read_content(self, element: Element) -> None:
        if (text := element.text) and (self.parts or not text.isspace()):
            self.parts.append(text)
        if len(element):
            self._read_elements(element)

    def _read_container(self, element: Element, tag: str) -> None:
        if self.parts:
            self._end_block()
        containers, blocks = self.layout.containers, self.layout.blocks
        parent, kind, level, anchor = self.container, self.kind, self.level, self.anchor
        index = self.container = len(containers)
        containers.append(container := Container(element, parent, len(blocks)))
        self.first_inline = None
        if tag in _KINDS:
            self.kind, self.level = _KINDS[tag]
            if self.level:
                inherited_anchor = anchor if self.level == TERM_LEVEL else ""
                self.anchor = markup.find_anchor(element) or inherited_anchor
        if tag in _PRE_TAGS:
            blocks += [
                TextBlock(block.text, block.kind, block.level, self.anchor, index)
                for block in parse_preformatted(element)
            ]
        elif element not in self.skipped and not (tag == "td" and markup.is_line_number(element)):
            self._read_content(element)
        if self.parts:
            self._end_block()
        self.container, self.kind, self.level, container.end = parent, kind, level, len(blocks)
        if tag in _SECTIONS:
            self.anchor = anchor
        if container.end == container.start:
            containers.pop()
        elif tag == "tr":
            join_row(self.layout, index)
        elif tag == "dt" and self.anchor != anchor:
            # A term with its own anchor is a definition, so its links are not counted.
            for block in blocks[container.start :]:
                block.link_chars = block.link_count = 0

    def _read_custom_element(self, element: Element, tag: str) -> None:
        """Read it as inline if it occurs inside text, and otherwise as a container."""
        if not self.parts and (len(element) or tag == "noscript"):
            self._read_container(element, tag)
        elif tag != "noscript":
            self.first_inline = self.first_inline if self.parts else element
            self._read_inline(element)

    def _read_inline(self, element: Element) -> None:
        names = element.keys()
        if not names or (names == ["class"] and markup.is_neutral_class(element.get("class"))):
            self._read_content(element)
        else:
            self._read_styled_inline(element)

    def _read_styled_inline(self, element: Element) -> None:
        if address := element.get("data-cfemail"):
            self.parts.append(markup.decode_masked_address(address))
        elif markup.is_hidden(element) and not (
            element is self.root or element in self.revealed or markup.is_shown_alternative(element)
        ):
            self.layout.hidden_elements.append(element)
        else:
            breaks = [LINE_BREAK] * markup.is_styled_as_block(element)
            self.parts += breaks if self.parts else []
            if not markup.is_formula_rendering(element):
                self._read_content(element)
            self.parts += breaks if self.parts else []

    def _read_link(self, link: Element) -> None:
        names = link.keys()
        is_styled = "style" in names or "data-cfemail" in names
        read_text = self._read_styled_inline if is_styled else self._read_content
        if self.link_start is not None or "href" not in names:
            read_text(link)
            return
        self.link_start = len(self.parts)
        read_text(link)
        text = "".join(self.parts[self.link_start :]).strip()
        if len(text) <= markup.MAX_MARKER_CHARS and markup.is_marker_link(link, text):
            del self.parts[self.link_start :]
        elif text:
            self.link_chars += len(text)
            self.link_count += 1
            self.layout.links.append((len(self.layout.blocks), link.get("href", ""), text))
        self.link_start = None

    def _read_literal(self, element: Element) -> None:
        if len(element) and any(e.tag in _LISTING_TAGS for e in element.iterdescendants()):
            self._read_content(element)
        else:
            self.parts.append(text := get_text(element))
            self.literal_chars = len(text)

    def _read_special_element(self, element: Element, role: int) -> None:
        if role == _SUPERSCRIPT:
            self._read_superscript(element)
        elif role == _BREAK:
            self._break_line()
        elif role == _IMAGE:
            self.image_count += 1
        elif role == _CONTROL:
            self.control_count += 1

    def _read_superscript(self, element: Element) -> None:
        preceding_text = self.parts[-1] if self.parts else ""
        rendered = markup.render_superscript(element.text or "", preceding_text)
        if len(element) or rendered is None:
            self._read_content(element)
        elif rendered:
            self.parts.append(rendered)

    def _break_line(self) -> None:
        """Treat one <br> as a space, since it is often inside a sentence. Two end the block."""
        parts = self.parts
        if parts and parts[-1].isspace() and parts[-1] != LINE_BREAK:
            parts.pop()
        if parts and parts[-1] == LINE_BREAK:
            self._end_block()
        elif parts:
            parts.append(LINE_BREAK)

    def _end_block(self) -> None:
        parts = self.parts
        if text := clean_text(raw_text := "".join(parts)):
            if self.link_start is not None:
                self.link_chars += len("".join(parts[self.link_start :]).strip())
                self.link_count += 1
            is_command = len(text) <= self.literal_chars and self.kind == "paragraph"
            self.layout.blocks.append(
                TextBlock(
                    text,
                    "code" if is_command else self.kind,
                    self.level,
                    self.anchor,
                    self.container,
                    self.link_chars,
                    self.link_count,
                    self.image_count,
                    self.control_count,
                    self.first_inline,
                    split_lines(raw_text) if LINE_BREAK in raw_text and not self.level else (),
                )
            )
            self.image_count = self.control_count = 0
        parts.clear()
        self.link_chars = self.link_count = self.literal_chars = 0
        if self.link_start is not None:  # The open link continues in the next block.
            self.link_start = 0
        self.first_inline = None
