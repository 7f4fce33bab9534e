"""Keyword extraction."""

from itertools import islice

import numpy as np

from gistmill.analysis.document import Document
from gistmill.analysis.matrix import argsort_descending
from gistmill.locales import locale_for

KEYWORD_COUNT = 5


def extract_keywords(document: Document) -> tuple[str, ...]:
    """Return the surface forms of the leading sentences' top terms, by TF-IDF on the site."""
    lead = document.get_lead()
    if not lead.sentences:
        return ()
    weights = lead.matrix.sum_columns()
    if document.template:
        weights *= -np.log(lead.site_frequencies)
    terms = argsort_descending(weights)[: np.count_nonzero(weights)]
    words = (lead.get_surface_form(term) for term in terms.tolist())
    if document.locale.code == "ko":  # A word's suffix is a particle, which a keyword lacks.
        words = (document.locale.stem(word) for word in words)
    keywords = (word for word in words if len(word) > 1 and not word.isdigit())
    if document.locale.code != "en":  # Text in any language quotes English.
        keywords = (word for word in keywords if not locale_for("en").is_stop(word.lower()))
    if document.locale.spaced:
        return tuple(islice(keywords, KEYWORD_COUNT))
    return tuple(_drop_straddling_pairs(list(islice(keywords, 3 * KEYWORD_COUNT)))[:KEYWORD_COUNT])


def _drop_straddling_pairs(words: list[str]) -> list[str]:
    """Drop a character pair that ends one frequent pair and starts another: of ABCD, drop BC."""
    pairs = {word for word in words if len(word) == 2 and not word.isascii()}
    starts, ends = {pair[0] for pair in pairs}, {pair[1] for pair in pairs}
    return [word for word in words if not (word in pairs and word[0] in ends and word[1] in starts)]
