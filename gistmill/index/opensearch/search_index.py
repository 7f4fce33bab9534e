"""OpenSearch as a SearchIndex. No user input is interpreted as query syntax."""

import re
from collections.abc import Iterable, Sequence
from itertools import batched, islice

from gistmill.index.documents import PRIVATE_TERM
from gistmill.index.opensearch.client import Client, Json
from gistmill.index.opensearch.documents import TERM_FIELD_NAMES, parse_candidate
from gistmill.index.search_index import (
    NAME_BOOST,
    BooleanQuery,
    Candidate,
    Phrase,
    SearchIndex,
    is_filter_term,
)

#: Each optional phrase takes two of the 1,024 clauses that OpenSearch allows.
MAX_OPTIONAL_PHRASES = 400
COUNT_BATCH_SIZE = 50
#: The number of terms that a prefix at the end of a phrase can expand to.
MAX_EXPANSIONS = 10_000
#: OpenSearch accepts no pattern over 1,000 characters, including escapes.
MAX_PREFIX_CHARS = 400
_CANDIDATE_FIELDS = [
    *("url", "part", "lang", "digest", "preference", "translation_key"),
    *(f"analyzed.{name}" for name in (*TERM_FIELD_NAMES, "anchors")),
]


class OpenSearchIndex(SearchIndex):
    def __init__(self, client: Client) -> None:
        self._client = client

    def retrieve(self, query: BooleanQuery, limit: int) -> list[Candidate]:
        search = {
            "query": _build_query(query),
            "sort": ["_score", "rank"],
            "_source": _CANDIDATE_FIELDS,
        }
        return list(map(parse_candidate, self._client.iter_hits(search, limit)))

    def count(self, queries: Sequence[BooleanQuery]) -> list[int]:
        counts = []
        for batch in batched(map(_build_query, queries), COUNT_BATCH_SIZE, strict=False):
            buckets = self._aggregate({"bool": {"should": batch}}, {"filters": {"filters": batch}})
            counts += [bucket["doc_count"] for bucket in buckets]
        return counts

    def list_terms(self, prefix: str, limit: int, *, is_public: bool = False) -> list[str]:
        if len(prefix) > MAX_PREFIX_CHARS:
            return []
        pattern = re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", prefix) + ".*"
        return list(
            self._count_terms(
                {"prefix": {"analyzed.dictionary": prefix}}, pattern, limit, is_public
            )
        )

    def count_words(self, words: Sequence[str], *, is_public: bool = False) -> dict[str, int]:
        query = {"terms": {"analyzed.dictionary": list(words)}}
        return self._count_terms(query, list(words), len(words), is_public) if words else {}

    def _count_terms(
        self, query: Json, include: object, limit: int, is_public: bool
    ) -> dict[str, int]:
        hidden = [_build_phrase_query((PRIVATE_TERM,))] if is_public else []
        terms = {"field": "analyzed.dictionary", "include": include, "size": limit}
        buckets = self._aggregate({"bool": {"filter": query, "must_not": hidden}}, {"terms": terms})
        return {bucket["key"]: bucket["doc_count"] for bucket in buckets}

    def _aggregate(self, query: Json, aggregation: Json) -> list[Json]:
        response = self._client.search({"query": query, "size": 0, "aggs": {"result": aggregation}})
        return list(response["aggregations"]["result"]["buckets"])


def _build_query(query: BooleanQuery) -> Json:
    optional = [
        _build_phrase_query(phrase, field, boost * field_boost)
        for phrase, boost in islice(query.optional.items(), MAX_OPTIONAL_PHRASES)
        for field, field_boost in (("text", 1), ("names", NAME_BOOST))
    ]
    return {
        "bool": {
            "should": optional,
            "minimum_should_match": int(bool(optional)),
            "filter": [_build_union(group) for group in query.required],
            "must_not": [_build_union(query.excluded)],
        }
    }


def _build_union(phrases: Iterable[Phrase]) -> Json:
    clauses = list(map(_build_phrase_query, sorted(phrases)))
    return {"bool": {"should": clauses}} if clauses else {"match_none": {}}


def _build_phrase_query(phrase: Phrase, field: str = "text", boost: float = 1) -> Json:
    field, text = f"analyzed.{'filters' if is_filter_term(phrase[0]) else field}", " ".join(phrase)
    if not text.endswith("*"):
        return {"match_phrase": {field: {"query": text, "boost": boost}}}
    if len(phrase) == 1:
        return {"prefix": {field: text[:-1]}}
    return {"match_phrase_prefix": {field: {"query": text[:-1], "max_expansions": MAX_EXPANSIONS}}}
