"""Sentence splitting, tokenization and stemming for one language."""

from collections.abc import Callable
from functools import cache
from itertools import chain, filterfalse

from gistmill.locales import sentences, words
from gistmill.locales.cache import memoize
from gistmill.locales.languages import load_language
from gistmill.locales.stemming import create_stemmer
from gistmill.locales.tags import get_locale_code


class Locale:
    """Text analysis for one language. `locale_for` returns cached, thread-safe instances."""

    def __init__(self, code: str) -> None:
        self._language = data = load_language(code)
        self.code = code
        self.name = data.name
        self.rtl = data.rtl
        #: Whether words are separated by spaces.
        self.spaced = data.spaced
        self.stop_words = data.stop_words

        stemmer = create_stemmer(data)
        #: Returns the stem of a lower-case word.
        self.stem: Callable[[str], str] = memoize(stemmer) if stemmer else str
        #: Returns whether a lower-case word is a stop word.
        self.is_stop: Callable[[str], bool] = (
            self.stop_words.__contains__
            if self.spaced
            else _build_bigram_stop_test(self.stop_words)
        )
        self._split_chunk_cached = memoize(self._split_chunk)

    def __repr__(self) -> str:
        return f"Locale({self.code!r})"

    def sentences(self, text: str) -> list[str]:
        """Split one block into stripped sentences, which together contain all of its text."""
        return sentences.split_sentences(text, self.code)

    def words(self, text: str) -> list[str]:
        """Return the lower-case words. Unspaced scripts yield overlapping character bigrams."""
        if words.has_only_ascii_words(text) and not self._language.dotless_i:
            return words.split_ascii_words(text)
        return list(chain.from_iterable(map(self._split_chunk_cached, text.split())))

    def stems(self, text: str) -> list[str]:
        """Return the stem of each word."""
        return list(map(self.stem, self.words(text)))

    def terms(self, text: str) -> list[str]:
        """Return the stems of the words that are not stop words."""
        return list(map(self.stem, filterfalse(self.is_stop, self.words(text))))

    def units(self, text: str) -> list[str]:
        """Return the words, with single characters instead of bigrams for unspaced scripts."""
        return [unit for chunk in text.split() for unit in self._split_chunk(chunk, pairs=False)]

    def _split_chunk(self, chunk: str, pairs: bool = True) -> list[str]:
        if self._language.dotless_i:
            chunk = chunk.replace("I\u0307", "i").replace("I", "ı")
        return words.split_words(chunk, pairs=pairs)


def _build_bigram_stop_test(stop_words: frozenset[str]) -> Callable[[str], bool]:
    """Return a test for bigrams that are part of a stop word or contain one."""
    stops = stop_words.union(*map(words.split_words, stop_words))
    return memoize(lambda pair: pair in stops or not stops.isdisjoint(words.split_characters(pair)))


def locale_for(tag: str) -> Locale:
    """Return the locale for `tag`, or a language-neutral locale if `tag` is unknown."""
    return _get_cached_locale(get_locale_code(tag))


_get_cached_locale = cache(Locale)
