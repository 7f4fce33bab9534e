"""Look up words in an index's term dictionary: completions, variants and corrections."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from gistmill.index.analyzer import (
    COMPOUNDING_LANGUAGES,
    MIN_COMPOUND_PART_CHARS,
    REVERSED_PREFIX,
    SURFACE_FORM_PREFIX,
    VARIANT_SEPARATOR,
    get_analyzer,
    strip_accents,
)
from gistmill.index.documents import BLOCK_TAG_SUFFIX, PRIVATE_TERM, build_filter_term
from gistmill.index.search_index import BooleanQuery, Phrase, SearchIndex
from gistmill.locales import locale_for

#: More language tags than any index has.
MAX_LANGUAGE_TAGS = 500
#: The number of longer words that a word also matches as one of their parts.
MAX_VARIANTS = 8
#: Shorter words have too many neighbours to correct, and longer ones are not typed by hand.
MIN_CORRECTED_CHARS, MAX_CORRECTED_CHARS = 3, 24
#: With another first letter, a shorter word is another word: "book" is no misspelling of "cook".
MIN_CHARS_FOR_INITIAL_EDIT = 6
#: A word with two errors is compared with this many words that share this many leading letters.
MAX_COMPARED_WORDS, SHARED_PREFIX_CHARS = 300, 3
_ALPHABETS = (
    "abcdefghijklmnopqrstuvwxyz",
    "абвгдежзиклмнопрстуфхцчшщъыьэюя",
    "αβγδεζηθικλμνξοπρστυφχψω",
)


class TermDictionary:
    """If `is_public` is true, no result depends on a private entry."""

    def __init__(self, index: SearchIndex, *, is_public: bool) -> None:
        self._index, self._is_public = index, is_public
        self.hidden_phrases: frozenset[Phrase] = frozenset([(PRIVATE_TERM,)] * is_public)
        tags = self.list_terms(build_filter_term("lang"), MAX_LANGUAGE_TAGS)
        self.languages = sorted({locale_for(tag.partition(":")[2]).code for tag in tags}) or ["und"]
        #: The languages that some blocks have, on pages in another language.
        self.block_languages = {
            tag.partition(":")[2].removesuffix(BLOCK_TAG_SUFFIX)
            for tag in tags
            if tag.endswith(BLOCK_TAG_SUFFIX)
        }

    def list_terms(self, prefix: str, limit: int) -> list[str]:
        return self._index.list_terms(prefix, limit, is_public=self._is_public)

    def count_phrases(self, phrases: Sequence[Phrase]) -> list[int]:
        """Return the document frequency of each phrase."""
        queries = [BooleanQuery({}, (frozenset([p]),), self.hidden_phrases) for p in phrases]
        return self._index.count(queries)

    def analyze_words(self, words: Sequence[str]) -> dict[Phrase, set[str]]:
        """Return each phrase that `words` yield, with the languages in which they yield it."""
        languages_by_phrase: dict[Phrase, set[str]] = {}
        for lang in self.languages:
            phrase = tuple(filter(None, map(get_analyzer(lang).get_term, words)))
            if phrase:
                languages_by_phrase.setdefault(phrase, set()).add(lang)
        return languages_by_phrase

    def list_completions(self, prefix: str, limit: int) -> list[str]:
        """Return the most frequent words that start with `prefix`."""
        terms = self.list_terms(SURFACE_FORM_PREFIX + strip_accents(prefix), limit)
        return [term.removeprefix(SURFACE_FORM_PREFIX) for term in terms]

    def list_variants(self, term: str) -> list[str]:
        """Return the terms of words that have `term` as an unaccented form or a camelCase part."""
        items = self.list_terms(term + VARIANT_SEPARATOR, MAX_VARIANTS) if len(term) > 1 else []
        return [item.partition(VARIANT_SEPARATOR)[2] for item in items]

    def list_compounds(self, term: str, lang: str) -> list[str]:
        """Return the terms of the compounds in `lang` that start or end with `term`."""
        if lang not in COMPOUNDING_LANGUAGES or len(term) < MIN_COMPOUND_PART_CHARS - 1:
            return []
        by_end = [
            item[:0:-1] for item in self.list_terms(REVERSED_PREFIX + term[::-1], MAX_VARIANTS)
        ]
        by_start = map(get_analyzer(lang).get_term, self.list_completions(term, MAX_VARIANTS))
        return [other for other in (*by_end, *by_start) if len(other) >= len(term) + 3]

    def find_split(self, word: str) -> tuple[str, str] | None:
        """Return the two indexed words that `word` joins, preferring the most frequent pair."""
        word = strip_accents(word)
        splits = [(word[:i], word[i:]) for i in range(2, min(len(word) - 1, MAX_CORRECTED_CHARS))]
        if not COMPOUNDING_LANGUAGES.isdisjoint(self.languages):  # A linking "s" joins some parts.
            splits += [(head[:-1], tail) for head, tail in splits if head.endswith("s")]
        counts = self._count_words({part for split in splits for part in split})
        splits = [split for split in splits if all(part in counts for part in split)]
        return max(
            splits, key=lambda s: (min(map(len, s)), counts[s[0]] * counts[s[1]]), default=None
        )

    def find_correction(self, word: str) -> str | None:
        """Return the most frequent word one edit away, or else the most similar one."""
        word = strip_accents(word)
        if not MIN_CORRECTED_CHARS <= len(word) <= MAX_CORRECTED_CHARS or not word.isalpha():
            return None
        edits = generate_single_edits(word)
        if len(word) < MIN_CHARS_FOR_INITIAL_EDIT:
            edits = {edit for edit in edits if edit[0] == word[0] or sorted(edit) == sorted(word)}
        if counts := self._count_words(edits):
            # Transposed or omitted letters are the likeliest errors, and keep all typed letters.
            return max(
                counts,
                key=lambda edit: (set(word) <= set(edit) and len(edit) >= len(word), counts[edit]),
            )
        similar = self.list_completions(word[:SHARED_PREFIX_CHARS], MAX_COMPARED_WORDS)
        return next(iter(get_close_matches(word, similar, 1, cutoff=0.8)), None)

    def _count_words(self, words: Iterable[str]) -> dict[str, int]:
        items = sorted(SURFACE_FORM_PREFIX + word for word in words)
        counts = self._index.count_words(items, is_public=self._is_public)
        return {item.removeprefix(SURFACE_FORM_PREFIX): counts[item] for item in sorted(counts)}


def generate_single_edits(word: str) -> set[str]:
    """Return the words with one letter deleted, inserted or replaced, or with two transposed."""
    letters = set(word).union(*(alphabet for alphabet in _ALPHABETS if word[0] in alphabet))
    edits = set()
    for index in range(len(word) + 1):
        head, tail = word[:index], word[index:]
        edits |= {head + tail[1:], head + tail[1:2] + tail[:1] + tail[2:]}
        edits |= {head + letter + rest for letter in letters for rest in (tail, tail[1:])}
    return edits - {word}
