"""A snapshot of a tantivy directory, as a SearchIndex."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache

import tantivy
from msgspec import DecodeError, msgpack
from tantivy import Occur, Query

from gistmill.index.documents import PRIVATE_TERM, FieldTerms, StoredFields
from gistmill.index.search_index import (
    NAME_BOOST,
    BooleanQuery,
    Candidate,
    DamagedSearchIndexError,
    Phrase,
    SearchIndex,
    build_candidate,
    build_filter_terms,
    is_filter_term,
)

_decode_candidate = msgpack.Decoder(Candidate).decode


def _build_schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_text_field("url", tokenizer_name="raw", index_option="basic")
    # The analyzer has produced the terms, so tantivy only splits them at white space.
    for name, index_option in (
        ("text", "position"),
        ("names", "position"),
        ("filters", "position"),
        ("words", "basic"),
    ):
        builder.add_text_field(name, tokenizer_name="whitespace", index_option=index_option)
    builder.add_bytes_field("payload", stored=True)
    return builder.build()


SCHEMA = _build_schema()


def build_tantivy_document(
    stored: StoredFields, terms: FieldTerms, anchors: str
) -> tantivy.Document:
    document = tantivy.Document()
    document.add_text("url", stored.url)
    for text in (terms.title, terms.summary, terms.body, terms.secondary, anchors):
        document.add_text("text", text)
    for text in (terms.title, terms.title, terms.headings, anchors):
        document.add_text("names", text)
    document.add_text("filters", build_filter_terms(stored, terms))
    document.add_text("words", terms.words)
    document.add_bytes("payload", msgpack.encode(build_candidate(stored, terms, anchors)))
    return document


@contextmanager
def convert_damage_errors() -> Iterator[None]:
    """Raise DamagedSearchIndexError for tantivy's errors, and its panics."""
    try:
        yield
    except BaseException as error:
        is_panic = type(error).__name__ == "PanicException"
        if is_panic or isinstance(error, ValueError | OSError | DecodeError):
            raise DamagedSearchIndexError(f"the search directory is damaged: {error}") from None
        raise


class TantivyIndex(SearchIndex):
    def __init__(self, searcher: tantivy.Searcher, *, has_deletions: bool) -> None:
        self._searcher, self._has_deletions = searcher, has_deletions
        self._has_private = searcher.doc_freq("filters", PRIVATE_TERM) > 0
        self._count_matches = lru_cache(maxsize=1 << 14)(self._count_uncached)
        self._list_terms = lru_cache(maxsize=1 << 12)(self._list_uncached)

    @convert_damage_errors()
    def retrieve(self, query: BooleanQuery, limit: int) -> list[Candidate]:
        searcher = self._searcher
        hits = searcher.search(self._build_query(query), min(limit, searcher.num_docs), False).hits
        return [_decode_candidate(searcher.doc(address)["payload"][0]) for _, address in hits]

    @convert_damage_errors()
    def count(self, queries: Sequence[BooleanQuery]) -> list[int]:
        return [self._count_matches(query.required, query.excluded) for query in queries]

    def list_terms(self, prefix: str, limit: int, *, is_public: bool = False) -> list[str]:
        return self._list_terms(prefix, limit, is_public)

    @convert_damage_errors()
    def count_words(self, words: Sequence[str], *, is_public: bool = False) -> dict[str, int]:
        counts = {word: self._searcher.doc_freq("words", word) for word in words}
        if visible := self._get_visibility_filter(is_public):
            for word in [word for word, count in counts.items() if count]:
                query = Query.term_query(SCHEMA, "words", word, "basic").and_must_match(visible)
                counts[word] = self._run_count(query)
        return {word: count for word, count in counts.items() if count}

    @convert_damage_errors()
    def _list_uncached(self, prefix: str, limit: int, is_public: bool) -> list[str]:
        field = "filters" if is_filter_term(prefix) else "words"
        visible = self._get_visibility_filter(is_public)
        return [term for term, _ in self._searcher.terms_with_prefix(field, prefix, visible, limit)]

    def _get_visibility_filter(self, is_public: bool) -> Query | None:
        """Return a filter if the term dictionary covers documents that must not be seen."""
        if is_public and self._has_private:
            return Query.all_query().and_must_not_match(_build_phrase_query((PRIVATE_TERM,)))
        return Query.all_query() if self._has_deletions else None

    def _count_uncached(
        self, required: tuple[frozenset[Phrase], ...], excluded: frozenset[Phrase]
    ) -> int:
        match [list(group) for group in required]:
            case [[[term]]] if not (
                self._has_deletions or self._drop_absent(excluded) or "*" in term
            ):
                return self._searcher.doc_freq("filters" if is_filter_term(term) else "text", term)
        return self._run_count(self._build_query(BooleanQuery({}, required, excluded)))

    def _run_count(self, query: Query) -> int:
        return int(self._searcher.search(query, 1).count)  # type: ignore[attr-defined]

    def _drop_absent(self, excluded: frozenset[Phrase]) -> frozenset[Phrase]:
        return excluded if self._has_private else excluded - {(PRIVATE_TERM,)}

    def _build_query(self, query: BooleanQuery) -> Query:
        scored = _build_union(
            Query.boost_query(_build_phrase_query(phrase, field), boost * field_boost)
            for phrase, boost in query.optional.items()
            for field, field_boost in (("text", 1), ("names", NAME_BOOST))
        )
        clauses = [
            (Occur.Must, Query.const_score_query(_build_union(map(_build_phrase_query, group)), 0))
            for group in query.required
        ]
        clauses += [
            (Occur.MustNot, _build_phrase_query(p)) for p in self._drop_absent(query.excluded)
        ]
        if query.optional and not clauses:
            return scored  # A plain union lets tantivy skip blocks that cannot reach the top.
        return Query.boolean_query([(Occur.Must, scored)] * bool(query.optional) + clauses)


def _build_union(queries: Iterable[Query]) -> Query:
    return Query.boolean_query([(Occur.Should, query) for query in queries])


def _build_phrase_query(phrase: Phrase, field: str = "text") -> Query:
    field = "filters" if is_filter_term(phrase[0]) else field
    if phrase[-1].endswith("*"):
        return (
            Query.phrase_prefix_query(SCHEMA, field, [*phrase[:-1], phrase[-1][:-1]])
            if phrase[1:]
            else Query.fuzzy_term_query(SCHEMA, field, phrase[0][:-1], distance=0, prefix=True)
        )
    if len(phrase) > 1:
        return Query.phrase_query(SCHEMA, field, list(phrase))
    return Query.term_query(SCHEMA, field, phrase[0], "freq")
