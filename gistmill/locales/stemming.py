"""Stemmers: a Snowball algorithm if one exists, and otherwise suffix stripping."""

import threading
from collections.abc import Callable
from importlib import import_module
from importlib.metadata import version

import Stemmer  # type: ignore[import-not-found]

from gistmill.locales.languages import LOCALES, Language

#: Increment when a change to `words.py` or a data file alters any stem.
RULES_VERSION = 2
#: Longer words are not stemmed: they are hashes, on which Snowball can take quadratic time.
MAX_WORD_CHARS = 64
#: A suffix is stripped only if this many characters remain, which keeps short nouns whole.
MIN_STEM_CHARS = 2


#: Changes whenever stems could. An index built with another value rebuilds its terms.
STEMMER_VERSION: str = (
    f"rules-{RULES_VERSION} locales-{len(LOCALES)} "
    f"pystemmer-{Stemmer.version()} snowballstemmer-{version('snowballstemmer')}"
)


def create_stemmer(language: Language) -> Callable[[str], str] | None:
    """Return a thread-safe stemming function, or None if `language` has no stemmer."""
    if language.stemmer:
        return _create_snowball_stemmer(language.stemmer)
    return _create_suffix_stemmer(language.suffixes) if language.suffixes else None


def _create_snowball_stemmer(algorithm: str) -> Callable[[str], str]:
    if algorithm in Stemmer.algorithms():
        stemmer = Stemmer.Stemmer(algorithm, maxCacheSize=0)
    else:
        # snowballstemmer.stemmer() would delegate to PyStemmer, which lacks this algorithm.
        module = import_module(f"snowballstemmer.{algorithm}_stemmer")
        stemmer = getattr(module, f"{algorithm.title()}Stemmer")()
    lock = threading.Lock()

    def stem_word(word: str) -> str:
        if len(word) > MAX_WORD_CHARS:
            return word
        with lock:
            return stemmer.stemWord(word) or word

    return stem_word


def _create_suffix_stemmer(suffixes: frozenset[str]) -> Callable[[str], str]:
    max_suffix_chars = max(map(len, suffixes))

    def stem_word(word: str) -> str:
        for end in range(max(MIN_STEM_CHARS, len(word) - max_suffix_chars), len(word)):
            if word[end:] in suffixes:
                return word[:end]
        return word

    return stem_word
