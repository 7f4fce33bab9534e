"""Run a query: expand it, retrieve candidates, collapse duplicates, rescore and build hits."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

from gistmill.entry import Entry
from gistmill.index import CrawlStore
from gistmill.index.documents import build_filter_term
from gistmill.index.search_index import (
    BooleanQuery,
    Candidate,
    Phrase,
    SearchIndex,
    build_identity_term,
)
from gistmill.index.search_settings import load_search_settings
from gistmill.locales import locale_for
from gistmill.search import exact_match, ranking
from gistmill.search.blending import ScoredCandidate, blend_scores
from gistmill.search.dictionary import TermDictionary
from gistmill.search.hits import Hit, Hits
from gistmill.search.query import Query, parse_query
from gistmill.search.query_builder import ExpandedQuery, QueryBuilder
from gistmill.search.snippets import build_snippet

if TYPE_CHECKING:
    from gistmill.search.semantic import SemanticIndex, Similarities

#: The number of candidates that are rescored. Later hits keep BM25's order, so paging is stable.
RESCORED_COUNT = 30
#: For a query of at most this many clauses, this many candidates are also scored for exact matches.
MAX_EXACT_MATCH_CLAUSES, EXACT_MATCH_COUNT = 4, 15
#: The limits on retrievals that skip the groups already seen, and on the members of those groups.
MAX_RETRIEVALS, MAX_GROUP_MEMBERS = 20, 500


class Searcher:
    def __init__(
        self,
        store: CrawlStore,
        index: SearchIndex,
        semantic_index: SemanticIndex | None,
        *,
        is_public: bool,
        prefer_lang: str,
    ) -> None:
        self._index, self._semantic_index, self._is_public = index, semantic_index, is_public
        self._preferred_code = locale_for(prefer_lang).code if prefer_lang else ""
        self._dictionary = TermDictionary(index, is_public=is_public)
        self._settings = list(load_search_settings(store).values())
        self._load_entries = cache(store.load_entries)

    def search(self, text: str, limit: int, offset: int) -> Hits:
        hits = Hits()
        query = parse_query(text, lambda prefix: bool(self._dictionary.list_terms(prefix, 1)))
        synonyms = [group for settings in self._settings for group in settings.synonyms]
        expanded = QueryBuilder(self._dictionary, synonyms).expand(query)
        if not (expanded.retrieval.optional or expanded.retrieval.required):
            return hits
        if expanded.corrections:
            hits.suggestion = expanded.apply_corrections(text)
        count = max(offset + limit + 1, RESCORED_COUNT)
        while True:
            candidates = self._retrieve_distinct(expanded.retrieval, count)
            scorer = ranking.Scorer(
                expanded.terms, candidates[:RESCORED_COUNT], self._dictionary.block_languages
            )
            ranked = self._rescore(candidates, scorer, query, expanded)
            if len(ranked) > offset + limit or len(candidates) < count:
                break
            count *= 2  # Rescoring has dropped some candidates.
        if similarities := self._compute_similarities(query, expanded):
            ranked = self._blend(ranked, similarities, scorer, expanded)
        hits.more = len(ranked) > offset + limit
        hits.closest = bool(ranked) and not self._has_full_match(expanded, candidates)
        for scored in ranked[offset : offset + limit]:
            candidate = scored.candidate
            if entry := self._load_entry(candidate):
                patterns = scorer.get_patterns(candidate.lang).words
                snippet = build_snippet(entry, candidate.body, scored.passage_index, patterns)
                hits.append(Hit.create(entry, snippet, scored.score))
        return hits

    def _retrieve_distinct(self, query: BooleanQuery, count: int) -> list[Candidate]:
        """Return up to `count` candidates, one for each group of duplicates or translations."""
        groups: dict[str, list[Candidate]] = {}
        remaining = query
        for _ in range(MAX_RETRIEVALS):
            batch = self._index.retrieve(remaining, count)
            for candidate in batch:
                _add_to_group(groups, candidate)
            distinct = list({id(members): members for members in groups.values()}.values())
            if len(batch) < count or len(distinct) >= count:
                break
            seen = {(build_identity_term(key),) for key in groups}
            remaining = replace(query, excluded=query.excluded | seen)
        self._complete_groups(query, groups)
        return [self._select_member(members) for members in distinct[:count]]

    def _complete_groups(self, query: BooleanQuery, groups: dict[str, list[Candidate]]) -> None:
        """Add the matching members that may be preferred to those that were retrieved."""
        retrieved = {(c.url, c.part): c for members in groups.values() for c in members}.values()
        counts = Counter(candidate.digest for candidate in retrieved)
        lookups: list[tuple[set[str], tuple[frozenset[Phrase], ...]]] = [
            ({digest for digest, count in counts.items() if count > 1}, ())
        ]
        if self._preferred_code:
            language = frozenset([(build_filter_term("lang", self._preferred_code),)])
            lookups.append(({c.translation_key for c in retrieved} - {""}, (language,)))
        for keys, filters in lookups:
            if keys:
                members = frozenset((build_identity_term(key),) for key in keys)
                lookup = replace(query, required=(*query.required, members, *filters))
                for candidate in self._index.retrieve(lookup, MAX_GROUP_MEMBERS):
                    _add_to_group(groups, candidate)

    def _select_member(self, members: Sequence[Candidate]) -> Candidate:
        """Return the best match in the preferred language, at its preferred URL."""
        preferred = (c for c in members if locale_for(c.lang).code == self._preferred_code)
        best = next(preferred, members[0])
        return min((c for c in members if c.digest == best.digest), key=lambda c: c.preference)

    def _rescore(
        self,
        candidates: Sequence[Candidate],
        scorer: ranking.Scorer,
        query: Query,
        expanded: ExpandedQuery,
    ) -> list[ScoredCandidate]:
        def score_matches(batch: Sequence[Candidate]) -> list[ScoredCandidate]:
            # Without a filter, a score of 0 means that only another language's stem matched.
            items = (self._score_candidate(candidate, scorer) for candidate in batch)
            return [
                item
                for item in items
                if item.score
                or not (
                    expanded.retrieval.optional and scorer.get_patterns(item.candidate.lang).words
                )
            ]

        scored = score_matches(candidates[:RESCORED_COUNT])
        scored.sort(key=lambda item: (-item.score, item.candidate.preference))
        clauses = query.text_clauses
        if 0 < len(clauses) <= MAX_EXACT_MATCH_CLAUSES:
            typed = _get_corrected_text(query, expanded)
            for item in scored[:EXACT_MATCH_COUNT]:
                if entry := self._load_entry(item.candidate):
                    features = exact_match.extract_exact_match_features(typed, entry)
                    item.score += math.sumprod(exact_match.WEIGHTS, features) * self._get_boost(
                        entry.url
                    )
            scored.sort(key=lambda item: -item.score)
        for item in score_matches(candidates[RESCORED_COUNT:]):
            item.score = min(item.score, scored[-1].score) if scored else item.score
            scored.append(item)
        return scored

    def _compute_similarities(self, query: Query, expanded: ExpandedQuery) -> Similarities | None:
        """A query of only phrases and filters is about exact words."""
        if not self._semantic_index or all(clause.is_strict for clause in query.text_clauses):
            return None
        return self._semantic_index.compare(_get_corrected_text(query, expanded))

    def _blend(
        self,
        ranked: Sequence[ScoredCandidate],
        similarities: Similarities,
        scorer: ranking.Scorer,
        expanded: ExpandedQuery,
    ) -> list[ScoredCandidate]:
        """Add the pages that are closest in meaning, and rerank with their similarities."""
        head = list(ranked[:RESCORED_COUNT])
        digests = set(similarities.list_closest_digests(RESCORED_COUNT))
        if digests := digests - {item.candidate.digest for item in head}:
            members = frozenset((build_identity_term(digest),) for digest in digests)
            lookup = replace(
                expanded.retrieval, optional={}, required=(*expanded.retrieval.required, members)
            )
            shown_keys = {item.candidate.translation_key for item in head} - {""}
            for candidate in self._retrieve_distinct(lookup, len(digests)):
                if candidate.translation_key not in shown_keys:
                    head.append(self._score_candidate(candidate, scorer))
        blended = blend_scores(head, similarities.get_value, self._get_boost)
        shown = {key for item in head for key in _get_group_keys(item.candidate)}
        tail = (
            item
            for item in ranked[RESCORED_COUNT:]
            if shown.isdisjoint(_get_group_keys(item.candidate))
        )
        return [*blended, *(replace(item, score=0) for item in tail)]

    def _score_candidate(self, candidate: Candidate, scorer: ranking.Scorer) -> ScoredCandidate:
        features, passage_index = scorer.extract_features(candidate)
        score = math.sumprod(ranking.WEIGHTS, features) * self._get_boost(candidate.url)
        return ScoredCandidate(candidate, score, passage_index)

    def _has_full_match(self, expanded: ExpandedQuery, candidates: Sequence[Candidate]) -> bool:
        groups = [[f" {' '.join(phrase)} " for phrase in group] for group in expanded.conjunction]
        if any(
            all(any(text in c.body for text in group) for group in groups) for c in candidates[:3]
        ):
            return True
        retrieval = expanded.retrieval
        conjunction = BooleanQuery(
            {}, (*retrieval.required, *expanded.conjunction), retrieval.excluded
        )
        return bool(self._index.retrieve(conjunction, 1))

    def _get_boost(self, url: str) -> float:
        return math.prod(settings.get_boost(url) for settings in self._settings)

    def _load_entry(self, candidate: Candidate) -> Entry | None:
        """Return the candidate's entry, unless it has been deleted or made private meanwhile."""
        entries = (e for e in self._load_entries(candidate.url) if e.part == candidate.part)
        return next((entry for entry in entries if not (self._is_public and entry.private)), None)


def _get_corrected_text(query: Query, expanded: ExpandedQuery) -> str:
    return expanded.apply_corrections(" ".join(clause.source for clause in query.text_clauses))


def _get_group_keys(candidate: Candidate) -> Iterator[str]:
    return filter(None, (candidate.digest, candidate.translation_key))


def _add_to_group(groups: dict[str, list[Candidate]], candidate: Candidate) -> None:
    """Add `candidate` to the group that has its digest or its translation key, or to a new one."""
    members = groups.get(candidate.digest) or groups.get(candidate.translation_key) or []
    members.append(candidate)
    for key in _get_group_keys(candidate):
        groups.setdefault(key, members)
