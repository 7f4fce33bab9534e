import pytest

import gistmill
from gistmill.index import open_store
from gistmill.search import Index
from tests.entries import add_entries, build_entry

GERMAN = "Die Fähre verbindet die Insel mit dem Festland und fährt jeden Morgen um sechs Uhr ab."
ENGLISH = "The ferry is the only link to the mainland, and it is used by the school and the post."


def test_summary_and_keywords_omit_untranslated_blocks():
    entry = gistmill.summarize(f"{ENGLISH}\n\n{GERMAN}\n\n{ENGLISH}", lang="de")
    assert entry.summary == GERMAN
    assert all(keyword in GERMAN for keyword in entry.keywords)


def test_a_page_with_only_untranslated_prose_is_analyzed_as_english():
    entry = gistmill.summarize(ENGLISH, lang="de")
    assert entry.summary == ENGLISH and "ferry" in entry.keywords and "The" not in entry.keywords


def test_latin_sentences_keep_their_spaces_in_chinese_text():
    text = "渡轮每天早上从码头出发，把邮件送到岛上。The ferry carries mail. The crew checks it."
    assert gistmill.summarize(text, "lead", lang="zh").summary == text


def test_korean_keywords_have_no_particles():
    entry = gistmill.summarize(
        "여객선은 항구에서 출발한다. 여객선은 항구에서 우편물을 싣는다.", lang="ko"
    )
    assert entry.keywords[:2] == ("여객선", "항구")


@pytest.mark.parametrize(
    ("declared", "heading", "expected_lang"),
    [
        ("", "Паромная переправа", "ru"),
        ("de", "Die Fähre und der Hafen", "de"),
        ("de", "The ferry and the harbour", "en"),
        ("en", "Café", "en"),
    ],
)
def test_a_mostly_english_page_has_the_language_of_its_headings(declared, heading, expected_lang):
    html = f'<html lang="{declared}"><main><h1>{heading}</h1>{f"<p>{ENGLISH}" * 4}</main>'
    assert gistmill.process(html).lang == expected_lang


@pytest.mark.parametrize(
    ("lang", "own", "foreign", "query"),
    [
        ("en", ENGLISH, GERMAN, "Inseln"),
        (
            "de",
            GERMAN,
            "Les bateaux sont dans le port, et les marins ne sont pas à bord.",
            "bateau",
        ),
        ("en", ENGLISH, "Паром каждый день перевозит почту и пассажиров на остров.", "пассажиры"),
    ],
)
def test_a_block_in_any_language_is_searched_by_its_own_stems(tmp_path, lang, own, foreign, query):
    entry = gistmill.summarize(f"{foreign}\n\n{own}", lang=lang)
    assert entry.summary == own
    with Index(open_store(str(tmp_path / "index.db"), create=True)) as index:
        add_entries(index, build_entry("page", foreign, own, lang=lang))
        assert [hit.snippet.startswith(foreign) for hit in index.search(f'"{query}"')] == [True]


def test_turkish_keywords_keep_foreign_names_as_they_are_written():
    text = (
        "Feribot biletleri IBM ve Internet ile satılır. İzmir için IBM ve Internet gerekir İzmir."
    )
    assert set(gistmill.summarize(text, lang="tr").keywords[:3]) == {"IBM", "Internet", "İzmir"}


def test_a_language_in_the_url_stands_in_for_a_missing_declaration():
    html = f"<main><h1>Inversión de los modos</h1>{f'<p>{ENGLISH}' * 4}</main>"
    assert gistmill.process(html, "https://example.org/es/modes.html").lang == "es"
    assert gistmill.process(f"<p>{ENGLISH}", "https://example.org/es/modes.html").lang == "en"


def test_a_pair_of_characters_across_two_words_is_no_keyword():
    keywords = gistmill.summarize("選択範囲を保存します。選択範囲は便利です。", lang="ja").keywords
    assert keywords[:2] == ("選択", "範囲")
