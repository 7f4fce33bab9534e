import subprocess
import sys

import pytest

from gistmill.errors import ConfigError
from gistmill.locales import LOCALES, locale_for, validate_tag


@pytest.mark.parametrize("tag", ["de", "DE", "de-AT", "de_DE", " de ", "ger", "de_DE.UTF-8"])
def test_any_spelling_of_a_tag_gives_the_one_locale(tag):
    assert locale_for(tag) is locale_for("de")
    assert locale_for(tag).name == "German"


@pytest.mark.parametrize(
    ("tag", "normalized", "code"),
    [
        ("iw-il", "he-IL", "he"),
        ("in", "id", "id"),
        ("fra", "fr", "fr"),
        ("nb_no", "nb-NO", "no"),
        ("nn", "nn", "no"),
        ("ZH-hant-tw", "zh-Hant-TW", "zh"),
        ("es-419", "es-419", "es"),
        ("de-CH-1996", "de-CH", "de"),
        ("pt-BR, en", "pt-BR", "pt"),
    ],
)
def test_old_codes_are_rewritten_and_relatives_keep_theirs(tag, normalized, code):
    assert validate_tag(tag) == normalized
    assert locale_for(tag).code == code


@pytest.mark.parametrize("tag", ["zz", "", "und", "{{ lang }}", "../en"])
def test_an_unknown_tag_is_a_config_error_but_gets_a_neutral_locale(tag):
    with pytest.raises(ConfigError, match=", ".join(LOCALES)):
        validate_tag(tag)
    locale = locale_for(tag)
    assert locale.sentences("Kivuko kinaondoka. Barua zinafika.") == [
        "Kivuko kinaondoka.",
        "Barua zinafika.",
    ]
    assert locale.terms("The boats") == ["the", "boats"]


def test_locales_know_their_direction_and_spacing():
    assert {code for code in LOCALES if locale_for(code).rtl} == {"ar", "fa", "he", "ur", "yi"}
    assert {code for code in LOCALES if not locale_for(code).spaced} == {"ja", "th", "zh"}


def test_stemming_a_query_loads_nothing_heavy():
    script = (
        "import sys; from gistmill.locales import locale_for;"
        "locale_for('en').stems('running boats'); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"numpy", "regex", "sentencex"} & set(loaded)
