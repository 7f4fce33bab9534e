"""Pages in several languages: the language of each block, and that of a partial translation."""

from collections.abc import Sequence
from functools import cache

from gistmill.locales.detection import language_of
from gistmill.locales.languages import UNDETERMINED, load_language
from gistmill.locales.locale import Locale, locale_for
from gistmill.locales.tags import normalize_tag
from gistmill.locales.words import has_only_ascii_words

_SAMPLE_CHARS, _MAX_HEADINGS = 300, 20
#: English text has at least this many of its own stop words, and this multiple of the locale's.
_MIN_STOP_WORDS, _MIN_STOP_WORD_RATIO = 2, 3
#: A block is tested for any other language if it is this long, and if under this fraction of its
#: distinct words are the locale's stop words.
_MIN_DETECTED_CHARS, _MIN_NATIVE_RATIO = 40, 0.15
#: Its quotation marks and dashes add few bytes in UTF-8, where another script adds many.
_MAX_BYTES_PER_CHAR = 1.1


def detect_block_locale(text: str, locale: Locale) -> Locale:
    """Return the locale of a block on a page in `locale`.

    Most blocks need no language detection.
    """
    sample = text[:_SAMPLE_CHARS]
    if locale.code == UNDETERMINED or (locale.code == "en" and has_only_ascii_words(sample)):
        return locale
    is_latin = len(sample.encode(errors="replace")) <= _MAX_BYTES_PER_CHAR * len(sample)
    if not (is_latin or "Latin" in load_language(locale.code).scripts):
        return locale
    words, (english, native) = set(sample.lower().split()), _get_distinct_stop_words(locale)
    if is_latin and len(words & english) >= max(
        _MIN_STOP_WORDS, _MIN_STOP_WORD_RATIO * len(words & native)
    ):
        return locale_for("en")
    if len(sample) < _MIN_DETECTED_CHARS or len(
        words & locale.stop_words
    ) >= _MIN_NATIVE_RATIO * len(words):
        return locale
    return locale_for(language_of(sample, locale.code))


def find_translation_language(headings: Sequence[str], declared: str) -> str:
    """Return the language of a mostly English page's `headings`, or "" if it is not translated."""
    declared_code = locale_for(declared).code
    text = " ".join(headings[:_MAX_HEADINGS])
    if text.isascii() and declared_code in ("en", UNDETERMINED):
        return ""
    # The first heading alone decides if it has another script, as the others are translated later.
    code = language_of(headings[0])
    if "Latin" not in load_language(code).scripts and code != UNDETERMINED:
        return language_of(headings[0], declared if declared_code != "en" else "")
    if declared_code in ("en", UNDETERMINED):
        return language_of(text, "en")
    return normalize_tag(declared) if declared_code in (code, language_of(text)) else ""


@cache
def _get_distinct_stop_words(locale: Locale) -> tuple[frozenset[str], frozenset[str]]:
    english = locale_for("en").stop_words
    return english - locale.stop_words, locale.stop_words - english
