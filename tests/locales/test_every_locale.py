import pkgutil
import tomllib
from pathlib import Path

import pytest
import snowballstemmer

from gistmill.locales import LOCALES, language_of, locale_for
from gistmill.locales.languages import load_language, load_unsupported_codes

SAMPLES = tomllib.loads(Path(__file__).with_name("samples.toml").read_text(encoding="utf-8"))

every_locale = pytest.mark.parametrize("code", LOCALES)


def sample_text(code):
    return ("" if code in ("ja", "zh") else " ").join(SAMPLES[code]["sentences"])


def test_every_language_that_snowball_stems_has_a_locale():
    modules = [module.name for module in pkgutil.iter_modules(snowballstemmer.__path__)]
    algorithms = {name.removesuffix("_stemmer") for name in modules if name.endswith("_stemmer")}
    variants = {"porter", "dutch_porter", "earlymodernenglish"}
    assert algorithms - variants == {load_language(code).stemmer for code in LOCALES} - {""}


def test_major_languages_without_snowball_have_a_locale():
    assert {"bn", "he", "ja", "kn", "ko", "te", "th", "vi", "zh"} <= set(LOCALES)


def test_no_code_belongs_to_two_languages():
    claimed = [
        other for c in LOCALES for other in load_language(c).aliases | load_language(c).covers
    ]
    codes = [*LOCALES, *claimed, *load_unsupported_codes()]
    assert len(codes) == len(set(codes))


@every_locale
def test_sentences_are_found(code):
    assert locale_for(code).sentences(sample_text(code)) == SAMPLES[code]["sentences"]


@every_locale
def test_words_are_whole(code):
    locale, text = locale_for(code), sample_text(code)
    bare = [word.strip(".,?؟।։۔。").lower() for word in text.split()]
    if locale.spaced:
        assert locale.words(text) == bare
    else:
        assert "".join(locale.units(text)) == "".join(bare).replace("。", "")
    assert len(locale.stems(text)) == len(locale.words(text))


@every_locale
def test_terms_lose_the_stop_words_and_keep_the_content(code):
    locale, text = locale_for(code), sample_text(code)
    assert SAMPLES[code]["stop"] in locale.units(text)
    assert locale.terms(SAMPLES[code]["stop"]) == []
    assert 4 <= len(locale.terms(text)) < len(locale.words(text))


@every_locale
def test_each_stop_word_is_in_normalized_form(code):
    locale = locale_for(code)
    assert [word for word in locale.stop_words if locale.terms(word)] == []


@every_locale
def test_forms_of_a_word_share_a_stem_where_there_is_a_stemmer(code):
    locale = locale_for(code)
    if load_language(code).stemmer or load_language(code).suffixes:
        first, second = SAMPLES[code]["forms"]
        assert locale.stems(first) == locale.stems(second) == [locale.stem(first)]
    else:
        assert locale.stems(sample_text(code)) == locale.words(sample_text(code))


@every_locale
def test_the_language_is_detected_from_the_text(code):
    assert language_of(sample_text(code)) == code


@every_locale
def test_a_right_declaration_is_kept(code):
    assert language_of(sample_text(code), f"{code}_ch") == f"{code}-CH"
