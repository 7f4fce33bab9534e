"""A page's text before classification: text blocks, and the containers that nest them."""

from dataclasses import dataclass, field

from gistmill.page import TERM_LEVEL, Block, BlockKind
from gistmill.processors.html.tree import Element

#: The minimum link density of a link list entry. The remainder is a number or a date.
LINK_ONLY_DENSITY = 0.8
#: The length of a separator between links, such as ", " or " | ".
_SEPARATOR_CHARS = 2


@dataclass(slots=True)
class TextBlock:
    """Text that a browser renders as one block."""

    text: str
    kind: BlockKind
    level: int
    anchor: str
    #: The index of the innermost container.
    container: int
    link_chars: int = 0
    link_count: int = 0
    #: Images and form controls between the end of the previous block and the end of this one.
    image_count: int = 0
    control_count: int = 0
    #: The inline element that the block starts with, such as <a> or <time>.
    first_inline: Element | None = None

    #: Its lines, if <br> separates items such as list entries or addresses, and not a sentence.
    lines: tuple[str, ...] = ()

    @property
    def is_link(self) -> bool:
        link_chars = self.link_chars + _SEPARATOR_CHARS * self.link_count
        return link_chars > LINK_ONLY_DENSITY * len(self.text)

    def to_blocks(self) -> list[Block]:
        """Return the stored blocks. A link list entry becomes a row, so that it is not prose."""
        kind, level = self.kind, self.level
        if self.link_count and level in (0, TERM_LEVEL) and self.is_link:
            kind, level = "row", 0
        return [Block(text, kind, self.anchor, level) for text in self.lines or (self.text,)]


@dataclass(slots=True)
class Container:
    """A block-level element, which contains the blocks in the range [`start`, `end`)."""

    element: Element
    parent: int
    start: int
    end: int = 0


@dataclass(slots=True)
class Layout:
    """Both lists are in document order. The first container is the root, and its own parent."""

    blocks: list[TextBlock] = field(default_factory=list)
    containers: list[Container] = field(default_factory=list)
    #: The block index, the href and the text of each link.
    links: list[tuple[int, str, str]] = field(default_factory=list)
    #: The inline elements that were skipped because they are hidden.
    hidden_elements: list[Element] = field(default_factory=list)
    #: A cache of the classifier's selection.
    selection: list[bool] | None = None
    #: A cache by table, because the check is linear in the first row's width.
    has_header_row: dict[Element, bool] = field(default_factory=dict)
