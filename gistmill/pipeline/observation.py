"""Collect a page's evidence for its site's profile."""

from copy import replace

from gistmill.analysis.document import Document
from gistmill.page import Page
from gistmill.pipeline.parse import ParseResult
from gistmill.site_profile import Observation, ObservedBlock, hash_text
from gistmill.site_profile.template import WHOLE_DOCUMENT

#: The number of leading sentences whose text and terms are counted.
MAX_OBSERVED_SENTENCES = 128


def observe_page(parsed: ParseResult, page: Page) -> Observation:
    """`page` is `parsed` after the classify stage."""
    observation = parsed.unclassified.observe() if parsed.unclassified else _observe_blocks(page)
    document = Document(page).get_lead(MAX_OBSERVED_SENTENCES)
    return replace(
        observation,
        sentence_hashes=frozenset(hash_text(sentence.text) for sentence in document.sentences),
        term_hashes=frozenset(map(hash_text, document.tokens.stems)),
    )


def _observe_blocks(page: Page) -> Observation:
    """Observe a format without boilerplate, in which only sentences and terms can recur."""
    block = ObservedBlock(hash_text(page.text), "", 1, True, True, (WHOLE_DOCUMENT,))
    return Observation(page.media_type, "", page.description, [block], frozenset([WHOLE_DOCUMENT]))
