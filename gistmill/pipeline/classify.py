"""The classify stage: select the main content, identify its language, and run the page hooks."""

from collections.abc import Sequence
from dataclasses import replace

from gistmill.config import Config
from gistmill.locales import language_of, validate_tag
from gistmill.locales.blocks import find_translation_language
from gistmill.locales.translations import get_language_hint
from gistmill.page import Page
from gistmill.pipeline.parse import ParseResult
from gistmill.pipeline.plugins import Plugin
from gistmill.site_profile import Template


def select_main_content(parsed: ParseResult, templates: Sequence[Template] = ()) -> Page:
    page = parsed.page
    if parsed.unclassified:
        return parsed.unclassified.classify(
            page, [t for t in templates if t.media_type == "text/html"]
        )
    template = next((t for t in templates if t.media_type == page.media_type), None)
    return replace(page, template_id=template.id) if template else page


class ClassifyStage:
    def __init__(self, config: Config, plugins: Sequence[Plugin]) -> None:
        self._config, self._plugins = config, plugins
        for rule in config.rules:
            if rule.lang:
                validate_tag(rule.lang)

    def classify(self, parsed: ParseResult, templates: Sequence[Template] = ()) -> tuple[Page, ...]:
        """Return one page for each part. Raises Drop if a page hook drops the page."""
        page = select_main_content(parsed, templates)
        pages = [replace(page, lang=self._identify_language(page))]
        for plugin in self._plugins:
            pages = [edited for page in pages for edited in plugin.process_page(page)]
        return tuple(
            replace(edited, url=page.url, part=part, links=(), html="")
            for part, edited in enumerate(pages)
        )

    def _identify_language(self, page: Page) -> str:
        if configured := self._config.get_rule(page.url).lang:
            return validate_tag(configured)
        lang = language_of(page.text or page.title, page.lang)
        if lang != "en":
            return lang
        headings = [block.text for block in page.blocks if block.kind == "heading"]
        declared = page.lang or get_language_hint(page.url)
        return find_translation_language(headings or [page.title], declared) or lang
