"""Expand a parsed query into weighted terms, in each of an index's languages."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise

from gistmill.index.analyzer import (
    MIN_COMPOUND_PART_CHARS,
    get_analyzer,
    normalize_word,
    split_query_words,
    strip_accents,
)
from gistmill.index.documents import MATCH_ALL_TERM
from gistmill.index.search_index import BooleanQuery, Phrase
from gistmill.locales import locale_for
from gistmill.locales.words import get_token_pattern
from gistmill.search.dictionary import TermDictionary
from gistmill.search.query import Clause, Query

#: The weights of a match that is not the word as typed.
SYNONYM_WEIGHT, VARIANT_WEIGHT, COMPLETION_WEIGHT = 0.8, 0.5, 0.2
#: The number of words that an unfinished word, and an explicit prefix, expand to.
MAX_COMPLETIONS, MAX_PREFIX_EXPANSIONS = 4, 50
MIN_UNFINISHED_CHARS = 3
#: The number of unknown words in a query that are corrected.
MAX_CORRECTIONS = 3
#: Letters that Hebrew and Arabic attach to the front of a word, such as "and", "the" and "in".
_ATTACHED_PREFIXES = {
    "he": ("ה", "ו", "ב", "ל", "מ", "ש", "כ", "וה", "מה", "שה", "וב", "ול"),
    "ar": ("ال", "و", "ب", "ل", "ف", "وال", "بال", "لل", "فال", "كال"),
}


@dataclass(slots=True)
class Alternative:
    weight: float
    #: The languages in which the phrase means the query's word.
    languages: set[str]
    idf: float = 0


@dataclass(slots=True)
class QueryTerm:
    """One word, identifier or phrase of a query, with every phrase that counts as a match."""

    alternatives: dict[Phrase, Alternative] = field(default_factory=dict)
    is_stop_word: bool = False
    idf: float = 0

    def add(self, phrases: Mapping[Phrase, set[str]], weight: float = 1) -> None:
        for phrase, languages in phrases.items():
            self.alternatives.setdefault(phrase, Alternative(weight, set())).languages |= languages

    def get_boost(self, phrase: Phrase) -> float:
        """Return the BM25 boost of `phrase`, which gives a rare alternative the term's own IDF."""
        alternative = self.alternatives[phrase]
        return alternative.weight * min(1, self.idf / alternative.idf if alternative.idf else 1)


@dataclass(frozen=True, slots=True)
class ExpandedQuery:
    terms: list[QueryTerm]
    #: For each OR group, the phrases of which a page needs one to have all the query's words.
    conjunction: tuple[frozenset[Phrase], ...]
    retrieval: BooleanQuery
    corrections: Mapping[str, str]

    def apply_corrections(self, text: str) -> str:
        if not self.corrections:
            return text
        return get_token_pattern().sub(
            lambda word: self.corrections.get(normalize_word(word[0]), word[0]), text
        )


class QueryBuilder:
    def __init__(self, dictionary: TermDictionary, synonyms: Iterable[Sequence[str]]) -> None:
        self._dictionary = dictionary
        self._synonyms = [[split_query_words(text) for text in group] for group in synonyms]
        self._corrections: dict[str, str] = {}

    def expand(self, query: Query) -> ExpandedQuery:
        terms_by_group = [
            [term for clause in group for term in self._expand_clause(clause, query)]
            for group in query.groups
        ]
        self._add_multiword_matches(query, terms_by_group)
        terms = list({tuple(t.alternatives): t for group in terms_by_group for t in group}.values())
        if all(term.is_stop_word for term in terms):
            for term in terms:
                term.is_stop_word = False
        self._assign_idf(terms)
        required, conjunction = [], []
        for group, group_terms in zip(query.groups, terms_by_group, strict=True):
            unions = [frozenset(term.alternatives) for term in group_terms if not term.is_stop_word]
            if any(clause.filter_term for clause in group) or all(c.is_quoted for c in group):
                required.append(self._match_strictly(group))
            else:
                conjunction += [frozenset().union(*unions)] if len(group) > 1 and unions else unions
        is_filter_only = any(len(g) > 1 and any(c.filter_term for c in g) for g in query.groups)
        optional: dict[Phrase, float] = {}
        for term in terms:
            for phrase in term.alternatives if not term.is_stop_word else ():
                optional[phrase] = max(term.get_boost(phrase), optional.get(phrase, 0))
        if is_filter_only and not conjunction:
            optional = {}
        if not (terms or required) and query.excluded:
            required.append(frozenset([(MATCH_ALL_TERM,)]))
        excluded = self._match_strictly(query.excluded) | self._dictionary.hidden_phrases
        retrieval = BooleanQuery(optional, tuple(required), excluded)
        return ExpandedQuery(terms, tuple(conjunction), retrieval, self._corrections)

    def _match_strictly(self, clauses: Iterable[Clause]) -> frozenset[Phrase]:
        """Return the phrases of `clauses`, without corrections or other expansions."""
        return frozenset(
            tuple(clause.filter_term + term for term in phrase)
            for clause in clauses
            for phrase in (self._analyze_clause(clause) if clause.words else [("",)])
        )

    def _analyze_clause(self, clause: Clause) -> dict[Phrase, set[str]]:
        dictionary = self._dictionary
        phrases = dictionary.analyze_words(clause.words)
        if clause.is_prefix:
            for phrase, languages in list(phrases.items()):
                phrases.setdefault((*phrase[:-1], strip_accents(clause.words[-1]) + "*"), languages)
        if len(clause.words) > 1 and clause.is_quoted:
            # A word typed without its accents may have another stem.
            for phrase, languages in list(phrases.items()):
                accented = [next(iter(self._list_accented(term)), term) for term in phrase]
                phrases.setdefault(tuple(accented), languages)
        return phrases

    def _list_accented(self, term: str) -> list[str]:
        return [
            other
            for other in self._dictionary.list_variants(term)
            if term.startswith(other[:-2]) and len(other) <= len(term) + 1
        ]

    def _expand_clause(self, clause: Clause, query: Query) -> Iterator[QueryTerm]:
        if clause.filter_term:
            return
        term = QueryTerm()
        term.add(self._analyze_clause(clause))
        if clause.is_prefix and len(clause.words) == 1:
            self._add_completions(term, clause.words[0], MAX_PREFIX_EXPANSIONS, 1)
        if clause.is_quoted or clause.is_prefix:
            yield term
        elif len(clause.words) == 1:
            yield self._expand_word(clause.words[0], query)
        elif any(map(_is_unspaced_character, clause.words)):
            for is_unspaced, run in groupby(clause.words, _is_unspaced_character):
                words = list(run)
                if is_unspaced:
                    yield from self._expand_characters(words)
                else:
                    yield from (self._expand_word(word, query) for word in words)
        else:
            self._add_joined(term, clause.words)
            if self._is_indexed(term):
                yield term
            else:
                yield from (self._expand_word(word, query) for word in clause.words)

    def _expand_characters(self, characters: list[str]) -> Iterator[QueryTerm]:
        """Yield the bigrams of text in a script without spaces."""
        if (
            len(characters) > 3 and characters[-1] == "ー"
        ):  # Katakana's final long vowel is optional.
            characters.pop()
        for bigram in pairwise(characters) if len(characters) > 1 else [characters]:
            term = QueryTerm()
            term.add(self._dictionary.analyze_words(bigram))
            yield term

    def _expand_word(self, word: str, query: Query) -> QueryTerm:
        dictionary = self._dictionary
        term = QueryTerm()
        term.add(dictionary.analyze_words([word]))
        term.is_stop_word = any(
            word in locale_for(lang).stop_words for lang in dictionary.languages
        )
        if term.is_stop_word:
            return term
        is_exact = self._is_indexed(term)
        self._add_variants(term, word, VARIANT_WEIGHT if is_exact else 1)
        self._add_synonyms([term], (word,))
        is_known = is_exact or self._is_indexed(term)
        if word == query.unfinished_word and len(word) >= MIN_UNFINISHED_CHARS:
            self._add_completions(term, word, MAX_COMPLETIONS, COMPLETION_WEIGHT if is_known else 1)
        if not (is_known or self._is_indexed(term)):
            self._repair_word(term, word)
        return term

    def _add_variants(self, term: QueryTerm, word: str, weight: float) -> None:
        dictionary = self._dictionary
        for (stem,), alternative in list(term.alternatives.items()):
            term.add(
                {(other,): alternative.languages for other in dictionary.list_variants(stem)},
                weight,
            )
            for lang in sorted(alternative.languages):
                term.add(
                    {(other,): {lang} for other in dictionary.list_compounds(stem, lang)}, weight
                )
        for lang in _ATTACHED_PREFIXES.keys() & dictionary.languages if not word.isascii() else ():
            prefixes = _ATTACHED_PREFIXES[lang]
            bases = {word, *(word.removeprefix(p) for p in prefixes if len(word) - len(p) >= 3)}
            forms = {prefix + base for base in bases for prefix in ("", *prefixes)}
            stems = sorted({(get_analyzer(lang).get_term(form),) for form in forms})
            counts = dictionary.count_phrases(stems)
            term.add({s: {lang} for s, count in zip(stems, counts, strict=True) if count}, weight)

    def _add_completions(self, term: QueryTerm, prefix: str, limit: int, weight: float) -> None:
        for word in self._dictionary.list_completions(prefix, limit):
            term.add(self._dictionary.analyze_words([word]), weight)

    def _add_joined(self, term: QueryTerm, words: Sequence[str], weight: float = 1) -> None:
        """Match `words` written as one, alone or as part of a camelCase name."""
        for (stem,), languages in self._dictionary.analyze_words(["".join(words)]).items():
            stems = [(stem,), *((other,) for other in self._dictionary.list_variants(stem))]
            counts = self._dictionary.count_phrases(stems)
            term.add(
                {s: languages for s, count in zip(stems, counts, strict=True) if count}, weight
            )

    def _add_synonyms(self, terms: Sequence[QueryTerm], words: Sequence[str]) -> None:
        analyze = self._dictionary.analyze_words
        phrases = analyze(words).keys() if self._synonyms else set()
        for group in self._synonyms:
            if any(not phrases.isdisjoint(analyze(synonym)) for synonym in group):
                for term in terms:
                    for synonym in group:
                        term.add(analyze(synonym), SYNONYM_WEIGHT)

    def _add_multiword_matches(self, query: Query, terms_by_group: list[list[QueryTerm]]) -> None:
        """Let adjacent words match their joined form, and a synonym of several words."""
        words = [
            (group[0].words[0], terms[0])
            if len(group) == len(terms) == len(group[0].words) == 1 and not group[0].is_strict
            else None
            for group, terms in zip(query.groups, terms_by_group, strict=True)
        ]
        max_length = max([2, *(len(synonym) for group in self._synonyms for synonym in group)])
        for length in range(2, max_length + 1):
            for start in range(len(words) - length + 1):
                if len(span := list(filter(None, words[start : start + length]))) == length:
                    span_words, span_terms = zip(*span, strict=True)
                    self._add_synonyms(span_terms, span_words)
                    for term in span_terms if length == 2 else ():
                        if not term.is_stop_word:
                            self._add_joined(term, span_words, VARIANT_WEIGHT)

    def _repair_word(self, term: QueryTerm, word: str) -> None:
        """Match an unknown word as two adjacent words, as its correction, or by its two parts."""
        dictionary = self._dictionary
        if split := dictionary.find_split(word):
            term.add(dictionary.analyze_words(split))
        if self._is_indexed(term) or len(self._corrections) >= MAX_CORRECTIONS:
            return
        if correction := dictionary.find_correction(word):
            self._corrections[word] = correction
            term.add(dictionary.analyze_words([correction]))
        elif split and min(map(len, split)) >= MIN_COMPOUND_PART_CHARS:
            for part in split:
                term.add(dictionary.analyze_words([part]), VARIANT_WEIGHT)

    def _is_indexed(self, term: QueryTerm) -> bool:
        return any(self._dictionary.count_phrases(list(term.alternatives)))

    def _assign_idf(self, terms: Sequence[QueryTerm]) -> None:
        """Set each phrase's IDF. A term has that of its most frequent phrase of the top weight."""
        terms = [term for term in terms if not term.is_stop_word]
        items = [item for term in terms for item in term.alternatives.items()]
        total, *counts = self._dictionary.count_phrases([(MATCH_ALL_TERM,), *(p for p, _ in items)])
        for (_, alternative), count in zip(items, counts, strict=True):
            alternative.idf = math.log(1 + (total - count + 0.5) / (count + 0.5)) if count else 0
        for term in terms:
            indexed = [a for a in term.alternatives.values() if a.idf]
            term.idf = min(indexed, key=lambda a: (-a.weight, a.idf)).idf if indexed else 0


def _is_unspaced_character(word: str) -> bool:
    return not word.isascii() and len(word) <= 3 and len(split_query_words(word * 2)) == 2
