"""The parse stage: from a response to its page, outlinks and robots directives."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from email.message import Message
from pathlib import PurePosixPath

from gistmill.config import Config, Content
from gistmill.errors import Unreadable
from gistmill.page import Page, Response
from gistmill.pipeline.plugins import Plugin
from gistmill.processors.formats import (
    PROCESSORS,
    UnclassifiedPage,
    get_media_type,
    sniff_media_type,
)
from gistmill.processors.limits import MAX_BYTES, TOO_LARGE
from gistmill.processors.robots import parse_header_directives

#: Media types that do not identify a format, so that the file name or the body decides.
GENERIC_MEDIA_TYPES = ("", "application/octet-stream", "binary/octet-stream")


@dataclass(frozen=True, slots=True)
class ParseResult:
    #: Its `robots` include the response's X-Robots-Tag directives.
    page: Page
    #: Set if the page has boilerplate, in which case the classify stage selects `page.blocks`.
    unclassified: UnclassifiedPage | None = None

    @property
    def redirect_url(self) -> str:
        return self.unclassified.redirect_url if self.unclassified else ""

    @property
    def outlinks(self) -> tuple[str, ...]:
        return () if "nofollow" in self.page.robots else self.page.links


class ParseStage:
    def __init__(self, config: Config, plugins: Sequence[Plugin]) -> None:
        self._config = config
        self._processors = dict(PROCESSORS)
        self._plugins_by_media_type: dict[str, Plugin] = {}
        for plugin in plugins:
            processors = plugin.get_processors()
            self._processors |= processors
            self._plugins_by_media_type |= dict.fromkeys(processors, plugin)
        for rule in config.rules:
            if rule.content != Content():
                from gistmill.processors.html import validate_selectors

                validate_selectors(rule.content)

    def get_media_type(self, name: str) -> str:
        """Return the media type for the extension of `name`, or "" if it is unsupported."""
        extension = PurePosixPath(name.lower()).suffix
        return extension if extension in self._processors else get_media_type(name)

    def may_be_supported(self, response: Response) -> bool:
        """Return whether the headers of `response` are worth downloading its body for."""
        try:
            return not response.media_type or bool(self.resolve_media_type(response))
        except Unreadable:
            return False

    def resolve_media_type(self, response: Response) -> str:
        """Return the key of the processor for `response`.

        Raises Unreadable if it is unsupported.
        """
        media_type = response.media_type
        if (claimed := self.get_media_type(response.url.partition("?")[0])).startswith("."):
            return claimed if media_type != "text/html" else media_type
        if media_type in GENERIC_MEDIA_TYPES:
            header = Message()
            header["content-disposition"] = response.headers.get("content-disposition", "")
            names = (header.get_filename(""), response.url.partition("?")[0])
            sniffed = sniff_media_type(response.body)
            media_type = next(filter(None, map(self.get_media_type, names)), sniffed or media_type)
        if media_type not in self._processors:
            raise Unreadable(f"unsupported content type: {media_type or 'unknown'}")
        return media_type

    def parse(self, response: Response) -> ParseResult:
        """Run the processor for the response's media type. Raises Unreadable or PluginError."""
        if len(response.body) > MAX_BYTES:
            raise Unreadable(TOO_LARGE)
        content = self._config.get_rule(response.url).content
        if response.item and response.item.is_body:
            media_type, content = response.media_type, replace(content, select=("html",))
        else:
            media_type = self.resolve_media_type(response)
        plugin = self._plugins_by_media_type.get(media_type)
        with plugin.wrap_errors() if plugin else nullcontext():
            output = self._processors[media_type](response, content)
        if plugin:
            plugin.validate_result(output, Page)
        page, unclassified = (output, None) if isinstance(output, Page) else (output.page, output)
        page = response.item.apply(page) if response.item else page
        robots = page.robots | parse_header_directives(response.headers)
        if media_type.startswith("."):
            media_type = page.media_type or response.media_type
        return ParseResult(replace(page, media_type=media_type, robots=robots), unclassified)
