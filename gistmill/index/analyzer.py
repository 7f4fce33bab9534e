"""Convert text to search terms. Both pages and queries use this analyzer.

A term is a word's stem without case or accents. An identifier yields a term for each part, and
unspaced scripts a term for each character, so both are matched as phrases.
"""

import unicodedata
from collections.abc import Iterable
from functools import cache
from itertools import chain, combinations

import regex

from gistmill.locales import STEMMER_VERSION, locale_for
from gistmill.locales.blocks import detect_block_locale
from gistmill.locales.cache import memoize
from gistmill.locales.words import ASCII_WORDS, find_search_words

#: An index with another version rebuilds its terms. Increment it when any terms change.
TERMS_VERSION = f"2/{STEMMER_VERSION}"

#: The prefix of a surface form, which prefix search and spelling correction use.
SURFACE_FORM_PREFIX = "~"
#: Separates a variant of a word, such as a camelCase part or an unaccented form, from its term.
VARIANT_SEPARATOR = "="
#: The prefix of a reversed term, by which a compound is found from its last part.
REVERSED_PREFIX = "<"
#: The languages that write compounds as one word.
COMPOUNDING_LANGUAGES = frozenset(("de", "nl", "da", "no", "sv", "is", "fi", "et", "hu"))
MIN_COMPOUND_PART_CHARS = 4

_CAMEL_CASE_PART = regex.compile(r"\p{Lu}+(?!\p{Ll})|\p{Lu}?\p{Ll}+|\d+")
_MAX_CAMEL_CASE_PARTS = 8
_INVISIBLE = dict.fromkeys([0xAD, 0x200C, 0x200D, 0x640, 0x307])
_ACCENTS = [*range(0x300, 0x370), *range(0x591, 0x5C8), *range(0x64B, 0x660), 0x670]
_FOLDS = dict.fromkeys(_ACCENTS) | str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"}
)
#: Longer words are hashes or encoded data, and are truncated.
_MAX_WORD_CHARS = 64
_SPACE = ord(" ")
#: A `bytes.translate` table that replaces non-word ASCII with spaces. Bytes split fastest.
_CHUNKS = bytes(
    code if code in b"+#_" or ASCII_WORDS[code] != _SPACE else _SPACE for code in range(256)
)
#: Separates texts. UTF-8 never uses this byte.
_TEXT_SEPARATOR = b"\xff"


def normalize_word(word: str) -> str:
    if word.isascii():
        return word[:_MAX_WORD_CHARS].lower()
    normalized = unicodedata.normalize("NFKC", word[:_MAX_WORD_CHARS]).lower().translate(_INVISIBLE)
    kept = filter(_is_term_character, normalized)
    return "".join([str(unicodedata.decimal(character, character)) for character in kept])


def _is_term_character(character: str) -> bool:
    """NFKC can introduce spaces and punctuation, which a term must not contain."""
    return character in "+#" or unicodedata.category(character)[0] in "LMN"


def split_query_words(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(normalize_word, find_search_words(text)[0])))


def strip_accents(word: str) -> str:
    if word.isascii():
        return word
    unaccented = unicodedata.normalize("NFD", word.casefold()).translate(_FOLDS)
    return unicodedata.normalize("NFC", unaccented)


class Analyzer:
    """One language's terms."""

    def __init__(self, lang: str) -> None:
        self.locale = locale_for(lang)
        self.get_term = memoize(self._stem_and_fold)
        self._get_chunk_terms = memoize(self._analyze_chunk)
        self._get_dictionary_items = memoize(self._join_dictionary_items)

    def analyze_texts(self, texts: Iterable[str]) -> tuple[list[str], str]:
        """Return each text's terms, and the dictionary items of all texts.

        Each term has a space on both sides, so a phrase is a substring of a line.
        """
        chunks = _split_chunks(texts)
        terms = " " + "".join(map(self._get_chunk_terms, chunks))
        return terms.split("\n"), "".join(map(self._get_dictionary_items, set(chunks)))

    def analyze_text(self, text: str) -> str:
        return " " + "".join(map(self._get_chunk_terms, _split_chunks([text])))

    def analyze_lines(self, text: str) -> str:
        return "\n".join(map(self.analyze_text, text.splitlines()))

    def _stem_and_fold(self, word: str) -> str:
        word = normalize_word(word)
        return strip_accents(self.locale.stem(word) or word)

    def _analyze_chunk(self, chunk: bytes) -> str:
        if chunk == _TEXT_SEPARATOR:
            return "\n "
        return "".join([f"{term} " for term in map(self.get_term, _split_words(chunk)) if term])

    def _join_dictionary_items(self, chunk: bytes) -> str:
        items = chain.from_iterable(map(self._list_dictionary_items, _split_words(chunk)))
        return "".join([f"{item} " for item in items])

    def _list_dictionary_items(self, word: str) -> list[str]:
        if len(surface_form := strip_accents(normalize_word(word))) < 2:
            return []
        variants = set()
        if not word.isascii():  # Typed without its accents, a word may have another stem.
            variants.add(self.get_term(surface_form))
        if (
            not word[1:].islower()
            and 1 < len(parts := _CAMEL_CASE_PART.findall(word)) <= _MAX_CAMEL_CASE_PARTS
        ):
            spans = combinations(range(len(parts) + 1), 2)
            variants |= {self.get_term("".join(parts[start:end])) for start, end in spans}
        is_compounding = self.locale.code in COMPOUNDING_LANGUAGES
        term = self.get_term(word) if variants or is_compounding else ""
        items = [f"{v}{VARIANT_SEPARATOR}{term}" for v in variants if len(v) > 1 and v != term]
        if is_compounding and len(term) > MIN_COMPOUND_PART_CHARS + 2:
            items.append(REVERSED_PREFIX + term[::-1])
        return [SURFACE_FORM_PREFIX + surface_form, *items]


def _split_chunks(texts: Iterable[str]) -> list[bytes]:
    joined = (b" %s " % _TEXT_SEPARATOR).join([text.encode(errors="replace") for text in texts])
    return joined.translate(_CHUNKS).split()


def _split_words(chunk: bytes) -> list[str]:
    text = chunk.decode(errors="ignore")
    return [text] if chunk.isalnum() else find_search_words(text)[0]


def get_analyzer(lang: str) -> Analyzer:
    return _get_cached_analyzer(locale_for(lang).code)


def get_block_analyzer(text: str, lang: str) -> Analyzer:
    """Return the analyzer for a block of a page in `lang`, which may have another language."""
    return _get_cached_analyzer(detect_block_locale(text, locale_for(lang)).code)


_get_cached_analyzer = cache(Analyzer)
