"""The results of a search."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from gistmill.entry import Entry
from gistmill.search.snippets import Snippet


@dataclass(frozen=True, slots=True)
class Hit:
    url: str
    #: The fragment and the heading of the section that the snippet is from.
    anchor: str
    section: str
    part: int
    title: str
    lang: str
    summary: str | None
    snippet: str
    marks: tuple[tuple[int, int], ...]
    fields: Mapping[str, Any]
    score: float
    entry: Entry = field(repr=False)
    passage: Snippet = field(repr=False)

    @staticmethod
    def create(entry: Entry, snippet: Snippet, score: float) -> Hit:
        return Hit(
            entry.url,
            snippet.anchor,
            snippet.section,
            entry.part,
            entry.title,
            entry.lang,
            entry.summary,
            snippet.text,
            snippet.marks,
            entry.fields,
            round(score, 3),
            entry,
            snippet,
        )

    @property
    def link(self) -> str:
        """The URL of the section that the snippet is from."""
        return f"{self.url}#{self.anchor}" if self.anchor and "#" not in self.url else self.url

    def as_dict(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in self.__match_args__[:-2]}


class Hits(list[Hit]):
    #: Whether no page has all the non-stop-word terms, after correction.
    closest = False
    #: The query with its corrections, if any word was corrected.
    suggestion: str | None = None
    #: Whether there are more hits after these.
    more = False
