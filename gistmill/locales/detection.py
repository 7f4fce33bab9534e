"""Detect a text's language from its script, stop words and distinctive letters."""

import re
import unicodedata
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache, lru_cache

from gistmill.locales.languages import LOCALES, UNDETERMINED, load_language, load_unsupported_codes
from gistmill.locales.tags import get_locale_code, normalize_tag

#: A long text is sampled in evenly spaced slices, so that one banner or listing cannot dominate.
SLICE_COUNT = 6
SLICE_CHARS = 250
#: The information in one character of these scripts, relative to one alphabetic letter.
SCRIPT_WEIGHTS = {"Han": 3, "Hiragana": 2, "Katakana": 2, "Hangul": 2}
#: Latin names and code appear in every script, so another script dominates from this ratio.
MIN_DOMINANT_SCRIPT_RATIO = 0.25
#: A declared language is overridden if another script dominates and its own is below this ratio.
MIN_DECLARED_SCRIPT_RATIO = 0.2
#: Overriding a declared language requires about one sentence of text.
MIN_OVERRIDE_LETTERS = 30
#: In the same script, it also requires this many matches that the declared language lacks,
MIN_OVERRIDE_MATCHES = 4
#: and this multiple of the matches that only the declared language has.
OVERRIDE_MATCH_RATIO = 3
#: Matches per distinct word: about 1 in 4 for prose, and under 1 in 20 for another language.
PROSE_DENSITY = 0.15
NOISE_DENSITY = 0.05
_ASCII_RUN = re.compile(r"[\x00-\x7f]+")
_NOT_LETTERS = bytes(code for code in range(128) if not chr(code).isalpha())


@dataclass(frozen=True, slots=True)
class LanguageFeatures:
    """Script and stop-word counts of a text sample."""

    #: The weighted number of letters in each script.
    scripts: Counter[str]
    #: The stop words and distinctive letters that occur, by language code.
    matches: defaultdict[str, set[str]]
    distinct_word_count: int

    @property
    def script(self) -> str:
        """The dominant script, or "" if the sample has no letters."""
        total = self.scripts.total()
        if total - self.scripts["Latin"] < MIN_DOMINANT_SCRIPT_RATIO * total:
            return "Latin"
        return next((script for script, _ in self.scripts.most_common() if script != "Latin"), "")

    def get_script_ratio(self, code: str) -> float:
        """Return the weighted fraction of letters that are in the scripts of language `code`."""
        return (
            sum(self.scripts[script] for script in load_language(code).scripts)
            / self.scripts.total()
        )

    def get_match_density(self, code: str) -> float:
        return len(self.matches[code]) / max(1, self.distinct_word_count)


def language_of(text: str, declared: str = "") -> str:
    """Return the BCP 47 tag of `text`: `declared`, unless that is missing, invalid or wrong."""
    features = _extract_features(_sample_text(text))
    predicted, tag = _predict_language(features), normalize_tag(declared)
    if (code := get_locale_code(tag)) != UNDETERMINED:
        return predicted if _overrides_declared(predicted, code, features) else tag
    if tag.partition("-")[0] in load_unsupported_codes():
        # An unsupported language would lose to any related one, so only English overrides it.
        is_english = predicted == "en" and features.get_match_density("en") >= PROSE_DENSITY
        return (
            predicted
            if is_english and len(features.matches["en"]) >= 2 * MIN_OVERRIDE_MATCHES
            else tag
        )
    return predicted


def _sample_text(text: str) -> str:
    if len(text) > SLICE_COUNT * SLICE_CHARS:
        starts = range(0, len(text) - SLICE_CHARS + 1, len(text) // SLICE_COUNT)
        text = " ".join([text[start : start + SLICE_CHARS] for start in starts])
    return unicodedata.normalize("NFC", text).lower()


def _extract_features(sample: str) -> LanguageFeatures:
    scripts: Counter[str] = Counter()
    # ASCII is nearly all of a Latin text, and is counted much faster as bytes.
    scripts["Latin"] = len(sample.encode("ascii", "ignore").translate(None, _NOT_LETTERS))
    characters = Counter("" if sample.isascii() else _ASCII_RUN.sub("", sample))
    for character, count in characters.items():
        if script := _get_script(character):
            scripts[script] += count * SCRIPT_WEIGHTS.get(script, 1)
    words = set(sample.replace(",", " ").split())
    by_word, by_letter = _index_codes_by_marker()
    matches = defaultdict(set)
    for observed, codes_by_marker in (words, by_word), (characters.keys(), by_letter):
        for marker in codes_by_marker.keys() & observed:
            for code in codes_by_marker[marker]:
                matches[code].add(marker)
    return LanguageFeatures(scripts, matches, len(words))


def _predict_language(features: LanguageFeatures) -> str:
    candidates = _index_codes_by_script().get(features.script)
    if not candidates:
        return UNDETERMINED
    best_code = max(
        candidates,
        key=lambda code: (
            len(features.matches.get(code, ())),
            # Only Japanese has kana as well as Han.
            not load_language(code).spaced and features.get_script_ratio(code),
            load_language(code).prevalent,
        ),
    )
    # Too many languages use the Latin script for it to identify one.
    if features.script == "Latin" and features.get_match_density(best_code) < NOISE_DENSITY:
        return UNDETERMINED
    return best_code


def _overrides_declared(predicted: str, declared: str, features: LanguageFeatures) -> bool:
    if predicted == declared or features.scripts.total() < MIN_OVERRIDE_LETTERS:
        return False
    # Latin names and code alone do not show that a page in another script is wrongly declared.
    is_foreign = features.script not in ("Latin", *load_language(declared).scripts)
    if is_foreign and features.get_script_ratio(declared) < MIN_DECLARED_SCRIPT_RATIO:
        return True
    predicted_matches, declared_matches = features.matches[predicted], features.matches[declared]
    return len(predicted_matches - declared_matches) >= max(
        MIN_OVERRIDE_MATCHES, OVERRIDE_MATCH_RATIO * len(declared_matches - predicted_matches)
    )


@lru_cache(maxsize=16_384)
def _get_script(character: str) -> str:
    """Return a letter's script, such as "Greek" or "Han", or "" for any other character."""
    if not character.isalpha():
        return ""
    name = unicodedata.name(unicodedata.normalize("NFKC", character)[0], "")
    script = name.replace("-", " ").partition(" ")[0].title()
    return "Han" if script in ("Cjk", "Ideographic") else script


@cache
def _index_codes_by_script() -> dict[str, list[str]]:
    codes = defaultdict(list)
    for code in LOCALES:
        for script in load_language(code).scripts:
            codes[script].append(code)
    return dict(codes)


@cache
def _index_codes_by_marker() -> tuple[dict[str, list[str]], dict[str, list[str]]]:
    """Return the language codes for each stop word, and for each distinctive letter."""
    by_word: defaultdict[str, list[str]] = defaultdict(list)
    by_letter: defaultdict[str, list[str]] = defaultdict(list)
    for code in LOCALES:
        data = load_language(code)
        for word in data.stop_words:
            (by_word if data.spaced else by_letter)[word].append(code)
        for letter in data.letters:
            by_letter[letter].append(code)
    return dict(by_word), dict(by_letter)
