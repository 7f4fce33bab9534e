"""The tokenizer that the summarizers and search share.

Its rules depend on the script, so a quotation is tokenized as in its own language. Where a script
has no word boundaries, summarizers use overlapping character bigrams, and search uses characters,
which it matches as phrases. Neither needs a dictionary.
"""

import re
from collections.abc import Sequence
from functools import cache
from itertools import accumulate
from operator import add
from typing import TYPE_CHECKING
from unicodedata import normalize

if TYPE_CHECKING:
    import regex

#: Unicode normalization is quadratic in consecutive combining marks, so it runs in slices.
NORMALIZATION_SLICE_CHARS = 500

#: For `bytes.translate`: ASCII letters to lower case, and all else in ASCII but digits to spaces.
ASCII_WORDS = bytes(
    code if code > 127 else ord(chr(code).lower() if chr(code).isalnum() else " ")
    for code in range(256)
)
#: Anything but ASCII, a no-break space, a pilcrow, and typographic dashes and quotation marks.
_NON_ASCII_WORD_CHARACTER = re.compile("[^\x00-\x7f\xa0¶\u2010-\u2027]")
# Soft hyphens, joiners, direction marks and variation selectors.
_INVISIBLE = re.compile("[\xad\u200d-\u200f\u2060\ufe00-\ufe0f\ufeff]")
# Ligatures, Arabic presentation forms, and full-width and half-width forms. NFKC on all of the text
# would also glue "™" to its word and take Thai vowels apart.
_VARIANT_FORMS = re.compile("[\ufb00-\ufdff\ufe70-\ufefc\uff10-\uff19\uff21-\uff5a\uff66-\uff9f]+")
# A Thai consonant with the vowels and tone marks written before, above, below and after it.
_THAI_CLUSTER = re.compile("[เ-ไ]?.[\u0e30-\u0e3a\u0e45\u0e47-\u0e4e]*")
#: Text without these has only plain ASCII words, which a simpler pattern finds faster.
_NEEDS_TOKEN_PATTERN = re.compile(r"[^\x00-\x22$-*,-^`-\x7f‘’“”–—…·](?<![A-Za-z0-9]_)|__")
_ASCII_WORD = re.compile("([A-Za-z0-9]+)")
_LETTER_WITH_MARKS = re.compile(r".\W*")
_FIRST_HANGUL_SYLLABLE = "가"
# An apostrophe in a Ukrainian word, and the quotation marks of a Hebrew acronym, as typed.
_INNER_QUOTE = re.compile(r"(?<=[а-яіїєґ])['’](?=[а-яіїєґ])|(?<=[א-ת])['\"](?=[א-ת])")


def has_only_ascii_words(text: str) -> bool:
    return text.isascii() or not _NON_ASCII_WORD_CHARACTER.search(text)


def split_ascii_words(text: str) -> list[str]:
    """Return the lower-case words of a text that `has_only_ascii_words`."""
    return text.encode("ascii", "replace").translate(ASCII_WORDS).decode().split()


def split_words(chunk: str, *, pairs: bool = True) -> list[str]:
    """Return the lower-case words. If `pairs` is false, unspaced scripts yield characters."""
    if chunk.isascii():
        return split_ascii_words(chunk)
    words: list[str] = []
    for name, word, run, syllables, _ in get_token_pattern().findall(_fold_case_and_forms(chunk)):
        if run:
            units = split_characters(run)
            words.extend(
                map(add, units, units[1:], strict=False) if pairs and len(units) > 1 else units
            )
        elif syllables and not pairs and syllables < _FIRST_HANGUL_SYLLABLE:
            words.extend(syllables)
        elif token := (word or syllables or name[:1]).strip("\u200c"):
            words.append(token.replace("ʼ", "'").replace("״", '"').replace("׳", "'"))
    return words


def find_search_words(text: str) -> tuple[list[str], list[int]]:
    """Return the words as they are written, and their offsets. Here "C++" and "__" are words."""
    if not _NEEDS_TOKEN_PATTERN.search(text):
        pieces = _ASCII_WORD.split(text)
        return pieces[1::2], list(accumulate(map(len, pieces)))[:-1:2]
    words, offsets = list[str](), list[int]()
    for token in get_token_pattern().finditer(text):
        is_unspaced = token.lastgroup in ("run", "syllables")
        units = _LETTER_WITH_MARKS.findall(token[0]) if is_unspaced else [token[0]]
        words += units
        offsets += accumulate(map(len, units[:-1]), initial=token.start())
    return words, offsets


def split_characters(segment: str) -> Sequence[str]:
    """Return the user-perceived characters of a `segment` in one unspaced script."""
    return _THAI_CLUSTER.findall(segment) if "\u0e00" <= segment < "\u0e80" else segment


def _fold_case_and_forms(chunk: str) -> str:
    chunk = _VARIANT_FORMS.sub(lambda forms: normalize("NFKC", forms[0]), _INVISIBLE.sub("", chunk))
    slices = [
        normalize("NFC", chunk[i : i + NORMALIZATION_SLICE_CHARS])
        for i in range(0, len(chunk), NORMALIZATION_SLICE_CHARS)
    ]
    # str.lower() would turn "İ" into "i" and a loose dot.
    chunk = "".join(slices).replace("İ", "i").lower()
    return _INNER_QUOTE.sub(lambda quote: "״" if quote[0] == '"' else "ʼ", chunk)


@cache
def get_token_pattern() -> regex.Pattern[str]:
    """Return the pattern of a token. Exactly one of its named groups matches.

    It needs `regex`, since `re` splits words at vowel signs.
    """
    import regex

    unspaced = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
    letter = rf"[[\pL\pN\pM]--[{unspaced}]]"
    runs = "|".join(
        rf"(?:[{script}&&[\pL\pN]]\pM*)+"
        for script in (r"\p{Han}", r"\p{Hiragana}", r"[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]")
    )
    return regex.compile(
        rf"(?<name>[a-zA-Z](?:\+\+(?![a-zA-Z])|#(?!{letter})))"
        # A soft hyphen, a joiner, Persian's half space or a Hebrew acronym's mark can be in a word.
        rf"|(?<word>{letter}(?:{letter}|[\xad\u200c\u200d]|[׳״](?=[א-ת]))*+)"
        rf"|(?<run>{runs})"
        # Hangul is a token of its own, because its particles attach to Latin words and numbers.
        r"|(?<syllables>(?:[[\p{Katakana}ー]&&\pL]\pM*)+|\p{Hangul}+)"
        # Underscores separate words, but those around a name distinguish __all__ from "all".
        rf"|(?<underscores>(?<!{letter}|_)_{{1,2}}(?={letter})|(?<={letter})__(?!{letter}|_))",
        regex.V1,
    )
