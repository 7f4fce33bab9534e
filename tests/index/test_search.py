import random

import pytest

from gistmill import Block, ConfigError
from tests.entries import SITE, add_entries, build_entry, get_hit_paths


def search_paths(index, query, **options):
    hits = index.search(query, **options)
    return [] if hits.closest else sorted(get_hit_paths(hits))


def test_punctuation_in_a_query_is_no_syntax(index):
    add_entries(
        index, build_entry("rye", "The baker's rye-bread recipe (version 2.1) needs no yeast.")
    )
    for query in [
        "yeast.",
        "baker's",
        "baker’s",
        "rye-bread",
        "2.1",
        "(version",
        '"yeast',
        "-yeast",
    ]:
        assert search_paths(index, query) == ["rye"], query


def test_any_text_is_a_valid_query(index):
    add_entries(
        index, build_entry("a", "Tide tables for the north harbour.", fields={"kind": "table"})
    )
    pieces = [*'"*-:()^~=!{}[]\\/\0\n\t.,+#\'“”', " ", " ", " OR ", " AND ", "NEAR", "NOT", "tide",
              "site:", "lang:", "kind:", "filetype:", "港", "ﷺ", "\u0301", "\u200d",
              "½", "😀", "\ud800"]  # fmt: skip
    rng = random.Random(1)
    for _ in range(150):
        query = "".join(rng.choices(pieces, k=rng.randint(0, 9)))
        assert get_hit_paths(index.search(query)) in ([], ["a"]), repr(query)


def test_a_query_past_the_limit_is_rejected(index):
    with pytest.raises(ConfigError, match="the limits are"):
        index.search("tide " * 1000)


def test_identifiers_are_found_whole_and_by_their_parts(index):
    add_entries(
        index,
        build_entry("path", "Call os.path.join() or max_retry_count here."),
        build_entry("apart", "The path to the os is long, and apt to get longer. It is in C."),
        build_entry("apt", "Run apt-get to install the C++17 compiler."),
    )
    assert search_paths(index, "os.path") == ["path"]
    assert search_paths(index, "apt-get") == search_paths(index, "C++") == ["apt"]
    assert search_paths(index, "max_retry_count") == search_paths(index, "retry") == ["path"]
    assert search_paths(index, "c") == ["apart"]


def test_runs_of_unspaced_characters_are_found_anywhere(index):
    add_entries(
        index,
        build_entry("tea", "山下的老茶馆每天清晨开门。", lang="zh"),
        build_entry("school", "我们的夜校每周三教 F# 和 C++ 编程。茶很好。", lang="zh"),
        build_entry("ja", "ネットワークの設定を確認します。", lang="ja"),
        build_entry("th", "ร้านกาแฟเปิดทุกเช้า", lang="th"),
        build_entry("ko", "학교에서 공부합니다.", lang="ko"),
    )
    for query in ("茶馆", "馆每", "的老茶"):
        assert search_paths(index, query) == ["tea"]
    assert search_paths(index, "F#") == search_paths(index, "C++") == ["school"]
    assert search_paths(index, "茶") == ["school", "tea"]
    assert [search_paths(index, q) for q in ("ワーク", "กาแฟ", "학교")] == [["ja"], ["th"], ["ko"]]
    assert get_hit_paths(index.search("老茶馆几点开门"))[0] == "tea"


def test_forms_case_and_accents_match_in_an_index_of_mixed_languages(index):
    add_entries(
        index,
        build_entry("de", "Die Abhängigkeiten der Straße werden geprüft.", lang="de-AT"),
        build_entry("fr", "Une théorie développée à l'école.", lang="fr"),
        build_entry("es", "La organización de las canciones.", lang="es"),
        build_entry("ru", "Ёлки и книги лежат на столах.", lang="ru"),
        build_entry("tr", "İstanbul'da kitaplar satılır.", lang="tr"),
        build_entry("hi", "लड़कों ने किताबें पढ़ीं।", lang="hi"),
        build_entry("en", "She was running generously."),
    )
    queries = {
        "de": ["ABHÄNGIGKEIT", "abhangigkeit", "strasse"],
        "fr": ["développer", "developpee", '"theorie developpee"', "écoles", "l'ecole"],
        "es": ["organizacion", "canción"],
        "ru": ["книга", "елки", "СТОЛ"],
        "tr": ["istanbul", "kitap"],
        "hi": ["किताब"],
        "en": ["runs", "ＲＵＮ"],
    }
    for lang, user_input in queries.items():
        for query in user_input:
            assert search_paths(index, query) == [lang], query


def test_a_stop_word_is_a_real_query(index):
    add_entries(
        index,
        build_entry("a", "Use with to close a file automatically.", title="The with statement"),
        build_entry("b", "A loop repeats a block.", title="Loops"),
    )
    assert search_paths(index, "with") == ["a"]


def test_operators(index):
    add_entries(
        index,
        build_entry(
            "docs/a.html", "Red apples are running out.", fields={"Author": "Orchard Desk"}
        ),
        build_entry("docs2/b.pdf", "Apples, some red, and pears.", media_type="application/pdf"),
        build_entry("https://blog.example.net:8443/c", "Grüne Birnen und red Äpfel.", lang="de-CH"),
    )
    a, b, c = "docs/a.html", "docs2/b.pdf", "https://blog.example.net:8443/c"
    expected = {
        '"red apples"': [a],
        "red -pears": [a, c],
        'red -"red apples"': [b, c],
        "pears OR birnen": [b, c],
        "apples pears OR running": [a, b],
        "pears OR site:example.net": [b, c],
        "pea*": [b],
        "runni*": [a],
        "red site:example.org": [a, b],
        "site:example.net": [c],
        "site:blog.example.net:8443": [c],
        "red site:https://example.org/docs/": [a],
        "red -site:example.org/docs": [b, c],
        "red site:example.org/docs OR site:example.org/docs2": [a, b],
        "red -site:example.net/docs": [a, b, c],
        "-lang:de": [a, b],
        "red lang:DE": [c],
        "lang:de-CH OR filetype:pdf": [b, c],
        "red filetype:html": [a, c],
        "author:orchard": [a],
        'author:"orchard desk" red': [a],
        "author:apples": [],
        "orchard": [a],
        "red:apples": [a],
    }
    assert {query: search_paths(index, query) for query in expected} == expected


def test_titles_headings_and_closeness_count(index):
    filler = "Boats come and go all day. " * 20
    add_entries(
        index,
        build_entry("apart", f"The tide is high. {filler} Lay the table."),
        build_entry("close", f"{filler} Read the tide table."),
        build_entry("heading", Block("Tide table", "heading", level=2), filler),
        build_entry("title", f"{filler} The tide table is here.", title="Tide table"),
    )
    assert get_hit_paths(index.search("tide table")) == ["title", "heading", "close", "apart"]


def test_when_no_page_has_all_words_the_closest_are_shown_as_such(index):
    add_entries(
        index, build_entry("two", "Herons eat eels."), build_entry("one", "Herons stand still.")
    )
    hits = index.search("herons eels bicycle")
    assert (get_hit_paths(hits), hits.closest) == (["two", "one"], True)
    assert not index.search("herons").closest


def test_a_word_in_no_page_gets_a_suggestion(index):
    add_entries(index, build_entry("a", "The lighthouse keepers trimmed wicks."))
    assert index.search("lihgthouse keepers").suggestion == "lighthouse keepers"
    assert index.search("lightouze").suggestion == "lighthouse"
    assert index.search("zzzzzz").suggestion is None


def test_a_public_search_leaks_no_private_entry(index):
    add_entries(
        index,
        build_entry("secret", "The merger with Quillon.", private=True),
        build_entry("a", "The fair."),
    )
    assert search_paths(index, "the") == ["a", "secret"]
    assert search_paths(index, "the", public=True) == ["a"]
    assert index.search("quilon", public=True).suggestion is None


def test_the_snippet_is_the_best_passage_with_its_highlights_and_anchor(index):
    long = "Nothing of note happens here. " * 30
    add_entries(
        index,
        build_entry(
            "a",
            Block("Kilns are hot.", anchor="one"),
            Block(f"{long}We fire the glazed pots in two kilns. {long}", anchor="two"),
            summary="About pottery.",
        ),
    )
    [hit] = index.search("glaze kiln")
    assert (hit.summary, hit.link) == ("About pottery.", f"{SITE}a#two")
    assert [text for text, marked in hit.passage.iter_pieces() if marked] == ["glazed", "kilns"]
    assert hit.snippet.startswith("We fire the glazed pots") and len(hit.snippet) <= 202


def test_the_snippet_finds_its_match_in_a_huge_block(index):
    add_entries(
        index,
        build_entry(
            "a", "alpha, the end of it " * 9000 + "needle " + "internationalization " * 9000
        ),
    )
    assert "needle" in index.search("needle")[0].snippet


def test_paging_gives_each_hit_once(index):
    add_entries(
        index, *(build_entry(f"{n}", "moss " * (n % 7 + 1) + f"stone {n}") for n in range(130))
    )
    pages = [index.search("moss", 20, offset) for offset in range(0, 130, 20)]
    assert sorted(path for hits in pages for path in get_hit_paths(hits)) == sorted(
        map(str, range(130))
    )
    assert [hits.more for hits in pages] == [True] * 6 + [False]


def test_of_duplicates_one_is_shown_and_another_takes_over(index):
    text, canonical = "Earthworms turn the compost.", f"{SITE}compost/index.html"
    add_entries(
        index,
        build_entry("compost", text, canonical=canonical),
        build_entry("compost/index.html", text, canonical=canonical),
        build_entry("compost/", text, canonical=canonical),
        build_entry("other", "Earthworms like rain.", canonical=canonical),
        build_entry("empty1"),
        build_entry("empty2"),
    )
    assert search_paths(index, "earthworms") == ["compost/index.html", "other"]
    assert get_hit_paths(index.entries()) == ["compost/index.html", "empty1", "empty2", "other"]
    index.store.delete_urls([canonical])
    index.store.refresh()
    assert search_paths(index, "earthworms") == ["compost", "other"]


def test_many_duplicates_hide_no_other_page(index):
    add_entries(
        index,
        *(build_entry(f"copy{n}", "Moss moss.") for n in range(150)),
        build_entry("z", "Some moss too."),
    )
    assert search_paths(index, "moss") == ["copy0", "z"]


@pytest.mark.parametrize(
    ("query", "expected_path"),
    [
        ("how do I cancel a ticket", "tickets"),
        ("migra", "birds"),
        ("migartion", "birds"),
        ("tide table", "api"),
        ("TideTable", "api"),
        ("wifi", "cafe"),
        ("git commit -m", "git"),
        ("tides.Table.print", "api"),
    ],
)
def test_questions_typos_and_other_spellings_find_their_page(index, query, expected_path):
    add_entries(
        index,
        build_entry("tickets", "Tickets can be cancelled at the office."),
        build_entry("birds", "The migration of terns starts in May."),
        build_entry("api", "Call getTideTable.", Block("print()", "heading", "tides.Table.print")),
        build_entry("cafe", "The cafe has Wi-Fi."),
        build_entry("git", "Run git commit -m with a message."),
    )
    assert get_hit_paths(index.search(query))[:1] == [expected_path]


def test_translations_give_one_hit_in_the_preferred_language(index):
    add_entries(
        index,
        build_entry("en/ferry", "The Skerry ferry sails daily."),
        build_entry("de/ferry", "Die Fähre nach Skerry fährt täglich.", lang="de"),
    )
    for lang in ("en", "de"):
        assert get_hit_paths(index.search("skerry", prefer_lang=lang)) == [f"{lang}/ferry"]


def test_an_untranslated_block_is_stemmed_and_highlighted_as_english(index):
    english = "The crew checks the lifeboats before they are launched."
    add_entries(index, build_entry("a", "Паром ходит каждый день.", english, lang="ru"))
    [hit] = index.search("launching")
    assert [text for text, is_match in hit.passage.iter_pieces() if is_match] == ["launched"]
    assert not index.search("launching lang:en")


def test_rare_names_that_contain_a_common_word_do_not_crowd_out_the_best_page(index):
    names = "IronPython PythonPath PythonHome MicroPython"
    add_entries(
        index,
        *(build_entry(f"n{i}", f"Python {i} has {names}.") for i in range(35)),
        *(build_entry(f"p{i}", f"Python {i} is static.") for i in range(200)),
        build_entry("best", "Static, static and static in Python."),
    )
    assert get_hit_paths(index.search("static python"))[0] == "best"


def test_paging_continues_past_matches_of_another_languages_stem(index):
    # In German, "running" is its own stem, and English "runs" has the stem "run".
    add_entries(
        index,
        *(build_entry(f"en{i}", f"The ferry {i} runs daily and never stops.") for i in range(45)),
        *(build_entry(f"de{i}", f"Run {i} run.", lang="de") for i in range(5)),
    )
    pages = [index.search("running", limit=10, offset=offset) for offset in range(0, 50, 10)]
    assert [(len(hits), hits.more) for hits in pages] == [(10, True)] * 4 + [(5, False)]


def test_a_short_word_is_not_corrected_to_one_with_another_first_letter(index):
    add_entries(index, build_entry("soup", "Cook the mackerel."))
    suggestions = [index.search(word).suggestion for word in ("book", "ocok", "nackerel")]
    assert suggestions == [None, "cook", "mackerel"]
