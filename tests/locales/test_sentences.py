import random

import pytest

from gistmill.locales import LOCALES, locale_for
from gistmill.locales.sentences import WINDOW_CHARS


@pytest.mark.parametrize(
    ("code", "marked"),
    [
        (
            "en",
            "The orchard grows hardy apples (e.g. Russet and Pippin) on its north slope. |"
            "Pickers start in September. |Most apples are pressed for juice.",
        ),
        ("en", "It holds approx. 5 kg, i.e. Ann's whole crop. |Dr. Roe weighs it."),
        ("en", "Start a threading.Thread first. |Then open /find?Name=Ann in a browser."),
        ("en", "The '?' quantifier is greedy. |So is the other."),
        ("en", "The file is then closed. |os.remove deletes it."),
        ("en", "1. Install the pump. |2. Prime it."),
        ("en", "The pump (see the plan is old. |It leaks. |Replace it."),
        ("en", "She said “Go now. We are late.” |Then she left."),
        ("de", "Im 19. Jahrhundert kam z. B. Mais dazu. |Das war 1890. |Dann kam Reis."),
        ("fr", "M. Dupont est là\xa0! |Il pleut\u202f. |Tant pis."),
        ("pl", "Przyszło 50 tys. widzów. |Grali długo."),
        ("el", "Τι ώρα είναι; |Είναι αργά."),
        ("hi", "डॉ. शर्मा आए। |हम गए।"),
        ("ja", "彼は「はい。そうです。」と言った。|でも本当？|はい。"),
        ("zh", "图书馆的B区下周开始维修。\n|读者可以在C区借书。\n|维修期间WIFI照常开放。"),
        ("th", "วันนี้อากาศดี เราไปตลาด"),
    ],
)
def test_sentences_end_where_a_reader_would_end_them(code, marked):
    expected = [sentence.strip() for sentence in marked.split("|")]
    assert locale_for(code).sentences(marked.replace("|", "")) == expected


@pytest.mark.parametrize("text", ["", " \t\r\n\n\xa0"])
def test_blank_text_has_no_sentences(text):
    assert locale_for("en").sentences(text) == []


def test_a_long_block_splits_as_a_short_one_does():
    sentences = [f"Gauge {i} rose, e.g. After rain{' and hail' * (i % 7)}." for i in range(2000)]
    assert locale_for("en").sentences(" ".join(sentences)) == sentences


@pytest.mark.parametrize("length", range(WINDOW_CHARS - 3, WINDOW_CHARS + 3))
def test_an_end_is_found_after_a_sentence_as_long_as_the_window(length):
    first = ("word " * WINDOW_CHARS)[: length - 6] + "water."
    assert locale_for("en").sentences(f"{first} It ends.") == [first, "It ends."]


@pytest.mark.parametrize("unit", ["网", "(word "])
def test_a_megabyte_with_no_full_stop_is_one_sentence(unit):
    text = (unit * (1_000_000 // len(unit.encode()))).strip()
    assert locale_for("zh").sentences(text) == [text]


def test_any_text_round_trips_and_in_order():
    pieces = [*"aB.?! \n\r\"'“”()[«。」「1İ\x85\xa0\u2028\u3000\x1c\ud800\u0301…ก؟।😀", ". ", "Mr."]
    rng = random.Random(0)
    for _ in range(5000):
        text = "".join(rng.choices(pieces, k=rng.randrange(30)))
        rest = text.strip()
        for sentence in locale_for(rng.choice(LOCALES)).sentences(text):
            assert sentence == sentence.strip() != ""
            assert rest.startswith(sentence)
            rest = rest.removeprefix(sentence).lstrip()
        assert rest == ""


@pytest.mark.parametrize(
    "sentences",
    [
        ["It was built in the '80s.", "It is long.", "The boats' owners paid for it."],
        ["It leaves at 6 a.m. Friday from the pier.", "It is back at 5 p.m.", "The crew rests."],
        ['The pipe is 12" wide.', "It is old.", 'They call it "the snake" here.'],
        ["Bring rope, tape, etc. (all sold here) with you.", "It is cold."],
    ],
)
def test_lone_quotation_marks_and_abbreviations_move_no_boundary(sentences):
    assert locale_for("en").sentences(" ".join(sentences)) == sentences
