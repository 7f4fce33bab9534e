"""The entry that the index stores for a page, and its summarizer settings."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from gistmill.page import Page


@dataclass(frozen=True, slots=True)
class Budget:
    """Limits on a summary's length. Every limit that is set applies."""

    max_chars: int | None = None
    max_words: int | None = None
    max_sentences: int | None = None
    #: A fraction of the characters of the page's text.
    max_ratio: float | None = None


DEFAULT_BUDGET = Budget(max_chars=300)


@dataclass(frozen=True, slots=True)
class SummarizerSpec:
    """A summarizer by name, with its options and its budget."""

    name: str = "learned"
    options: Mapping[str, Any] = field(default_factory=dict)
    budget: Budget = DEFAULT_BUDGET

    def __str__(self) -> str:
        """The name and options as `--summarizer` takes them."""
        options = ",".join(
            f"{key}={format_option_value(value)}" for key, value in self.options.items()
        )
        return f"{self.name}:{options}" if options else self.name


def format_option_value(value: object) -> str:
    if isinstance(value, list | tuple):
        return "+".join(map(format_option_value, value))
    return str(value).lower() if isinstance(value, bool) else str(value)


@dataclass(frozen=True, slots=True)
class Entry:
    """A page with its summary. Entry hooks may edit all but `page`, the source of new summaries."""

    page: Page = field(repr=False)
    title: str
    description: str
    summary: str | None
    #: Why there is no summary.
    reason: str | None
    keywords: tuple[str, ...]
    fields: Mapping[str, Any]
    choice: SummarizerSpec
    plugins: tuple[str, ...] = ()
    #: Whether it was fetched with credentials.
    private: bool = False

    @property
    def url(self) -> str:
        return self.page.url

    @property
    def part(self) -> int:
        return self.page.part

    @property
    def lang(self) -> str:
        return self.page.lang

    @property
    def text(self) -> str:
        return self.page.text

    @property
    def summarizer(self) -> str:
        return str(self.choice)

    def as_dict(self) -> dict[str, Any]:
        """Return the object that `--json` prints."""
        return {
            "url": self.url,
            "part": self.part,
            "title": self.title,
            "lang": self.lang,
            "summary": self.summary,
            "summarizer": self.summarizer,
            "reason": self.reason,
            "description": self.description,
            "keywords": list(self.keywords),
            "canonical": self.page.canonical,
            "published": self.page.published,
            "modified": self.page.modified,
            "media_type": self.page.media_type,
            "fields": dict(self.fields),
            "text": self.text,
        }
