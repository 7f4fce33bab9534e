import random
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version

import pytest

from gistmill.locales import STEMMER_VERSION, Locale, locale_for
from gistmill.locales.cache import MAX_ENTRIES
from gistmill.locales.words import find_search_words


@pytest.mark.parametrize(
    ("code", "text", "words"),
    [
        ("en", "The baker's rye-bread (v2.1)", "the baker s rye bread v2 1"),
        ("en", "ﬁne co\xadoperation, Acme™ ❤️ ＷＩＦＩ", "fine cooperation acme wifi"),
        ("fr", "L’e\u0301te\u0301", "l été"),
        ("tr", "IŞIK İstanbul'da", "ışık istanbul da"),
        ("en", "IRIS İzmir", "iris izmir"),
        ("uk", "М’ята м'ята", "м'ята м'ята"),
        ("he", 'דו"ח "שלום"', 'דו"ח שלום'),
        ("fa", "می\u200cروم\u200c", "می\u200cروم"),
        ("hi", "किताबें पढ़िए।", "किताबें पढ़िए"),
        ("th", "แม่น้ำใหญ่", "แม่น้ำ น้ำให ใหญ่"),
        ("zh", "老茶馆有WIFI，茶", "老茶 茶馆 馆有 wifi 茶"),
        ("ja", "犬がパッケージを配達する", "犬 が パッケージ を 配達 する"),
        ("ko", "Python을 배운다", "python 을 배운다"),
    ],
)
def test_words(code, text, words):
    assert locale_for(code).words(text) == words.split()


def test_a_pair_with_a_function_character_is_no_term():
    assert locale_for("zh").terms("山下的茶馆") == ["山下", "茶馆"]


def test_units_count_each_character_once():
    assert locale_for("ja").units("東京のバス 24") == ["東", "京", "の", "バ", "ス", "24"]


def test_words_that_carry_a_technical_page_are_not_stop_words():
    assert locale_for("en").terms("The computer is a system") == ["comput", "system"]


def test_a_short_korean_noun_keeps_its_last_syllable():
    assert locale_for("ko").stems("국가 국가는") == ["국가", "국가"]


def test_a_full_cache_changes_no_result():
    locale = Locale("en")
    numbers = [str(number) for number in range(MAX_ENTRIES + 10)]
    assert locale.stems(f"boats {' '.join(numbers)} boats") == ["boat", *numbers, "boat"]


def test_threads_can_share_a_stemmer_that_is_written_in_python():
    letters = "бвгдклмнпрст"
    words = [f"{a}о{b}и{c}ами" for a in letters for b in letters for c in letters]
    alone = list(map(Locale("uk").stem, words))
    shared = Locale("uk")
    with ThreadPoolExecutor(4) as pool:
        parts = pool.map(shared.stems, [" ".join(words[i::4]) for i in range(4)])
    assert list(parts) == [alone[i::4] for i in range(4)]


def test_the_stemmer_version_follows_the_installed_snowball():
    assert version("snowballstemmer") in STEMMER_VERSION


def test_the_fast_path_finds_the_words_of_the_token_pattern():
    rng = random.Random(0)
    for _ in range(2000):
        text = "".join(rng.choices("ab1 _+#’-.", k=10))
        words, offsets = find_search_words(text)
        assert find_search_words(f"{text} é") == ([*words, "é"], [*offsets, 11]), text
