"""The registry of processors by media type."""

import re
from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from typing import Protocol

from gistmill.config import Content
from gistmill.page import Page, Response
from gistmill.site_profile import Observation, Template


class UnclassifiedPage(Protocol):
    """A parsed document whose main content is not yet separated from its boilerplate."""

    @property
    def page(self) -> Page:
        """The metadata and outlinks, with no blocks."""

    @property
    def redirect_url(self) -> str:
        """The target if the document only redirects to another, and otherwise ""."""

    def classify(self, page: Page, templates: Sequence[Template] = ()) -> Page:
        """Return `page` with the blocks of the main content."""

    def observe(self) -> Observation:
        """Return the evidence that the document gives for its site's profile."""


Processor = Callable[[Response, Content], Page | UnclassifiedPage]

DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"

_HTML_START = re.compile(
    rb"\W*<(?:!doctype|\?xml|!--|html|head|body|main|article|div|h1|p)\b", re.I
)
_HTML_END_TAG = re.compile(rb"</(?:p|div|h[1-6]|li|td|a|span|section)>", re.I)
#: Front matter, a heading, a code fence, a link or bold text.
_MARKDOWN_SYNTAX = re.compile(
    rb"\A\W{0,3}(?:---|\+\+\+)\s+\w+ ?[:=]"
    rb"|^(?:\xef\xbb\xbf)?#{1,6} \S.*\n\r?$|^```|\w\]\([\w/.#]|(?<!\S)\*\*\w[^*\n]*\*\*",
    re.MULTILINE,
)
MAX_SNIFFED_BYTES = 4096

#: Each media type with the module that reads it and its file extensions.
_FORMATS = {
    "text/html": ("html", "html htm shtml"),
    "application/xhtml+xml": ("html", "xhtml xht"),
    "text/plain": ("text", "txt text"),
    "text/markdown": ("markdown", "md markdown mdown mkd"),
    "text/x-markdown": ("markdown", ""),
    "application/pdf": ("pdf", "pdf"),
    "application/x-pdf": ("pdf", ""),
    DOCX: ("docx", "docx"),
}
_MEDIA_TYPES = {
    extension: media_type
    for media_type, (_, extensions) in _FORMATS.items()
    for extension in extensions.split()
}


def _create_lazy_processor(module: str) -> Processor:
    """Return a processor that imports `module` on first use, since imports are slow."""

    def process(response: Response, content: Content) -> Page | UnclassifiedPage:
        processor: Processor = import_module(f"gistmill.processors.{module}").process
        return processor(response, content)

    return process


PROCESSORS: Mapping[str, Processor] = {
    media_type: _create_lazy_processor(module) for media_type, (module, _) in _FORMATS.items()
}


def sniff_media_type(body: bytes) -> str:
    """Return the media type that the first bytes of `body` identify, or else ""."""
    if body.startswith(b"%PDF-"):
        return "application/pdf"
    return "text/html" if _HTML_START.match(body) else ""


def sniff_text_type(body: bytes) -> str:
    """Return the media type of input that has no name, which is plain text unless it has markup."""
    start = body[:MAX_SNIFFED_BYTES]
    if media_type := sniff_media_type(body):
        return media_type
    if _MARKDOWN_SYNTAX.search(start):
        return "text/markdown"
    return "text/html" if _HTML_END_TAG.search(start) else "text/plain"


def get_media_type(name: str) -> str:
    """Return the media type for the extension of `name`, or "" if it is unsupported."""
    _, dot, extension = name.rpartition(".")
    return _MEDIA_TYPES.get(extension.lower(), "") if dot else ""
