"""The interface of a search engine. Parsing, rescoring and snippets are implemented above it."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from msgspec import Struct

from gistmill.errors import GistmillError
from gistmill.index.documents import FieldTerms, StoredFields, compute_digest

#: Adjacent terms. The last may end with "*", which makes it a prefix.
Phrase = tuple[str, ...]
#: The weight of a match in the title, a heading or inbound anchor text, beyond one in the text.
NAME_BOOST = 0.5


@dataclass(frozen=True, slots=True)
class BooleanQuery:
    #: A match must contain one of these, if there are any. Each has a boost for BM25.
    optional: Mapping[Phrase, float] = field(default_factory=dict)
    #: A match must contain a phrase from each group, and no excluded phrase.
    required: tuple[frozenset[Phrase], ...] = ()
    excluded: frozenset[Phrase] = frozenset()


class Candidate(Struct, frozen=True):
    """A matching entry, with what rescoring needs."""

    url: str
    part: int
    lang: str
    digest: str
    preference: str
    translation_key: str
    title: str
    headings: str
    summary: str
    body: str
    secondary: str
    anchors: str


def build_candidate(stored: StoredFields, terms: FieldTerms, anchor_terms: str) -> Candidate:
    return Candidate(
        stored.url,
        stored.part,
        stored.lang,
        stored.digest,
        stored.preference,
        terms.translation_key,
        terms.title,
        terms.headings,
        terms.summary,
        terms.body,
        terms.secondary,
        anchor_terms,
    )


def build_identity_term(key: str) -> str:
    """Return the filter term of a candidate's `digest` or `translation_key`."""
    return "!id:" + compute_digest(key)


def build_filter_terms(stored: StoredFields, terms: FieldTerms) -> str:
    keys = filter(None, (stored.digest, terms.translation_key))
    return " ".join([terms.filters, *map(build_identity_term, keys)])


def is_filter_term(term: str) -> bool:
    return ":" in term or term.startswith("!")


class DamagedSearchIndexError(GistmillError):
    """The search index cannot be read, and must be rebuilt."""


class SearchIndex(ABC):
    """A view of the entries as of the moment that it was opened."""

    @abstractmethod
    def retrieve(self, query: BooleanQuery, limit: int) -> list[Candidate]:
        """Return the best matches by BM25, in an order that does not depend on `limit`."""

    @abstractmethod
    def count(self, queries: Sequence[BooleanQuery]) -> list[int]:
        """Return the number of matches of each query."""

    @abstractmethod
    def list_terms(self, prefix: str, limit: int, *, is_public: bool = False) -> list[str]:
        """Return the most frequent filter terms or dictionary items that start with `prefix`."""

    @abstractmethod
    def count_words(self, words: Sequence[str], *, is_public: bool = False) -> dict[str, int]:
        """Return the document frequency of each dictionary item in `words` that occurs."""
