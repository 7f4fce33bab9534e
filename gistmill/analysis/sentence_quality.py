"""Grade sentences by how well they read without their context."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from pathlib import Path

from gistmill.locales import Locale

CUES_FILE = Path(__file__).with_name("cues.toml")


class SentenceQuality(IntEnum):
    """Lower is better. A summary uses the best quality that the page has."""

    STANDALONE = 0
    #: Depends on the previous sentence, and is acceptable if that is in the summary too.
    DEPENDENT = 1
    #: Part of a reference entry, whose defined term the summary would not show.
    DEFINITION = 2
    #: Prose, but unfinished, very short, an aside, or a lead-in to a list.
    WEAK = 3
    #: A label or a byline: short, and without a terminator.
    FRAGMENT = 4
    #: Text that the site repeats, or a notice about cookies, newsletters and the like.
    BOILERPLATE = 5
    #: Code, table cells, or no words at all.
    NON_TEXT = 6


#: Shorter text without a terminator is a label, not a sentence.
MIN_UNFINISHED_CHARS = 70
#: The minimum word count, which excludes "Read more." and "Table 7.1.".
MIN_WORDS = 3
MIN_DEFINITION_WORDS = 7
#: The length of a full line of text that was wrapped for a terminal or an email.
WRAPPED_CHARS = range(60, 81)

# The semicolon is the Greek question mark.
_TERMINATORS = frozenset(".!?。！？．｡।॥؟۔։።…;")
_CLOSERS = "\"'”’“‘»«›)]）」』 \u00a0\u202f\u200e\u200f"
#: Most sentences have none of these, and skip the two slower patterns.
_SYMBOL = re.compile(r"[|¶{}<>\t=_*│;$#\[\]/@©→»►•()（）「」]")
_NON_TEXT = re.compile(
    r"\|.*\||¶|\t|│|>>>|\{[^{};=:]*[;=:][^{}]*\}|(?:[{}]|\);)$|</\w+>|[-=_*]{4}"
    r"|^[$#>] |^[\w.]+ [-+]?= \S+$"
)
_ASIDE = re.compile(
    r"(?<![\w\])])\[\d+\]|\[\d+\]\.?$|://|www\.|\w@\w|[|©→►•] |^[(\[（].*[)\]）]\.?$"
)
_NAME_LINE = re.compile(r"([\w:.+-]{2,})(?:\(\w*\))?(?:,? [\w:.+-]+){0,5}? [-–—−] \S+ \S")
_VERSION = re.compile(r"\d\.\d+\.?$")
_BRACKETS = (("(", ")"), ("（", "）"), ("「", "」"), ("[", "]"))


@dataclass(frozen=True, slots=True)
class Cues:
    """A language's cue phrases from `cues.toml`. Each phrase ends with a space."""

    dependent: tuple[str, ...]
    exceptions: tuple[str, ...]
    aside: tuple[str, ...]
    #: Phrases by their longest word.
    boilerplate: dict[str, list[str]]
    notice: re.Pattern[str]


@cache
def _load_cue_tables() -> dict[str, dict[str, str]]:
    return tomllib.loads(CUES_FILE.read_text("utf-8"))


@cache
def _load_cues(locale: Locale) -> Cues:
    table = _load_cue_tables().get(locale.code, {})

    def parse_phrases(key: str) -> tuple[str, ...]:
        listed = (locale.words(phrase) for phrase in table.get(key, "").split(","))
        return tuple(" ".join(words) + " " for words in listed if words)

    boilerplate: dict[str, list[str]] = {}
    for phrase in parse_phrases("boilerplate"):
        boilerplate.setdefault(max(phrase.split(), key=len), []).append(phrase)
    labels = "|".join(re.escape(label.strip()) for label in table.get("notice", "¶").split(","))
    notice = re.compile(rf"(?i)(?:{labels})\s*(?:[:：]|$|\d+\.\d)")
    return Cues(
        parse_phrases("dependent"),
        parse_phrases("exceptions"),
        parse_phrases("aside"),
        boilerplate,
        notice,
    )


def has_unpunctuated_sentences(locale: Locale) -> bool:
    """Return whether the language ends sentences with a space, as Thai does."""
    return locale.code == "th"


def has_terminator(text: str) -> bool:
    return text.rstrip(_CLOSERS)[-1:] in _TERMINATORS


def is_complete(text: str) -> bool:
    """Return whether `text` may be a sentence, which excludes labels and menu items."""
    return len(text) >= MIN_UNFINISHED_CHARS or has_terminator(text)


def is_lead_in(text: str) -> bool:
    """Return whether `text` introduces a list or an example."""
    return text.endswith((":", "："))


def is_name_line(text: str, context: str) -> bool:
    """Return whether `text` is a manual page's "name - purpose", for a name that `context` has."""
    match = _NAME_LINE.match(text)
    return bool(match and match[1].casefold() in context.casefold())


def are_wrapped_lines(texts: Sequence[str]) -> bool:
    """Return whether `texts` are lines of hard-wrapped text, not paragraphs."""
    wrapped_count = sum(len(text) in WRAPPED_CHARS and not has_terminator(text) for text in texts)
    return wrapped_count >= max(3, 0.4 * len(texts))


def is_version_note(text: str) -> bool:
    return bool(_VERSION.search(text))


def is_reference_note(text: str, words: Sequence[str]) -> bool:
    """Return whether a reference entry's sentence is a stock note: "Stable since 2.1."."""
    return len(words) < MIN_DEFINITION_WORDS or is_version_note(text)


def starts_with_notice(text: str, locale: Locale) -> bool:
    """Return whether `text` starts with a label such as "Warning" or "Deprecated"."""
    return bool(_load_cues(locale).notice.match(text))


def grade_sentence(
    text: str, words: Sequence[str], title: str, locale: Locale, requires_terminator: bool
) -> SentenceQuality:
    """Return a sentence's quality, from its punctuation and its language's cue phrases."""
    has_symbol = _SYMBOL.search(text) or "--" in text or "www" in text
    if not words or ", ," in text or (has_symbol and _NON_TEXT.search(text)):
        return SentenceQuality.NON_TEXT
    cues = _load_cues(locale)
    is_terminated = has_terminator(text) or not requires_terminator
    if _is_boilerplate(words, title, cues):
        return SentenceQuality.BOILERPLATE
    if not (is_terminated or is_complete(text)):
        return SentenceQuality.FRAGMENT
    prefix = " ".join(words[:5]) + " "
    if prefix.startswith(cues.exceptions):
        prefix = ""
    if (
        not is_terminated
        or sum(not word[0].isdigit() for word in words[:8]) < MIN_WORDS
        or text[0] in "*,;:."
        or text.endswith(("...", "…"))
        or (text[-1] == ";" and locale.code != "el")
        or prefix.startswith(cues.aside)
        or (has_symbol and requires_terminator and _is_aside(text))
    ):
        return SentenceQuality.WEAK
    # A sentence can start with a lower-case identifier, which is ASCII.
    is_continuation = text[0].islower() and (locale.is_stop(words[0]) or not text[0].isascii())
    if is_continuation or prefix.startswith(cues.dependent):
        return SentenceQuality.DEPENDENT
    return SentenceQuality.STANDALONE


def _is_boilerplate(words: Sequence[str], title: str, cues: Cues) -> bool:
    """Return whether `words` contain a boilerplate phrase whose keyword is not in `title`."""
    return not cues.boilerplate.keys().isdisjoint(words) and any(
        f" {phrase}" in f" {' '.join(words)} " and word not in title.lower()
        for word in cues.boilerplate.keys() & words
        for phrase in cues.boilerplate[word]
    )


def _is_aside(text: str) -> bool:
    """Return whether `text` has a footnote marker or an address, or is a parenthetical."""
    is_unbalanced = any(text.count(left) != text.count(right) for left, right in _BRACKETS)
    return is_unbalanced or bool(_ASIDE.search(text))
