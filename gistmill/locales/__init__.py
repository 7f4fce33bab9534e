"""Per-language sentence splitting, tokenization, stemming, stop words and detection."""

from gistmill.locales.detection import language_of
from gistmill.locales.languages import LOCALES
from gistmill.locales.locale import Locale, locale_for
from gistmill.locales.stemming import STEMMER_VERSION
from gistmill.locales.tags import validate_tag

__all__ = ["LOCALES", "STEMMER_VERSION", "Locale", "language_of", "locale_for", "validate_tag"]
