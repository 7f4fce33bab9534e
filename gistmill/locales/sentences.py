"""Split a block into sentences: sentencex proposes boundaries, and rules reject false ones."""

import re
from collections.abc import Iterator

from gistmill.locales.languages import Language, load_language

#: sentencex is quadratic on some text, so it reads this many characters at a time.
WINDOW_CHARS = 2000
#: Overlap after a window without a boundary, so that one at the window's edge is detected.
OVERLAP_CHARS = 100
#: Characters to inspect before a period. No abbreviation or list number is longer.
LOOKBEHIND_CHARS = 16
#: Before a lower-case letter, a word this short is an abbreviation. After a longer word, the next
#: sentence more often starts with an identifier.
MAX_ABBREVIATION_CHARS = 3
#: Thai separates both clauses and sentences with spaces. A shorter segment is rarely a sentence.
MIN_UNPUNCTUATED_CHARS = 60

_CLOSERS = "」』）”’\"')"
# sentencex 1.0 panics on a wide space before a dot, and cannot take a lone surrogate.
_UNSAFE = re.compile(r"[\x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ud800-\udfff]")
#: sentencex would pair these with a later quotation mark, and find no boundary in between.
_APOSTROPHE = re.compile(r"['’](?:(?<!\w.)(?=\d\d|(?:em|til|tis|twas|n)\b)|(?<=[\ds].)(?= [a-z]))")
_TIME_OF_DAY = re.compile(r"[ap]\.m", re.IGNORECASE)
#: What follows a time of day within its sentence: a bracket, a time zone or a weekday.
_AFTER_TIME = re.compile(r"\s+(?:[(\[]|[A-Z]{2,4}\b|\w+days?\b|(?:Eastern|Central|Pacific) )")
_LIST_NUMBER = re.compile(r"\W*(?:\d+(?:\.\d+)*|[A-Za-z]|[IVX]+)\.")
_ORDINAL = re.compile(r"\d\d?")
# Spaces also surround numbers, Latin words and the repetition mark, and end nothing there.
_THAI_GAP = re.compile(r"(?<=[ก-ฮะ-ๅ็-์])\s+(?=[ก-ฮเ-ไ])")


def split_sentences(text: str, code: str) -> list[str]:
    """Return the stripped sentences of `text`, in linear time."""
    rules = load_language(code)
    sentences, start = [], 0
    for end in _iter_candidate_boundaries(text, code):
        if _is_boundary(text, start, end, rules):
            sentences.append(text[start:end].strip())
            start = end
    sentences.append(text[start:].strip())
    if rules.space_ends_sentence:
        sentences = [piece for sentence in sentences for piece in _split_at_spaces(sentence)]
    return list(filter(None, sentences))


def _iter_candidate_boundaries(text: str, code: str) -> Iterator[int]:
    """Yield the end offset of each sentence except the last."""
    from sentencex import segment  # type: ignore[import-untyped]

    offset = 0
    while offset < len(text):
        window = text[offset : offset + WINDOW_CHARS]
        pieces = segment(code, _mask_unsafe_characters(window))
        is_last, start = offset + WINDOW_CHARS >= len(text), offset
        # The last segment may continue in the next window.
        for piece in pieces[:-1]:
            if length := len(piece.rstrip()):
                yield offset + length
            offset += len(piece)
        if is_last:
            return
        if offset == start:
            offset += WINDOW_CHARS - OVERLAP_CHARS


def _mask_unsafe_characters(window: str) -> str:
    """Replace what sentencex mishandles, without changing any offset."""
    if "'" in window or "’" in window:
        window = _APOSTROPHE.sub("x", window)
    return window if window.isascii() else _UNSAFE.sub(" ", window)


def _is_boundary(text: str, start: int, end: int, rules: Language) -> bool:
    punctuation, following = text[end - 1], text[end : end + 1]
    if not following.isspace():
        if punctuation in _CLOSERS:
            return not text.startswith(tuple(rules.continuations), end)
        # The punctuation is inside an identifier or a URL, as in "threading.Thread".
        return not (punctuation in ".?!" and following.isascii())
    is_next_lowercase = text[end + 1 : end + 2].islower()
    if punctuation != ".":
        return not (is_next_lowercase and punctuation in _CLOSERS + "?!")
    if end - start <= LOOKBEHIND_CHARS and _LIST_NUMBER.fullmatch(text, start, end):
        return False
    word = text[max(start, end - LOOKBEHIND_CHARS) : end].split()[-1][:-1].lstrip("([“„«\"'")
    if rules.ordinal_dot and _ORDINAL.fullmatch(word):
        return False
    if _TIME_OF_DAY.fullmatch(word.lstrip("0123456789:")) and _AFTER_TIME.match(text, end):
        return False
    if text[end + 1 : end + 2] == "(" and (word == "etc" or "." in word.strip("0123456789.")):
        return False
    if is_next_lowercase and len(word) <= MAX_ABBREVIATION_CHARS:
        return False
    # English abbreviations occur in every language.
    return word.lower() not in rules.abbreviations and word.lower() not in ("e.g", "i.e")


def _split_at_spaces(text: str) -> Iterator[str]:
    start = 0
    while gap := _THAI_GAP.search(text, start + MIN_UNPUNCTUATED_CHARS):
        if len(text) - gap.end() < MIN_UNPUNCTUATED_CHARS // 2:
            break
        yield text[start : gap.start()]
        start = gap.end()
    yield text[start:]
